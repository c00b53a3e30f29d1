package mpi;

import io.gatun.mpi.ErrorClass;

/** The number of each error class, which is the same on every library. */
final class ErrorCodes {
    private ErrorCodes() {}

    /** A class with no constant in {@link MPI} has the number that Open MPI gives it. */
    static int of(ErrorClass errorClass) {
        return switch (errorClass) {
            case RMA_RANGE -> 68;
            case RMA_ATTACH -> 69;
            case RMA_FLAVOR -> 70;
            case RMA_SHARED -> 71;
            case PROC_FAILED -> 75;
            case PROC_FAILED_PENDING -> 76;
            case REVOKED -> 77;
            case SESSION -> 78;
            case VALUE_TOO_LARGE -> 79;
            default -> named("ERR_" + errorClass);
        };
    }

    private static int named(String constant) {
        try {
            return MPI.class.getField(constant).getInt(null);
        } catch (ReflectiveOperationException _) {
            return MPI.ERR_OTHER;
        }
    }
}
