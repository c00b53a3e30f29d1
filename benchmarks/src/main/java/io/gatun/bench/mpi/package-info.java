/** The MPI benchmarks. Each has a twin in {@code mpi.c}. */
@NullMarked
package io.gatun.bench.mpi;

import org.jspecify.annotations.NullMarked;
