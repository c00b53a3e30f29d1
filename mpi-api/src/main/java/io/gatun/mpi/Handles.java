package io.gatun.mpi;

import java.util.concurrent.atomic.AtomicLong;

/** Counts the native handles that Gatun has made and not yet freed. */
final class Handles {
    private static final AtomicLong OPEN = new AtomicLong();

    /** The main thread's own count: an atomic update for each request would show in the message rate. */
    private static long openOnMain;

    private Handles() {}

    /** Counts a new handle, and returns it. */
    static long created(long handle) {
        add(1);
        return handle;
    }

    static void freed() {
        add(-1);
    }

    private static void add(long change) {
        if (Gate.isMainThread()) {
            openOnMain += change;
        } else {
            OPEN.addAndGet(change);
        }
    }

    static long open() {
        return openOnMain + OPEN.get();
    }
}
