package io.gatun.tests;

import io.gatun.loader.MpiLibrary;
import io.gatun.mpi.Mpi;
import org.junit.jupiter.api.Assumptions;

/** Skips that say which library they are for, and why. */
public final class Skip {
    private Skip() {}

    /** On a rank: skips unless the library has all these C functions. */
    public static void unlessSupported(String... functions) {
        for (String function : functions) {
            when(!Mpi.current().supports(function), "it has no " + function);
        }
    }

    /** On a rank: skips on a library whose name and version start so, such as "Open MPI 4" or "Intel MPI". */
    public static void on(String library, String reason) {
        when(library().toString().startsWith(library), reason);
    }

    /** On a rank: skips if the condition holds. */
    public static void when(boolean condition, String reason) {
        Assumptions.assumeFalse(condition, () -> library() + " (" + library().abi() + " ABI): " + reason);
    }

    /** In the test JVM: skips on these rows of {@code scripts/test}. */
    public static void onRows(String reason, String... rows) {
        for (String row : rows) {
            Assumptions.assumeFalse(
                    row.equals(System.getenv("GATUN_TEST_ROW")), System.getenv("GATUN_TEST_LIBRARY") + ": " + reason);
        }
    }

    /** Skips for want of a tool or a library, except in CI, where that fails. */
    public static void unlessInstalled(boolean installed, String what) {
        if (!installed && System.getenv("GATUN_TEST_STRICT") != null) {
            throw new AssertionError(what + " is not installed");
        }
        Assumptions.assumeTrue(installed, what + " is not installed");
    }

    private static MpiLibrary library() {
        return Mpi.current().library();
    }
}
