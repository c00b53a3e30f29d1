package io.gatun.mpi;

/**
 * What a rank does with a window, a file or a session, which is ended afterwards. Ending those waits for other ranks,
 * so a throw cannot simply unwind: its trace is printed with the rank, and the whole job is aborted.
 *
 * @param <T> what is in use
 */
@FunctionalInterface
public interface Scoped<T> {
    /** Runs on the calling thread. */
    void run(T resource) throws Throwable;
}
