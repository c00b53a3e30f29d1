package io.gatun.mpi;

/** Which threads may call MPI. A call that the level forbids throws. */
public enum ThreadLevel {
    /** The program has one thread. */
    SINGLE,
    /** Only the thread that started MPI calls it. This is the default, and the fastest. */
    FUNNELED,
    /** Any thread calls MPI, but only one at a time. */
    SERIALIZED,
    /** Any thread calls MPI at any time. */
    MULTIPLE
}
