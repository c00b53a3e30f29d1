package io.gatun.mpi;

/** The three forms in which MPI offers an operation. */
enum Form {
    BLOCKING,
    NONBLOCKING,
    PERSISTENT;

    /** Returns this form's method name, such as {@code iBcast} or {@code bcastInit}. */
    String nameOf(String operation) {
        return switch (this) {
            case BLOCKING -> operation;
            case NONBLOCKING -> "i" + Character.toUpperCase(operation.charAt(0)) + operation.substring(1);
            case PERSISTENT -> operation + "Init";
        };
    }
}
