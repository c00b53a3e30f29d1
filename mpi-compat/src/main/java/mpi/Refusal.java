package mpi;

import io.gatun.mpi.Mpi;
import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** A bad argument that this module finds, on its way to an {@link ErrorScope}. */
final class Refusal extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    final int code;

    Refusal(int code, String problem) {
        super((Mpi.isRunning() ? "rank " + Mpi.current().world().rank() + ": " : "") + problem);
        this.code = code;
    }

    /** Returns an argument that may be null only on ranks where it means nothing. */
    static <T> T ifNull(@Nullable T value, int code, String what) {
        if (value == null) {
            throw new Refusal(code, "the call needs " + what + " on this rank, but was given null");
        }
        return value;
    }

    /** Narrows a result to the int of this API, or gives {@link MPI#UNDEFINED} as MPI does. */
    static int undefinedUnlessInt(long value) {
        return value == (int) value ? (int) value : MPI.UNDEFINED;
    }
}
