package io.gatun.mpi.junit;

import java.io.Serializable;

/** What the test JVM and a rank say to each other. */
sealed interface Message extends Serializable {
    /** To a rank: run a test. */
    record Run(TestCall call) implements Message {}

    /** To a rank: a test class has ended. */
    record Leave(Class<?> testClass) implements Message {}

    /** To a rank: finalize MPI and exit. */
    record Finish() implements Message {}

    /** To a rank, which answers even while it runs a test. */
    record ShowStacks() implements Message {}

    /** From a rank: MPI has started. */
    record Ready(int rank) implements Message {}

    record Passed() implements Message {}

    record Skipped(String reason) implements Message {}

    record Failed(Throwable failure) implements Message {}

    record Stacks(String text) implements Message {}

    /** Stands for the end of a rank's channel. */
    record Gone() implements Message {}
}
