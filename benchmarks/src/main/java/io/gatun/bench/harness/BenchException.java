package io.gatun.bench.harness;

/** A request that cannot be carried out. The message is for the user, and names the fix. */
public final class BenchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BenchException(String message) {
        super(message);
    }
}
