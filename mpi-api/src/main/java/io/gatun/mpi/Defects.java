package io.gatun.mpi;

import io.gatun.loader.MpiAbi;
import io.gatun.loader.MpiLibrary;

/**
 * The libraries' own bugs that Gatun steps around. They go by vendor and version, so that all ranks take the same way.
 * A library that has not been seen to be free of a bug is treated as having it.
 */
final class Defects {
    private static final MpiLibrary LIBRARY = Lifecycle.library();

    /**
     * Seen in MPICH 4.0, and not in 5.0; the first two in Intel MPI 2021.17 too. Persistent gathers and scatters of equal blocks move the wrong data; a
     * nonblocking {@code alltoallw} in place does too; and a large reduce in place crashes at any root but 0.
     */
    static final boolean OLD_MPICH = LIBRARY.abi() == MpiAbi.MPICH
            && !(LIBRARY.vendor().equals("MPICH") && LIBRARY.version().compareTo("5") > 0);

    /** MPICH 4.0 rounds the start of each part of a window down to 16 bytes, and so puts data at the wrong address. */
    static final boolean ROUNDS_WINDOWS = OLD_MPICH && !LIBRARY.vendor().startsWith("Intel");

    /** Intel MPI 2021.17 never returns from disconnecting a communicator on which a receive used a matched probe. */
    static final boolean DISCONNECT_HANGS = LIBRARY.vendor().startsWith("Intel");

    /** MPICH 4.0 over UCX aborts in its finalize if a window has not been freed. */
    static final boolean OPEN_WINDOW_ABORTS = ROUNDS_WINDOWS;

    /** Among the ranks of one node, Open MPI 4 crashes in a compare-and-swap, unless the window is a shared one. */
    static final boolean SWAP_CRASHES =
            LIBRARY.abi() == MpiAbi.OPEN_MPI && LIBRARY.version().startsWith("4.");

    /** Open MPI adds to a file's path in a buffer of 256 bytes, and overruns it. Version 5.0.10 no longer does. */
    static final boolean OVERRUNS_PATHS = LIBRARY.abi() == MpiAbi.OPEN_MPI
            && (LIBRARY.version().compareTo("5") < 0
                    || (LIBRARY.version().startsWith("5.0.")
                            && LIBRARY.version().length() < "5.0.10".length()));

    /** MPICH 4.0 takes the minimum and maximum of unsigned integers as if they were signed. */
    static final boolean COMPARES_AS_SIGNED = OLD_MPICH && !LIBRARY.vendor().startsWith("Intel");

    /** Open MPI's vector code saturates sums of 8 and 16 bits, while its scalar code, for the tail, wraps them. */
    static final boolean SATURATES_SUMS = LIBRARY.abi() == MpiAbi.OPEN_MPI;

    /** Open MPI 4's {@code MPI_Waitall} never returns if one of its requests failed before the call. */
    static final boolean WAIT_ALL_HANGS =
            LIBRARY.abi() == MpiAbi.OPEN_MPI && LIBRARY.version().compareTo("5") < 0;

    /** Started again, Open MPI's persistent buffered send of a large message reads the copy that it has freed. */
    static final boolean RESENDS_FROM_FREED_BUFFER = LIBRARY.abi() == MpiAbi.OPEN_MPI;

    private Defects() {}

    /**
     * Libraries skip a nonblocking bcast or reduce of nothing, and a rank that stands by on an intercommunicator has
     * nothing: it would fall out of step with the others. So every rank that would have nothing passes one byte.
     */
    static boolean needsAByte(Comm comm, Form form, int root, Buf buf) {
        return form != Form.BLOCKING && comm.isInter() && (root == Mpi.PROC_NULL || buf.payloadBytes() == 0);
    }
}
