package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_CONGRUENT;
import static io.gatun.mpi.raw.mpi_h.MPI_IDENT;
import static io.gatun.mpi.raw.mpi_h.MPI_SIMILAR;

/** How two communicators, or two groups, are related. */
public enum Comparison {
    /** The same communicator, or groups with the same members in the same order. */
    IDENT,
    /** Different communicators with the same members in the same order. */
    CONGRUENT,
    /** The same members in another order. */
    SIMILAR,
    /** Different members. */
    UNEQUAL;

    static Comparison of(int result) {
        if (result == MPI_IDENT) {
            return IDENT;
        }
        return result == MPI_CONGRUENT ? CONGRUENT : result == MPI_SIMILAR ? SIMILAR : UNEQUAL;
    }
}
