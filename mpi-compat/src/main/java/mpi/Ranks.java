package mpi;

import io.gatun.mpi.Mpi;

/** Translates the special ranks and tags between this API's values and Gatun's. */
final class Ranks {
    private Ranks() {}

    static int destination(int rank) {
        return rank == MPI.PROC_NULL ? Mpi.PROC_NULL : rank;
    }

    static int source(int rank) {
        return rank == MPI.ANY_SOURCE ? Mpi.ANY_SOURCE : destination(rank);
    }

    static int root(int rank) {
        return rank == MPI.ROOT ? Mpi.ROOT : destination(rank);
    }

    static int receiveTag(int tag) {
        return tag == MPI.ANY_TAG ? Mpi.ANY_TAG : tag;
    }

    static int color(int color) {
        return color == MPI.UNDEFINED ? Mpi.UNDEFINED : color;
    }

    /** Translates a rank, tag or index that Gatun has returned. */
    static int back(int value) {
        return switch (value) {
            case Mpi.ANY_SOURCE -> MPI.ANY_SOURCE;
            case Mpi.ANY_TAG -> MPI.ANY_TAG;
            case Mpi.PROC_NULL -> MPI.PROC_NULL;
            case Mpi.UNDEFINED -> MPI.UNDEFINED;
            default -> value;
        };
    }

    /** Returns how many ranks a collective has one block for. */
    static int peers(io.gatun.mpi.Comm comm) {
        return comm.isInter() ? comm.remoteSize() : comm.size();
    }

    static boolean isRoot(io.gatun.mpi.Comm comm, int root) {
        return root == (comm.isInter() ? MPI.ROOT : comm.rank());
    }
}
