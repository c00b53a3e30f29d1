package io.gatun.loader;

/** A native library cannot be found, loaded or used in this process. The message gives the cause and the fix. */
public final class LoadException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /**
     * Creates the exception.
     *
     * @param message the cause and the fix
     */
    public LoadException(String message) {
        super(message);
    }
}
