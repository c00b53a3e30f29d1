package io.gatun.mpi.internal.memory;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.internal.frame.Frame;
import io.gatun.mpi.internal.type.Intersection;
import io.gatun.mpi.internal.type.TypeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A buffer divided into one block for each rank, checked against it once. */
public final class BlockList {

    private final Buffer buf;
    /** Each block's count and displacement in turn. */
    private final long[] blocks;

    private final long total;
    private final long reach;
    /** Whether it is known that no two blocks, and no two elements, share a byte. A race only repeats the work. */
    private boolean disjoint;

    private final boolean ascending;

    /** Takes over the array. If {@code endToEnd}, it fills in the displacements. */
    private BlockList(Buffer buf, long[] blocks, boolean endToEnd) {
        long sum = 0;
        long end = 0;
        boolean ascending = true;
        for (int i = 0; i < blocks.length / 2; i++) {
            long count = blocks[2 * i];
            long displacement = endToEnd ? sum : blocks[2 * i + 1];
            blocks[2 * i + 1] = displacement;
            if (count != 0) {
                if (count < 0 || displacement < 0 || count > buf.count - displacement) {
                    throw misplaced(buf, i, count, displacement);
                }
                ascending &= displacement >= end;
                sum += count;
                end = Math.max(end, displacement + count);
            }
        }
        this.buf = buf;
        this.blocks = blocks;
        this.total = sum;
        this.reach = end;
        this.ascending = ascending;
    }

    private static MpiException misplaced(Buffer buf, int block, long count, long displacement) {
        return new MpiException(
                "Blocks.of",
                ErrorClass.COUNT,
                "cannot place block " + block + ", of " + count + " " + buf.type + " from element " + displacement
                        + ", in a buffer that holds " + buf.count);
    }

    public static BlockList of(Buffer buf, long[] counts) {
        return new BlockList(buf, interleave(counts, counts), true);
    }

    public static BlockList of(Buffer buf, long[] counts, long[] displacements) {
        return new BlockList(buf, interleave(counts, displacements), false);
    }

    /** With no {@code displacements}, the blocks lie end to end. */
    public static BlockList of(Buffer buf, int[] counts, int @Nullable [] displacements) {
        long[] blocks = pairs(counts.length, displacements == null ? counts.length : displacements.length);
        for (int i = 0; i < counts.length; i++) {
            blocks[2 * i] = counts[i];
            blocks[2 * i + 1] = displacements == null ? 0 : displacements[i];
        }
        return new BlockList(buf, blocks, displacements == null);
    }

    private static long[] interleave(long[] counts, long[] displacements) {
        long[] blocks = pairs(counts.length, displacements.length);
        for (int i = 0; i < counts.length; i++) {
            blocks[2 * i] = counts[i];
            blocks[2 * i + 1] = displacements[i];
        }
        return blocks;
    }

    private static long[] pairs(int counts, int displacements) {
        if (counts != displacements) {
            throw new MpiException(
                    "Blocks.of",
                    ErrorClass.ARG,
                    "was given " + counts + " counts and " + displacements + " displacements");
        }
        return new long[2 * counts];
    }

    public Buffer buf() {
        return buf;
    }

    public int size() {
        return blocks.length / 2;
    }

    public long count(int block) {
        return blocks[2 * block];
    }

    public long displacement(int block) {
        return blocks[2 * block + 1];
    }

    public long total() {
        return total;
    }

    @Override
    public String toString() {
        return "Blocks[" + size() + " in " + buf + "]";
    }

    /** Returns the element just past the last one that any block uses. */
    public long reach() {
        return reach;
    }

    public long bytes(int block) {
        return count(block) * buf.type.size();
    }

    public long[] counts() {
        long[] counts = new long[size()];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = count(i);
        }
        return counts;
    }

    public BlockList requireSize(Frame call, int ranks) {
        if (size() != ranks) {
            throw call.refuse(ErrorClass.COUNT, "needs a count for each of " + ranks + " ranks, but has " + size());
        }
        return this;
    }

    void requireDisjoint(Frame call) {
        if (!disjoint && !(ascending && buf.type.isDisjoint(reach)) && Intersection.within(map())) {
            throw call.refuse(ErrorClass.BUFFER, "was given blocks to receive into that overlap each other");
        }
        disjoint = true;
    }

    /** Elements between the blocks may overlap, as the tiles of a matrix do when their extent is one cell. */
    private TypeMap map() {
        long extent = buf.type.extent();
        return TypeMap.concat(IntStream.range(0, size())
                .filter(i -> count(i) > 0)
                .mapToObj(i -> buf.type.map.repeat(count(i), extent).shift(displacement(i) * extent))
                .toList());
    }
}
