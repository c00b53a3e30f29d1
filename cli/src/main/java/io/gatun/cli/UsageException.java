package io.gatun.cli;

/** Something that the user must put right. Its message, which gives the cause and the fix, is all that is printed. */
final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UsageException(String message) {
        super(message);
    }
}
