package io.gatun.mpi.internal.frame;

import java.util.concurrent.atomic.AtomicLong;

/** Counts the native handles that Gatun has made and not yet freed, but for requests, which each call counts. */
public final class HandleCount {
    private static final AtomicLong OPEN = new AtomicLong();

    private HandleCount() {}

    /** Counts a new handle, and returns it. */
    public static long created(long handle) {
        OPEN.incrementAndGet();
        return handle;
    }

    public static void freed() {
        OPEN.decrementAndGet();
    }

    public static long open() {
        return OPEN.get();
    }
}
