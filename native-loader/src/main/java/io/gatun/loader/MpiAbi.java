package io.gatun.loader;

/** The binary interface of an MPI library: the widths of its handles, its status layout and its constants. */
public enum MpiAbi {
    /** Open MPI and its derivatives. */
    OPEN_MPI,
    /** MPICH and its derivatives: Intel MPI, MVAPICH and Cray MPICH. */
    MPICH,
    /** The standard ABI of MPI 5.0. */
    STANDARD
}
