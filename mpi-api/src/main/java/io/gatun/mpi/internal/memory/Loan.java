package io.gatun.mpi.internal.memory;

import io.gatun.loader.internal.memory.Lifetime;
import io.gatun.loader.internal.memory.Pins;
import io.gatun.mpi.internal.frame.Frame;
import io.gatun.mpi.internal.frame.SmallBlocks;
import org.jspecify.annotations.Nullable;

/**
 * Plain memory that native code has on loan: one source that it reads, and one result that it writes. Each is native
 * memory that is kept alive, or a small block that stands for part of an array. It is all that most operations need, so
 * a request takes it over as fields of its own.
 *
 * <p>Under G1, storing a reference in an old object costs a fence. So a loan that is reused keeps its references, unless
 * they may reach much memory, and the next loan of the same memory stores nothing.
 */
@SuppressWarnings({"NullAway", "ReferenceEquality"}) // A flag is set with its reference, and identity skips a store.
public abstract class Loan {
    /** In place of an address: this memory needs more than a loan. */
    static final long REFUSED = -1;

    // What MPI does with the memory.
    /** It is read, so a copy of it is filled before the operation. */
    static final int LOADS = 1;
    /** It is written. Among a loan's flags: {@link #resultBlock} is copied back to {@link #array}. */
    static final int STORES = 1 << 1;
    /** Only as much is written as the operation's status says. */
    static final int BY_STATUS = 1 << 2;

    private static final int HAS_SOURCE = 1 << 3;
    private static final int HAS_RESULT = 1 << 4;

    // What its end must undo.
    private static final int SOURCE_HELD = 1 << 5;
    private static final int RESULT_HELD = 1 << 6;
    private static final int SOURCE_BLOCK = 1 << 7;
    private static final int RESULT_BLOCK = 1 << 8;
    private static final int FORGETS = 1 << 9;

    /** For {@link Holdings}: there is something besides the loan. */
    static final int MORE = 1 << 10;

    // Where the flags have the sizes of the small blocks.
    private static final int SOURCE_SIZE = 16;
    private static final int RESULT_SIZE = 24;

    int flags;

    private @Nullable Lifetime source;
    private @Nullable Lifetime result;
    private long sourceBlock;
    long resultBlock;

    /** Where the result belongs, and its length. */
    private @Nullable Object array;

    private long start;
    int resultBytes;

    /**
     * Lends the first bytes of a buffer for MPI to read, and returns their address or {@link #REFUSED}. This and
     * {@link #lendResult} have only the two usual cases, so that they are small enough to be inlined.
     */
    final long lendSource(Frame call, Buffer buf, long bytes) {
        int has = flags;
        if ((has & HAS_SOURCE) != 0) {
            return REFUSED;
        }
        if (buf.kind != Buffer.ARRAY) {
            long address = buf.start;
            Lifetime lifetime = buf.lifetime;
            if (buf.kind == Buffer.KEPT) {
                lifetime.hold();
                has |= SOURCE_HELD;
            } else if ((has |= keep(call, buf, SOURCE_HELD)) < 0) {
                return REFUSED;
            }
            if (source != lifetime) {
                source = lifetime;
            }
            flags = has | HAS_SOURCE;
            return address;
        }
        long block = call.fitsNook(bytes) ? call.sourceNook : takeBlock(call, bytes, false);
        if (block != REFUSED) {
            flags |= HAS_SOURCE;
            call.stagedBytes += bytes;
            PrimitiveArrays.copy(buf.base, buf.start, block, bytes, true);
        }
        return block;
    }

    /** As {@link #lendSource}, for MPI to write. */
    final long lendResult(Frame call, Buffer buf, long bytes, int access) {
        int has = flags;
        if ((has & HAS_RESULT) != 0 || buf.readOnly) {
            return REFUSED;
        }
        if (buf.kind != Buffer.ARRAY) {
            long address = buf.start;
            Lifetime lifetime = buf.lifetime;
            if (buf.kind == Buffer.KEPT) {
                lifetime.hold();
                has |= RESULT_HELD;
            } else if ((has |= keep(call, buf, RESULT_HELD)) < 0) {
                return REFUSED;
            }
            if (result != lifetime) {
                result = lifetime;
            }
            flags = has | HAS_RESULT;
            return address;
        }
        long block = call.fitsNook(bytes) ? call.resultNook : takeBlock(call, bytes, true);
        if (block != REFUSED) {
            resultBlock = block;
            resultBytes = (int) bytes;
            start = buf.start;
            if (array != buf.base) {
                array = buf.base;
            }
            flags |= HAS_RESULT | (access & (STORES | BY_STATUS)) | (buf.large ? FORGETS : 0);
            call.stagedBytes += bytes;
            if ((access & LOADS) != 0 || buf.keepsValues) {
                PrimitiveArrays.copy(buf.base, buf.start, block, bytes, true);
            }
        }
        return block;
    }

    /** Refuses an array that is worth a pin, or that must be copied again at each start. */
    private long takeBlock(Frame call, long bytes, boolean forResult) {
        if (bytes >= Pins.WORTHWHILE_BYTES || call.isPersistent()) {
            return REFUSED;
        }
        int size = SmallBlocks.sizeFor((int) bytes);
        long block = call.blocks.take(size);
        if (forResult) {
            flags |= RESULT_BLOCK | size << RESULT_SIZE;
        } else {
            flags |= SOURCE_BLOCK | size << SOURCE_SIZE;
            sourceBlock = block;
        }
        return block;
    }

    /** Keeps any other native memory alive, and returns the flags that its end needs, or -1 if it cannot. */
    private static int keep(Frame call, Buffer buf, int held) {
        if (buf.kind == Buffer.OTHER || buf.kind == Buffer.CONFINED) {
            return buf.cannotCloseDuring(call) ? 0 : -1;
        }
        return (buf.hold(call) ? held : 0) | (buf.kind == Buffer.REACHABLE ? FORGETS : 0);
    }

    /** Returns whether this object serves one loan after another. */
    protected boolean isReused() {
        return false;
    }

    protected final boolean holdsAnything() {
        return (flags & (SOURCE_HELD | RESULT_HELD | SOURCE_BLOCK | RESULT_BLOCK)) != 0;
    }

    /** Returns whether both hold the same native memory and nothing else, so that either would do. */
    protected final boolean repeats(Loan other) {
        return holdsAnything()
                && flags == other.flags
                && (flags & (SOURCE_BLOCK | RESULT_BLOCK)) == 0
                && ((flags & SOURCE_HELD) == 0 || source == other.source)
                && ((flags & RESULT_HELD) == 0 || result == other.result);
    }

    /** Ends another's loan, and goes on with it. */
    protected final void takeOver(Loan other) {
        int taken = other.flags;
        other.flags = 0;
        if ((taken & SOURCE_HELD) != 0 && source != other.source) {
            source = other.source;
        }
        if ((taken & RESULT_HELD) != 0 && result != other.result) {
            result = other.result;
        }
        if ((taken & (SOURCE_BLOCK | RESULT_BLOCK)) != 0) {
            sourceBlock = other.sourceBlock;
            resultBlock = other.resultBlock;
            resultBytes = other.resultBytes;
            start = other.start;
            if ((taken & STORES) != 0 && array != other.array) {
                array = other.array;
            }
        }
        flags = (taken & STORES) == 0 || isReused() ? taken : taken | FORGETS;
        if ((taken & FORGETS) != 0) {
            other.forget();
        }
    }

    /** Makes {@link #copyBack} write nothing, for an operation that its owner has given up. */
    protected final void discardResult() {
        resultBytes = 0;
    }

    /** Copies a result back to its array. {@code received} counts only for {@link #BY_STATUS}. */
    protected final void copyBack(long received) {
        if ((flags & STORES) != 0) {
            long bytes = (flags & BY_STATUS) == 0 || resultBytes < received ? resultBytes : received;
            PrimitiveArrays.copy(array, start, resultBlock, bytes, false);
        }
    }

    /** Ends the loan, once native code has finished with the memory. */
    protected final void end(Frame call) {
        int ending = flags;
        flags = 0;
        if ((ending & (SOURCE_HELD | RESULT_HELD | SOURCE_BLOCK | RESULT_BLOCK | FORGETS)) == 0) {
            return;
        }
        if ((ending & SOURCE_HELD) != 0) {
            source.release();
        }
        if ((ending & RESULT_HELD) != 0) {
            result.release();
        }
        if ((ending & (SOURCE_BLOCK | RESULT_BLOCK | FORGETS)) != 0) {
            giveBack(call.blocks, ending);
        }
    }

    private void giveBack(SmallBlocks blocks, int ending) {
        if ((ending & SOURCE_BLOCK) != 0) {
            blocks.give((byte) (ending >> SOURCE_SIZE), sourceBlock);
        }
        if ((ending & RESULT_BLOCK) != 0) {
            blocks.give(ending >> RESULT_SIZE, resultBlock);
        }
        if ((ending & FORGETS) != 0) {
            forget();
        }
    }

    private void forget() {
        source = null;
        result = null;
        array = null;
    }
}
