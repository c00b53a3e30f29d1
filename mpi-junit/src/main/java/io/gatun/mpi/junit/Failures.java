package io.gatun.mpi.junit;

import java.io.IOException;
import java.util.List;
import org.opentest4j.AssertionFailedError;

/** Carries a failure from a rank to the test JVM. */
final class Failures {
    private static final int MAX_CAUSES = 16;

    private Failures() {}

    /** A form of the failure that can be serialized and names where it happened. */
    static Throwable portable(Throwable failure, String where) {
        if (!(failure instanceof AssertionError)) {
            Throwable copy = copy(failure, MAX_CAUSES);
            copy.addSuppressed(new Note("thrown on " + where));
            return copy;
        }
        String message = where + ": " + (failure.getMessage() == null ? failure : failure.getMessage());
        Throwable cause = failure.getCause() == null ? null : copy(failure.getCause(), MAX_CAUSES);
        AssertionFailedError named =
                failure instanceof AssertionFailedError e && e.isExpectedDefined() && e.isActualDefined()
                        ? new AssertionFailedError(
                                message,
                                e.getExpected().getStringRepresentation(),
                                e.getActual().getStringRepresentation(),
                                cause)
                        : new AssertionFailedError(message, cause);
        named.setStackTrace(failure.getStackTrace());
        for (Throwable suppressed : failure.getSuppressed()) {
            named.addSuppressed(copy(suppressed, MAX_CAUSES));
        }
        return named;
    }

    /** The first failure, with the others suppressed. */
    static Throwable first(List<Throwable> failures) {
        Throwable first = failures.getFirst();
        failures.stream().skip(1).filter(other -> !other.equals(first)).forEach(first::addSuppressed);
        return first;
    }

    private static Throwable copy(Throwable failure, int causes) {
        try {
            return (Throwable) Channel.deserialize(Channel.serialize(failure));
        } catch (IOException | ClassNotFoundException | RuntimeException notSerializable) {
            Throwable cause = failure.getCause();
            var standIn = new RuntimeException(
                    failure.toString(), cause == null || causes == 0 ? null : copy(cause, causes - 1));
            standIn.setStackTrace(failure.getStackTrace());
            return standIn;
        }
    }

    /** A line in a stack trace. */
    static final class Note extends RuntimeException {
        private static final long serialVersionUID = 1;

        Note(String text) {
            super(text, null, false, false);
        }
    }
}
