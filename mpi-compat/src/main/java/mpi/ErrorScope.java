package mpi;

import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.Buffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The error handler of one communicator, window or file, and the calls that are made under it. */
final class ErrorScope {
    static final ErrorScope WORLD = new ErrorScope(Errhandler.FATAL);
    static final ErrorScope SELF = new ErrorScope(Errhandler.FATAL);

    volatile Errhandler handler;

    ErrorScope(Errhandler handler) {
        this.handler = handler;
    }

    /** Returns the scope of calls on no object. MPI 3 gives them to the world and MPI 4 to self, so either serves. */
    static ErrorScope global() {
        return SELF.returns() ? SELF : WORLD;
    }

    boolean returns() {
        return handler.equals(Errhandler.RETURN);
    }

    void run(Runnable call) throws MPIException {
        try {
            call.run();
        } catch (MpiException | Refusal | UnsupportedOperationException e) {
            throw raise(e);
        }
    }

    <T> T get(Supplier<T> call) throws MPIException {
        try {
            return call.get();
        } catch (MpiException | Refusal | UnsupportedOperationException e) {
            throw raise(e);
        }
    }

    /** Starts an operation on buffers, which must be direct. */
    Request start(@Nullable Buffer one, @Nullable Buffer other, Supplier<io.gatun.mpi.Request> call)
            throws MPIException {
        Buffers.requireDirect(one);
        Buffers.requireDirect(other);
        return new Request(get(call), this, false);
    }

    /** Calls the handler, and returns if that lets the program go on. */
    void call(int code) {
        MPIException _ = raise(code, new Refusal(code, "the program called the error handler with code " + code));
    }

    /** Returns the exception to throw, or ends the job. */
    MPIException raise(RuntimeException failure) {
        return raise(
                switch (failure) {
                    case MpiException e -> ErrorCodes.of(e.errorClass());
                    case Refusal e -> e.code;
                    default -> MPI.ERR_UNSUPPORTED_OPERATION;
                },
                failure);
    }

    MPIException raise(int code, RuntimeException failure) {
        if (!Mpi.isRunning()) {
            return new MPIException(Mpi.isFinished() ? "MPI is finalized." : "MPI is not initialized.");
        }
        String message = String.valueOf(failure.getMessage())
                .replace("Mpi.run(ThreadLevel.MULTIPLE, ...)", "MPI.InitThread(args, MPI.THREAD_MULTIPLE)")
                .replaceAll("\\bMpi\\.(?=[A-Z])", "MPI.");
        MPIException exception = new MPIException(code, message);
        if (!returns()) {
            StringWriter text = new StringWriter();
            exception.printStackTrace(new PrintWriter(text));
            // In one piece, so that ranks do not interleave their lines.
            System.err.print(text + "The error handler is " + handler
                    + ", so the job is aborted. To catch the exception, call setErrhandler(MPI.ERRORS_RETURN).\n");
            Mpi.current().world().abort(code % 256 == 0 ? 1 : code);
        }
        exception.initCause(failure);
        return exception;
    }

    /** For {@code clone}, which can throw no checked exception. */
    static RuntimeException unchecked(MPIException e) {
        return new RuntimeException(e.getMessage(), e);
    }
}
