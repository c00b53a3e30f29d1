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

    private final Arena view = Arena.ofShared();
    private final Holds holds = new Holds();

    /** Opens an arena. */
    public KeptArena() {
        OPEN.put(view.scope(), holds);
    }

    static @Nullable Lifetime lifetimeOf(MemorySegment.Scope scope) {
        return OPEN.get(scope);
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
        if (holds.state.get() > 0) {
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
    public synchronized void close() {
        if (view.scope().isAlive()) {
            view.close();
            OPEN.remove(view.scope());
            holds.close();
        }
    }

    static final class Holds extends Lifetime {
        private static final long CLOSED = Long.MIN_VALUE;

        private final Arena memory = Arena.ofShared();
        /** The number of holds, with the sign bit set once the arena is closed. */
        private final AtomicLong state = new AtomicLong();

        @Override
        public void hold() {
            long seen;
            do {
                seen = state.get();
                if (seen < 0) {
                    throw new IllegalStateException("the memory's arena is already closed");
                }
            } while (!state.compareAndSet(seen, seen + 1));
        }

        @Override
        public void release() {
            if (state.decrementAndGet() == CLOSED) {
                memory.close();
            }
        }

        void close() {
            if (state.addAndGet(CLOSED) == CLOSED) {
                memory.close();
            }
        }
    }
}
