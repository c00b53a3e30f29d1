package io.gatun.tests.loading;

/** The hardware faults that a JVM turns into exceptions, if its signal handlers are in place. */
final class Faults {
    private static volatile int[] nothing;
    private static volatile int zero;

    private Faults() {}

    /** Throws unless a null pointer, a division by zero and a stack overflow are each an exception. */
    static void provoke() {
        int caught = 0;
        try {
            caught += nothing.length;
        } catch (NullPointerException e) {
            caught++;
        }
        try {
            caught /= zero;
        } catch (ArithmeticException e) {
            caught++;
        }
        try {
            caught += deeper(0);
        } catch (StackOverflowError e) {
            caught++;
        }
        if (caught != 3) {
            throw new AssertionError(caught + " of 3 faults were exceptions");
        }
    }

    @SuppressWarnings("InfiniteRecursion")
    private static int deeper(int depth) {
        return deeper(depth + 1) + 1;
    }
}
