package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_CORE;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_HWTHREAD;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_L1CACHE;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_L2CACHE;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_L3CACHE;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_NUMA;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_SOCKET;

import java.util.Locale;

/** A part of a node that ranks can share, for {@link Communicators#splitByHardware}. */
public enum Hardware {
    /** A processor package, or socket. */
    PACKAGE,
    /** A NUMA domain. */
    NUMA,
    /** A level 3 cache. */
    L3CACHE,
    /** A level 2 cache. */
    L2CACHE,
    /** A level 1 cache. */
    L1CACHE,
    /** A core. */
    CORE,
    /** A hardware thread. */
    HWTHREAD;

    /** Returns Open MPI's own split type, which it had before the standard had any. */
    int openMpiType() {
        return switch (this) {
            case PACKAGE -> OMPI_COMM_TYPE_SOCKET;
            case NUMA -> OMPI_COMM_TYPE_NUMA;
            case L3CACHE -> OMPI_COMM_TYPE_L3CACHE;
            case L2CACHE -> OMPI_COMM_TYPE_L2CACHE;
            case L1CACHE -> OMPI_COMM_TYPE_L1CACHE;
            case CORE -> OMPI_COMM_TYPE_CORE;
            case HWTHREAD -> OMPI_COMM_TYPE_HWTHREAD;
        };
    }

    /** Returns the value of {@code mpi_hw_resource_type} in the MPICH family. */
    String resourceType() {
        return this == NUMA ? "numanode" : name().toLowerCase(Locale.ROOT);
    }
}
