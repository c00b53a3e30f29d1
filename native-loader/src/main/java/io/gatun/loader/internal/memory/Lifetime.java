package io.gatun.loader.internal.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps native memory from being freed while an operation that outlives its call is using it. Any thread may hold and
 * release; each {@link #hold} needs one {@link #release}.
 */
public abstract sealed class Lifetime permits Lifetime.Unmanaged, Lifetime.Reachable, KeptArena.Holds {
    /** For memory that is never freed, or that the caller has promised to keep alive. */
    @SuppressWarnings("ClassInitializationDeadlock") // Only this line initialises the subclass.
    public static final Lifetime BORROWED = new Unmanaged();

    /** The id of the thread that counts its holds in {@link #byOpener}, or 0. */
    private final long opener;

    /** Only that thread writes it: see {@link KeptArena.Holds}. */
    long byOpener;

    volatile boolean closing;

    Lifetime(long opener) {
        this.opener = opener;
    }

    /**
     * Returns how to keep a native segment alive, or null if that cannot be done: the owner of a confined or shared
     * arena can close it at any time. The answer never changes, so keep it with the segment.
     */
    public static @Nullable Lifetime of(MemorySegment segment) {
        MemorySegment.Scope scope = segment.scope();
        Lifetime kept = KeptArena.recentIf(scope);
        if (kept == null) {
            if (Reachable.suffices(scope)) {
                return new Reachable(segment);
            }
            if (scope.equals(Arena.global().scope())) {
                return BORROWED;
            }
            kept = KeptArena.lifetimeOf(scope);
        }
        // A file mapped into the arena is unmapped by its close, whatever holds it.
        return segment.isMapped() ? null : kept;
    }

    /**
     * Keeps the memory until {@link #release}.
     *
     * @throws IllegalStateException if its arena is already closed
     */
    public final void hold() {
        if (Thread.currentThread().threadId() == opener) {
            byOpener++;
        } else {
            count(1);
        }
        if (closing) {
            refuseIfClosed();
        }
    }

    /** Ends one {@link #hold}. */
    public final void release() {
        if (Thread.currentThread().threadId() == opener) {
            byOpener--;
        } else {
            count(-1);
        }
        if (closing) {
            freeIfUnheld();
        }
    }

    /** Counts a hold, or its end, by a thread other than the opener. */
    void count(int change) {}

    void refuseIfClosed() {}

    void freeIfUnheld() {}

    /** Returns whether a reference to this object is enough to keep the memory, so that a call needs no hold. */
    public final boolean retains() {
        return this instanceof Reachable;
    }

    static final class Unmanaged extends Lifetime {
        Unmanaged() {
            super(0);
        }
    }

    /** Memory that the collector frees. While held it is on a global list, even if its request has been dropped. */
    static final class Reachable extends Lifetime {
        // The JDK has no query for "this scope cannot be closed", but it gives such scopes classes of their own.
        // A buffer that views an arena's segment has that arena's scope, and so is rightly not among them.
        private static final Class<?> AUTOMATIC = Arena.ofAuto().scope().getClass();
        private static final Class<?> DIRECT_BUFFER =
                MemorySegment.ofBuffer(ByteBuffer.allocateDirect(0)).scope().getClass();

        // Guarded by the class. There are few links to follow or store, as under G1 each store costs a fence.
        private static @Nullable Reachable[] held = new Reachable[16];
        private static int heldCount;

        @SuppressWarnings("UnusedVariable") // The reference is what keeps the memory.
        private final MemorySegment segment;

        private int place;
        private long holds;

        Reachable(MemorySegment segment) {
            super(0);
            this.segment = segment;
        }

        static boolean suffices(MemorySegment.Scope scope) {
            return scope.getClass() == DIRECT_BUFFER || scope.getClass() == AUTOMATIC;
        }

        @Override
        void count(int change) {
            count(this, change);
        }

        @SuppressWarnings("NullAway") // The places before the count are taken.
        private static synchronized void count(Reachable memory, int change) {
            if (memory.holds == 0) {
                if (heldCount == held.length) {
                    held = Arrays.copyOf(held, 2 * heldCount);
                }
                memory.place = heldCount++;
                held[memory.place] = memory;
            }
            memory.holds += change;
            if (memory.holds == 0) {
                Reachable last = held[--heldCount];
                held[heldCount] = null;
                if (memory.place < heldCount) {
                    last.place = memory.place;
                    held[last.place] = last;
                }
            }
        }
    }
}
