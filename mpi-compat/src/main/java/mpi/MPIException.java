package mpi;

import java.io.Serial;

/** A failure under {@link MPI#ERRORS_RETURN}, or a call while MPI is not running. */
public final class MPIException extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    /** One of the {@code ERR_} constants, or 0. */
    private final int code;

    MPIException(int code, String message) {
        super(message);
        this.code = code;
    }

    /** Makes an exception with no error code. */
    public MPIException(String message) {
        this(MPI.SUCCESS, message);
    }

    /** Wraps another exception, and shows its trace. */
    public MPIException(Throwable cause) {
        super(cause);
        code = MPI.SUCCESS;
        setStackTrace(cause.getStackTrace());
    }

    /** Returns the error's class, since a library's own codes mean nothing on another. */
    public int getErrorCode() {
        return code;
    }

    /** Returns one of the {@code ERR_} constants of {@link MPI}. */
    public int getErrorClass() {
        return code;
    }
}
