package io.gatun.ucx;

import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Enforces a {@link ThreadMode}. Between {@link #enter} and {@link #exit} a thread has the worker to itself. */
final class Gate {
    final ThreadMode mode;
    private final @Nullable ReentrantLock lock;
    private @Nullable Thread owner;

    Gate(ThreadMode mode) {
        this.mode = mode;
        this.lock = mode == ThreadMode.SINGLE ? null : new ReentrantLock();
        this.owner = mode == ThreadMode.SINGLE ? Thread.currentThread() : null;
    }

    /** Whether the caller has the worker to itself without entering. */
    boolean isOwner() {
        return Thread.currentThread() == owner;
    }

    void enter() {
        if (!isOwner()) {
            lock();
        }
    }

    void exit() {
        if (lock != null) {
            lock.unlock();
        }
    }

    /** As {@link #enter}, but the worker of a thread that has ended passes to the caller. */
    void enterToClose() {
        synchronized (this) {
            if (owner != null && !owner.isAlive()) {
                owner = Thread.currentThread();
            }
        }
        enter();
    }

    @SuppressWarnings("LockNotBeforeTry") // The callers' finally blocks call exit.
    private void lock() {
        if (lock == null) {
            throw new WrongThreadException("this worker is ThreadMode.SINGLE and belongs to " + owner
                    + "; give each thread its own worker, or ask for SERIALIZED or MULTIPLE");
        } else if (mode == ThreadMode.MULTIPLE) {
            lock.lock();
        } else if (!lock.tryLock()) {
            throw new WrongThreadException("this worker is ThreadMode.SERIALIZED, and another thread is using it;"
                    + " make the threads take turns, or ask for MULTIPLE");
        }
    }
}
