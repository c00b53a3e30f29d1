package io.gatun.mpi.internal.memory;

import io.gatun.loader.internal.memory.Lifetime;
import io.gatun.mpi.internal.frame.SmallBlocks;
import org.jspecify.annotations.Nullable;

/**
 * Plain memory that native code has on loan: native memory that is kept alive, or a small block that stands for part of
 * an array. It is all that most operations need, so a request takes it over as fields of its own.
 */
@SuppressWarnings("NullAway") // Each flag that needs an owner is set with one.
public abstract class Loan {
    /** {@link #owner} is a lifetime, which needs only to stay reachable from here. */
    static final int REACHED = 1;
    /** {@link #owner} is a lifetime, to be released. */
    static final int HELD = 1 << 1;
    /** {@link #block} is a small block, whose size is in the flags from {@link #SIZE_SHIFT} on. */
    static final int BLOCK = 1 << 2;
    /** {@link #owner} is an array, into which the block is copied back. */
    static final int STORES = 1 << 3;
    /** Only as much is copied back as the operation's status says. */
    static final int BY_STATUS = 1 << 4;
    /** {@link #owner} may be large, and so must not stay reachable from here. */
    static final int FORGETS = 1 << 5;

    static final int SIZE_SHIFT = 28;

    /** The address of the small block. */
    long block;

    int flags;

    /**
     * Under G1, storing a reference in an old object costs a fence. So a small owner stays after its loan has ended,
     * and the next loan of the same memory stores nothing.
     */
    @Nullable
    Object owner;

    /** Where in the array the block belongs, and how much of it holds a result. */
    long start;

    protected int resultBytes;

    /** Returns whether this object serves one loan after another, and so keeps a small {@link #owner}. */
    protected boolean isReused() {
        return false;
    }

    protected final boolean holdsAnything() {
        return (flags & (HELD | BLOCK)) != 0;
    }

    /** Returns whether both hold the same native memory, so that either would do. */
    @SuppressWarnings("ReferenceEquality") // A lifetime has no other equality.
    protected final boolean repeats(Loan other) {
        return (flags & other.flags & HELD) != 0 && owner == other.owner;
    }

    /** Ends another's loan, and goes on with it. */
    @SuppressWarnings("ReferenceEquality") // Only to skip the store.
    protected final void takeOver(Loan other) {
        block = other.block;
        int taken = other.flags;
        flags = isReused() ? taken : taken | FORGETS;
        if ((taken & (HELD | STORES)) != 0 && owner != other.owner) {
            owner = other.owner;
        }
        start = other.start;
        resultBytes = other.resultBytes;
        if ((taken & FORGETS) != 0) {
            other.owner = null;
        }
        other.flags = 0;
    }

    /** Copies a result back to its array. {@code received} counts only for {@link #BY_STATUS}. */
    protected final void copyBack(long received) {
        if ((flags & STORES) != 0) {
            long bytes = (flags & BY_STATUS) == 0 || resultBytes < received ? resultBytes : received;
            PrimitiveArrays.copy(owner, start, block, bytes, false);
        }
    }

    /** Ends the loan, once native code has finished with the memory. */
    protected final void end(SmallBlocks blocks) {
        int ending = flags;
        flags = 0;
        if ((ending & BLOCK) != 0) {
            blocks.give(ending >>> SIZE_SHIFT, block);
        }
        if ((ending & HELD) != 0) {
            ((Lifetime) owner).release();
        }
        if ((ending & FORGETS) != 0) {
            owner = null;
        }
    }
}
