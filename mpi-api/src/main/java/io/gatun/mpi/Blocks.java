package io.gatun.mpi;

import io.gatun.mpi.internal.memory.BlockList;
import java.util.Objects;

/**
 * A buffer divided into one block for each rank, for the collectives that end in {@code v}. Counts and displacements
 * are in elements, and are checked against the buffer once, here. It is immutable, and can be reused.
 */
public final class Blocks {
    /** For an argument that means nothing on this rank. */
    public static final Blocks NONE = of(Buf.NONE, new long[0]);
    /** As {@link Buf#IN_PLACE}. */
    public static final Blocks IN_PLACE = of(Buf.IN_PLACE, new long[0]);

    final BlockList core;

    private final Buf buf;

    private Blocks(Buf buf, BlockList core) {
        this.buf = buf;
        this.core = core;
    }

    /** Returns blocks that lie end to end from the start of the buffer. */
    public static Blocks of(Buf buf, long[] counts) {
        return new Blocks(buf, BlockList.of(buf.core, counts));
    }

    /** Returns blocks that start at the given displacements. Those that are received into must not overlap. */
    public static Blocks of(Buf buf, long[] counts, long[] displacements) {
        return new Blocks(buf, BlockList.of(buf.core, counts, displacements));
    }

    /** As {@link #of(Buf, long[])}. */
    public static Blocks of(Buf buf, int[] counts) {
        return new Blocks(buf, BlockList.of(buf.core, counts, null));
    }

    /** As {@link #of(Buf, long[], long[])}. */
    public static Blocks of(Buf buf, int[] counts, int[] displacements) {
        return new Blocks(buf, BlockList.of(buf.core, counts, Objects.requireNonNull(displacements)));
    }

    /** Returns the whole buffer. */
    public Buf buf() {
        return buf;
    }

    /** Returns the number of blocks. */
    public int size() {
        return core.size();
    }

    /** Returns the elements in one block. */
    public long count(int block) {
        return core.count(block);
    }

    /** Returns the element at which one block starts. */
    public long displacement(int block) {
        return core.displacement(block);
    }

    /** Returns the elements in all the blocks. */
    public long total() {
        return core.total();
    }

    @Override
    public String toString() {
        return core.toString();
    }
}
