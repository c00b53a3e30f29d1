package io.gatun.loader.internal.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Reused off-heap blocks, through which Java arrays reach native code. Any thread may call. The pool keeps at most
 * {@link #KEPT_BYTES} of idle blocks; past that it allocates and frees, and never blocks or refuses.
 */
public final class StagingPool {
    /** The most memory that idle blocks take. */
    public static final long KEPT_BYTES = 256L << 20;

    private static final int SMALLEST_SHIFT = 6;
    private static final int LARGEST_SHIFT = 27;
    private static final long PAGE_BYTES = 4096;
    /**
     * Large arrays start 16 bytes into a page, and some processors copy four times as slowly to a place just past the
     * source's. So large blocks start in the middle of one.
     */
    private static final long SKEW = PAGE_BYTES / 2;

    /** A block for more than this is at least a huge page, which makes up for the copies. */
    private static final long MOST_IN_SMALL_PAGES = Pages.HUGE_BYTES / 8;

    private static final int UNPOOLED = -1;

    /** A stack of idle blocks for each power of two, and the lock of the pool. */
    private static final @Nullable Block[] IDLE = new Block[LARGEST_SHIFT + 1];

    private static long idleBytes;

    private StagingPool() {}

    /** Returns a block of at least this size, aligned to a cache line. It holds whatever its last user left. */
    public static Block acquire(long bytes) {
        if (bytes > 1L << LARGEST_SHIFT) {
            StackRoom.require();
            return new Block(bytes, UNPOOLED);
        }
        long least = bytes > MOST_IN_SMALL_PAGES ? Pages.HUGE_BYTES : 1L << SMALLEST_SHIFT;
        int shift = Long.SIZE - Long.numberOfLeadingZeros(Math.max(bytes, least) - 1);
        synchronized (IDLE) {
            Block block = pop(shift);
            if (block != null) {
                return block;
            }
        }
        StackRoom.require();
        return new Block(1L << shift, shift);
    }

    /** Returns the size of the blocks that are idle now. */
    public static long idleBytes() {
        synchronized (IDLE) {
            return idleBytes;
        }
    }

    private static @Nullable Block pop(int shift) {
        Block block = IDLE[shift];
        if (block != null) {
            IDLE[shift] = block.next;
            block.next = null;
            idleBytes -= 1L << shift;
        }
        return block;
    }

    /** Keeps a block. Other sizes make room for it, so that the pool follows a program from one phase to the next. */
    private static boolean keep(Block block) {
        long bytes = 1L << block.shift;
        synchronized (IDLE) {
            for (int shift = LARGEST_SHIFT; idleBytes + bytes > KEPT_BYTES; ) {
                if (shift < SMALLEST_SHIFT) {
                    return false;
                }
                Block evicted = shift == block.shift ? null : pop(shift);
                if (evicted == null) {
                    shift--;
                } else {
                    evicted.free();
                }
            }
            block.next = IDLE[block.shift];
            IDLE[block.shift] = block;
            idleBytes += bytes;
            return true;
        }
    }

    /** Memory on loan. Only {@link #release} frees it, never the collector. */
    public static final class Block {
        private final Arena owner = Arena.ofShared();
        private final MemorySegment segment;
        private final int shift;
        private @Nullable Block next;

        @SuppressWarnings("restricted") // The borrower stops using the segment before it releases the block.
        private Block(long bytes, int shift) {
            MemorySegment memory = bytes > PAGE_BYTES
                    ? Pages.map(bytes + SKEW, PAGE_BYTES, owner).asSlice(SKEW)
                    : owner.allocate(bytes, 1L << SMALLEST_SHIFT);
            this.segment = memory.reinterpret(Arena.global(), null);
            this.shift = shift;
        }

        /** Returns the memory, which may be larger than was asked. Its scope is global, so calls check nothing. */
        public MemorySegment segment() {
            return segment;
        }

        /** Gives the block back. Call it once. */
        public void release() {
            if (shift == UNPOOLED || !keep(this)) {
                free();
            }
        }

        private void free() {
            owner.close();
        }
    }
}
