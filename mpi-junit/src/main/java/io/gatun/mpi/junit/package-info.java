/** JUnit tests that run on several MPI ranks: see {@link io.gatun.mpi.junit.MpiTest}. */
@NullMarked
package io.gatun.mpi.junit;

import org.jspecify.annotations.NullMarked;
