package io.gatun.mpi.internal.frame;

import io.gatun.loader.internal.Libc;
import io.gatun.loader.internal.memory.StackRoom;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Idle staging blocks of up to {@link #MOST_BYTES}. One thread at a time uses them, so they need no lock. */
public final class SmallBlocks {
    public static final int MOST_BYTES = 8192;

    private static final int SMALLEST_SHIFT = 6;
    private static final int SIZES = 8;
    /** Of each size. All together they take at most 4 MiB. */
    private static final int MOST_IDLE = 256;

    private final int[] counts = new int[SIZES];
    /** The addresses: the first of each size, then the second of each, and so on. */
    private long[] idle = new long[2 * SIZES];

    private static final class Functions {
        /** A copy is quicker to and from whole cache lines. */
        static final MemorySegment ALLOCATE = Libc.function("aligned_alloc");

        static final MemorySegment FREE = Libc.function("free");
    }

    /** Returns the number of the smallest size that has room. */
    public static int sizeFor(int bytes) {
        return Integer.SIZE - SMALLEST_SHIFT - Integer.numberOfLeadingZeros(Math.max(bytes - 1, 0) | 63);
    }

    /** Returns the address of a block, which holds whatever its last user left. */
    public long take(int size) {
        return counts[size] > 0 ? idle[--counts[size] * SIZES + size] : allocate(size);
    }

    private static long allocate(int size) {
        StackRoom.require();
        long address = Libc.call(Functions.ALLOCATE, 1L << SMALLEST_SHIFT, 1L << (size + SMALLEST_SHIFT), 0);
        if (address == 0) {
            throw new OutOfMemoryError("no native memory is left to stage a message in");
        }
        return address;
    }

    /** Keeps a block, whichever thread took it. */
    public void give(int size, long address) {
        int at = counts[size] * SIZES + size;
        if (at < idle.length || grow()) {
            idle[at] = address;
            counts[size]++;
        } else {
            long _ = Libc.call(Functions.FREE, address, 0, 0);
        }
    }

    private boolean grow() {
        if (idle.length == MOST_IDLE * SIZES) {
            return false;
        }
        idle = Arrays.copyOf(idle, 2 * idle.length);
        return true;
    }
}
