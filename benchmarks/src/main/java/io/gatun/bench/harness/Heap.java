package io.gatun.bench.harness;

import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** The Java heap, as a benchmark's loop uses it. */
final class Heap {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    /** The young generation takes its lasting size within its first few collections. */
    private static final int COLLECTIONS = 4;

    @SuppressWarnings("UnusedVariable") // Keeps the compiler from removing the allocation.
    private static volatile byte[] garbage = {};

    private Heap() {}

    /** Returns the bytes that this thread has allocated so far. */
    static long allocated() {
        return THREADS.getCurrentThreadAllocatedBytes();
    }

    /**
     * Fills the young generation, if it has not been collected yet. The kernel maps each page when it is first used,
     * which a job pays for once, and a short run would pay for throughout.
     */
    static void age(long limitNanos) {
        long start = System.nanoTime();
        while (collections() < COLLECTIONS && System.nanoTime() - start < limitNanos) {
            garbage = new byte[64 << 10];
        }
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }
}
