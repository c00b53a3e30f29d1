package io.gatun.loader.internal.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A shared arena whose memory outlives {@link #close} for as long as a {@link Lifetime} holds it. Java loses access at
 * once; native operations in flight do not.
 */
public final class KeptArena implements Arena {
    /** From this size, memory comes straight from the kernel, so that the user's first touch places its pages. */
    private static final long UNTOUCHED_BYTES = 64 * 1024;

    private static final Map<MemorySegment.Scope, Holds> OPEN = new ConcurrentHashMap<>();

    /** The last one found, which is nearly always the next. A race only repeats the search. */
    private static @Nullable Holds recent;

    private final Arena view = Arena.ofShared();
    private final Holds holds = new Holds(view.scope());

    /** Opens an arena. */
    public KeptArena() {
        OPEN.put(view.scope(), holds);
    }

    @SuppressWarnings("ReferenceEquality") // A scope has no other equality.
    static @Nullable Holds recentIf(MemorySegment.Scope scope) {
        Holds found = recent;
        return found != null && found.scope == scope && scope.isAlive() ? found : null;
    }

    static @Nullable Holds lifetimeOf(MemorySegment.Scope scope) {
        Holds found = OPEN.get(scope);
        if (found != null) {
            recent = found;
        }
        return found;
    }

    @Override
    @SuppressWarnings("restricted") // The view's scope always ends before the memory's.
    public MemorySegment allocate(long byteSize, long byteAlignment) {
        if (byteSize < 0 || byteAlignment <= 0 || Long.bitCount(byteAlignment) != 1) {
            throw new IllegalArgumentException("cannot allocate " + byteSize + " bytes aligned to " + byteAlignment
                    + ": the size must not be negative, and the alignment must be a power of two");
        }
        holds.hold();
        try {
            MemorySegment memory = byteSize < UNTOUCHED_BYTES
                    ? holds.memory.allocate(byteSize, byteAlignment)
                    : Pages.map(byteSize, byteAlignment, holds.memory);
            return memory.reinterpret(view, null);
        } finally {
            holds.release();
        }
    }

    /** Takes over memory from elsewhere. {@code free} runs on the thread that ends the last hold after the close. */
    @SuppressWarnings("restricted") // The view's scope always ends before the memory's.
    public MemorySegment adopt(MemorySegment memory, Runnable free) {
        return memory.reinterpret(holds.memory, _ -> free.run()).reinterpret(view, null);
    }

    /** Gives this arena's scope to memory that its owner frees after {@link #closeIfIdle}. */
    @SuppressWarnings("restricted") // The owner frees the memory only after the view's scope has ended.
    public MemorySegment view(MemorySegment memory) {
        return memory.reinterpret(view, null);
    }

    /** Closes the arena unless an operation holds its memory, and returns whether it did. */
    public synchronized boolean closeIfIdle() {
        if (holds.isHeld()) {
            return false;
        }
        close();
        return true;
    }

    @Override
    public MemorySegment.Scope scope() {
        return view.scope();
    }

    /** Ends Java's access, and frees the memory once no operation holds it. Closing twice is harmless. */
    @Override
    public void close() {
        holds.close(view);
    }

    /**
     * Counts holds. The thread that opened the arena, which is nearly always the one that communicates, counts with
     * plain stores, since an atomic update would be a tenth of a message's time.
     *
     * <p>That is safe because closing a shared arena makes every thread pass a safepoint. A thread writes its count and
     * then reads {@link #closing}; the closer writes {@link #closing}, closes the view, and then reads the counts. So
     * either the thread sees the close, or the closer sees the count.
     */
    static final class Holds extends Lifetime {
        private final MemorySegment.Scope scope;
        private final Arena memory = Arena.ofShared();
        /** One thread may release what another holds, so only its sum with {@link #byOpener} means anything. */
        private final AtomicLong byOthers = new AtomicLong();

        Holds(MemorySegment.Scope scope) {
            super(Thread.currentThread().threadId());
            this.scope = scope;
        }

        @Override
        void count(int change) {
            byOthers.addAndGet(change);
        }

        boolean isHeld() {
            return byOpener + byOthers.get() > 0;
        }

        @Override
        synchronized void refuseIfClosed() {
            if (closing) {
                release();
                throw new IllegalStateException("the memory's arena is already closed");
            }
        }

        @Override
        synchronized void freeIfUnheld() {
            if (closing && !isHeld() && memory.scope().isAlive()) {
                memory.close();
            }
        }

        synchronized void close(Arena view) {
            if (closing) {
                return;
            }
            closing = true;
            try {
                view.close();
            } finally {
                // The JDK refuses while a downcall on another thread has one of the view's segments.
                closing = !view.scope().isAlive();
            }
            OPEN.remove(view.scope());
            freeIfUnheld();
        }
    }
}
