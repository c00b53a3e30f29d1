package io.gatun.mpi.internal.call;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets threads overlap on a library that runs below {@link ThreadLevel#MULTIPLE}: one is inside at a time, and one that
 * waits for a message polls, and steps aside between polls.
 *
 * <p>The main thread takes no lock until a second thread calls. If it is inside a call just then, that call has the turn
 * without the lock, and the holder of the lock waits until it ends or steps aside.
 */
final class Turns {
    /** A collective cannot step aside, and may be waiting for the very call that it keeps out. */
    static final long PATIENCE_SECONDS = 10;

    static boolean on;
    /** Set for good by the first call of a second thread. */
    static volatile boolean shared;

    private static volatile boolean otherThreads;
    private static volatile boolean mainTakesLock;
    private static volatile boolean mainIsAside;

    private Turns() {}

    static void start() {
        otherThreads = Thread.activeCount() > 1;
        State.BIRTHS.set(true);
        on = true;
    }

    /** Returns whether a wait must poll. A program with one thread keeps the library's own waits, which are faster. */
    static boolean polls() {
        return on && (otherThreads || shared || ForkJoinPool.commonPool().getPoolSize() > 0);
    }

    /** Returns whether this thread has the turn now. The first call of a second thread ends the main one's privilege. */
    static boolean take() {
        if (!ThreadGate.isMainThread()) {
            shared = true;
            ThreadGate.mainCall.careful = true;
        } else if (ThreadGate.mainCall.idleFor != ThreadGate.main) {
            return true;
        } else if (shared) {
            mainTakesLock = true;
        }
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    if (!State.LOCK.tryLock(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                        return false;
                    }
                    break;
                } catch (InterruptedException _) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        while (mainIsInside()) {
            if (System.nanoTime() - deadline > 0) {
                State.LOCK.unlock();
                return false;
            }
        }
        return true;
    }

    /** Ends one {@link #take}. */
    static void give() {
        if (State.LOCK.isHeldByCurrentThread()) {
            State.LOCK.unlock();
        }
    }

    /** Between two polls: lets in the threads that are waiting. */
    @SuppressWarnings("LockNotBeforeTry") // The lock is held until the call closes.
    static void stepAside() {
        if (!shared) {
            return;
        }
        ReentrantLock lock = State.LOCK;
        int holds = lock.getHoldCount();
        if (holds == 0 && lock.isLocked()) {
            mainIsAside = true;
            lock.lock();
            mainIsAside = false;
            lock.unlock();
        } else if (holds > 0 && lock.hasQueuedThreads()) {
            for (int i = 0; i < holds; i++) {
                lock.unlock();
            }
            for (int i = 0; i < holds; i++) {
                lock.lock();
            }
            while (mainIsInside()) {
                Thread.onSpinWait();
            }
        }
    }

    /**
     * The main thread's way in has no fence. Taking its stack trace stops it, which serves as one, and shows whether it
     * is between its look at {@link Call#careful} or {@link #shared} and its mark of being inside.
     */
    @SuppressWarnings("ThreadPriorityCheck") // The main thread may need this core.
    private static boolean mainIsInside() {
        if (mainTakesLock || mainIsAside || ThreadGate.isMainThread()) {
            return false;
        }
        if (ThreadGate.mainCall.idleFor == ThreadGate.main
                && !ThreadGate.isMainEntering()
                && ThreadGate.mainCall.idleFor == ThreadGate.main) {
            mainTakesLock = true;
            return false;
        }
        Thread.yield();
        return true;
    }

    /** Apart, so that a program that never takes turns loads none of it. */
    private static final class State {
        static final ReentrantLock LOCK = new ReentrantLock(true);

        /** Hears of each thread that the main one makes, except for the common pool's. */
        static final InheritableThreadLocal<Boolean> BIRTHS = new InheritableThreadLocal<>() {
            @Override
            protected Boolean childValue(Boolean parent) {
                otherThreads = true;
                return parent;
            }
        };
    }
}
