/**
 * MPI for Java. Start at {@link io.gatun.mpi.Mpi#run}; operations are methods of {@link io.gatun.mpi.Comm}, and take
 * their memory as a {@link io.gatun.mpi.Buf}. They keep MPI's names, so MPI's documentation applies.
 */
@NullMarked
package io.gatun.mpi;

import org.jspecify.annotations.NullMarked;
