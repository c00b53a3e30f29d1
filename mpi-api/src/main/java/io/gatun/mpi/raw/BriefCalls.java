package io.gatun.mpi.raw;

import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/**
 * Critical downcalls, which take 7 ns less than others. The JVM cannot collect or stop until one returns, and an upcall
 * from one ends it. So each is only for a window on which the library is known to do no more than a short copy.
 */
@SuppressWarnings("restricted") // The arguments are those of the generated functions.
public final class BriefCalls {
    private static final MethodHandle PUT = link("MPI_Put", 8);
    private static final MethodHandle GET = link("MPI_Get", 8);
    private static final MethodHandle FLUSH = link("MPI_Win_flush", 2);
    private static final MethodHandle FLUSH_LOCAL = link("MPI_Win_flush_local", 2);

    private BriefCalls() {}

    /** Links them, which takes milliseconds and a deep stack. */
    public static void prepare() {}

    private static MethodHandle link(String function, int parameters) {
        return Linker.nativeLinker()
                .downcallHandle(
                        Objects.requireNonNull(Link.function(function)),
                        Link.integers(parameters),
                        Linker.Option.critical(false));
    }

    /** {@code MPI_Get}, or else {@code MPI_Put}, with one count and type for both sides. */
    public static int copy(boolean get, long local, long count, long type, long rank, long at, long win) {
        try {
            return (int)
                    (get
                            ? (long) GET.invokeExact(local, count, type, rank, at, count, type, win)
                            : (long) PUT.invokeExact(local, count, type, rank, at, count, type, win));
        } catch (Throwable t) {
            throw Link.unchecked(t);
        }
    }

    /** {@code MPI_Win_flush_local}, or else {@code MPI_Win_flush}. */
    public static int flush(boolean local, long rank, long win) {
        try {
            return (int) (local ? (long) FLUSH_LOCAL.invokeExact(rank, win) : (long) FLUSH.invokeExact(rank, win));
        } catch (Throwable t) {
            throw Link.unchecked(t);
        }
    }
}
