package io.gatun.mpi.internal.memory;

import static io.gatun.mpi.internal.memory.Loan.BY_STATUS;
import static io.gatun.mpi.internal.memory.Loan.LOADS;
import static io.gatun.mpi.internal.memory.Loan.STORES;
import static io.gatun.mpi.raw.mpi_h.MPI_IN_PLACE;

import io.gatun.loader.internal.memory.Lifetime;
import io.gatun.loader.internal.memory.Pins;
import io.gatun.loader.internal.memory.StagingPool;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.internal.frame.Frame;
import io.gatun.mpi.internal.frame.SmallBlocks;
import io.gatun.mpi.internal.type.BasicType;
import io.gatun.mpi.internal.type.NativeTypes;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Guards;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Buffer} as native code sees it during one operation. Plain memory is lent through the operation's
 * {@link Loan}. Of the rest, native memory is passed and held, anything else is pinned or staged, and the library sees
 * dense data.
 */
public final class Operand {
    /** What MPI does with the memory. It is no enum, as the compiler takes only a record's field for a constant. */
    public record Access(int flags) {
        public static final Access READ = new Access(LOADS);
        public static final Access WRITE = new Access(STORES);
        public static final Access UPDATE = new Access(LOADS | STORES);
        /** Writes as much as the status says. */
        public static final Access RECEIVE = new Access(STORES | BY_STATUS);
        /** Reads a message between two ranks, so the library may walk the gaps of memory that it can reach. */
        public static final Access SEND = new Access(LOADS | MAY_KEEP_GAPS);
        /** As {@link #SEND} and {@link #RECEIVE}. */
        public static final Access DELIVER = new Access(STORES | BY_STATUS | MAY_KEEP_GAPS);
        /** Reads all, and then writes as much as the status says. */
        public static final Access REPLACE = new Access(LOADS | STORES | BY_STATUS);

        public boolean writes() {
            return (flags & STORES) != 0;
        }
    }

    // Asked for before binding.
    private static final int KEEPS_LAYOUT = 1 << 3;
    private static final int MAY_KEEP_GAPS = 1 << 4;
    private static final int COPIED = 1 << 5;
    private static final int IN_PARTS = 1 << 6;
    private static final int UNGUARDED = 1 << 7;
    private static final int LOADS_OWN_BLOCK = 1 << 8;

    // What it holds, if it is not lent.
    private static final int STAGED = 1 << 9;
    private static final int BLOCK = 1 << 10;
    private static final int POOLED = 1 << 11;
    private static final int PINNED = 1 << 12;
    private static final int NOT_PINNED = 1 << 13;
    private static final int HELD = 1 << 14;
    private static final int REACHED = 1 << 15;
    private static final int GUARDED = 1 << 16;
    private static final int HOLDS_TYPE = 1 << 17;

    /** The payload from which a pin costs less than packing piece by piece. */
    private static final long PINNED_WITH_GAPS = 1024;

    /** The three arguments by which MPI takes a buffer. */
    public long address;

    public long count;

    public long type;

    /** How many of {@link #type} make one of the buffer's elements, and the distance between them in bytes. */
    public long units;

    public long stride;

    /** For a vector operation, arrays of int or of {@code MPI_Count}, in units of {@link #type}. */
    public long counts;

    public long displacements;

    int flags;

    private final Holdings holdings;

    /** If it is sent by {@link SplitSends}, the size of the number that is set apart, and otherwise 0. */
    private int splitUnit;

    private int ownBlock;
    private long blockElements;

    /** What keeps its native memory alive, if it is not lent. */
    private @Nullable Lifetime lifetime;

    // Each counts only with its flag.
    private long unpinnedBytes;
    private long block;
    private int blockSize;
    private @Nullable Object pinned;
    private @Nullable Staging staging;
    private StagingPool.@Nullable Block pooled;
    private @Nullable Type heldType;

    Operand(Holdings holdings) {
        this.holdings = holdings;
    }

    /** Before binding: stages with the datatype's own layout, gaps and all, as a reduction needs. */
    public Operand keepingLayout() {
        flags |= KEEPS_LAYOUT;
        return this;
    }

    /** Before binding: stages even native memory. */
    public Operand copied() {
        flags |= COPIED;
        return this;
    }

    /** Before binding: the caller copies, with {@link #copyElements}. */
    public Operand inParts() {
        flags |= IN_PARTS;
        return this;
    }

    /** Before binding one of many buffers, or one that is in use between native calls: {@link Guards} cannot serve. */
    public Operand unguarded() {
        flags |= UNGUARDED;
        return this;
    }

    /** Before binding the result of a gather: in place, only one block holds anything yet. */
    public Operand loadingOwnBlock(int block) {
        flags |= LOADS_OWN_BLOCK;
        ownBlock = block;
        return this;
    }

    /** Stands for a buffer that means nothing on this rank. */
    public Operand nothing() {
        return stand(0);
    }

    public Operand inPlace() {
        return stand(MPI_IN_PLACE);
    }

    /** Stands for a receive buffer that means nothing on this rank, in a call with one count and type for both. */
    public Operand absentLike(Operand other) {
        address = 0;
        count = other.count;
        type = other.type;
        return this;
    }

    /** After binding no elements: looks like the other side, for a library that compares the two. */
    public void unusedLike(Frame call, Operand other) {
        emptyResultOf(call, other);
        count = other.count;
    }

    /** After binding an empty result: takes the input's type, and an address that libraries see is not the input's. */
    public void emptyResultOf(Frame call, Operand input) {
        release(call);
        reserve(call, 0);
        type = input.type;
    }

    private Operand stand(long marker) {
        counts = 0;
        displacements = 0;
        address = marker;
        count = 0;
        type = Type.BYTE.handle();
        return this;
    }

    /** Binds the first {@code each * copies} elements of a buffer, which MPI takes as a count of {@code each}. */
    public Operand bind(Frame call, Buffer buf, Access access, long each, int copies) {
        return access.writes() ? result(call, buf, access, each, copies) : source(call, buf, access, each, copies);
    }

    /** As {@link #bind}, for memory that MPI only reads. With both halves, that is too large to be inlined. */
    public Operand source(Frame call, Buffer buf, Access access, long each, int copies) {
        count = each;
        long bytes = each * copies * buf.type.size;
        if (!takesPlain(call, buf.type, bytes) || (address = holdings.lendSource(call, buf, bytes)) == Loan.REFUSED) {
            bindAny(call, buf, access, each, copies);
        }
        return this;
    }

    /** As {@link #source}, for memory that MPI writes. */
    public Operand result(Frame call, Buffer buf, Access access, long each, int copies) {
        count = each;
        long bytes = each * copies * buf.type.size;
        if (!takesPlain(call, buf.type, bytes)
                || (address = holdings.lendResult(call, buf, bytes, access.flags)) == Loan.REFUSED) {
            bindAny(call, buf, access, each, copies);
        }
        return this;
    }

    private void bindAny(Frame call, Buffer buf, Access access, long each, int copies) {
        if (buf.type.resolvesAsPlain()) {
            bind(call, buf, access, each, copies);
            return;
        }
        blockElements = each;
        splitUnit = 0;
        place(call, buf, access.flags, each * copies, null);
        count = each * units;
        if (splitUnit != 0) {
            type = SplitSends.type(call, sentAs(buf), each * buf.type.size());
            count = 1;
        }
        if (count > Integer.MAX_VALUE && !LargeCounts.NATIVE) {
            type = NativeTypes.temporaryRun(call, count, stride, type);
            count = 1;
        }
    }

    /** Binds one block for each peer. {@code wide} says that the caller uses the {@code _c} function. */
    public Operand bind(Frame call, BlockList blocks, Access access, boolean wide) {
        Buffer whole = blocks.buf();
        boolean writes = access.writes();
        if (writes) {
            blocks.requireDisjoint(call);
        }
        // What lies between an array's blocks may be another operation's, and must not be written back.
        boolean gaps = writes && blocks.total() != blocks.reach() && !whole.isNative();
        long bytes = blocks.reach() * whole.type.size;
        if (gaps
                || blocks.total() > Integer.MAX_VALUE
                || !takesPlain(call, whole.type, bytes)
                || (address = writes
                                ? holdings.lendResult(call, whole, bytes, access.flags)
                                : holdings.lendSource(call, whole, bytes))
                        == Loan.REFUSED) {
            // Staging closes the gaps between blocks, which may be all that keeps a displacement from fitting an int.
            if (!wide && LargeCounts.unit(blocks, has(KEEPS_LAYOUT) ? 1 : whole.type.units, false) == 0) {
                flags |= COPIED;
            }
            place(call, whole, access.flags, blocks.total(), blocks);
        }
        LargeCounts.describe(call, this, blocks, has(STAGED), wide);
        return this;
    }

    /** After binding equal blocks: describes them as a vector operation takes them. */
    public void asBlocks(Frame call, int peers) {
        counts = call.reserve((long) peers * Integer.BYTES);
        displacements = call.reserve((long) peers * Integer.BYTES);
        for (int i = 0; i < peers; i++) {
            LargeCounts.set(counts, i, call.narrow(count, "a count"), false);
            LargeCounts.set(displacements, i, call.narrow(i * count, "a displacement"), false);
        }
    }

    /** After binding: only the first elements hold a result. */
    public Operand storingOnly(long elements) {
        if (has(STAGED)) {
            staging().storeOnly(elements);
        } else if ((holdings.flags & STORES) != 0 && holdings.resultBlock == address) {
            holdings.resultBytes = (int) (elements * stride);
        }
        return this;
    }

    /** Takes a type of one number, unless something that a loan cannot do was asked for, and returns whether it has. */
    private boolean takesPlain(Frame call, Type element, long bytes) {
        long handle = element.plainHandle;
        if (handle == 0 || (flags & (IN_PARTS | COPIED)) != 0) {
            return false;
        }
        type = handle;
        units = 1;
        stride = element.size;
        call.carries(bytes);
        return true;
    }

    /** Returns the address of memory for {@link #counts} and {@link #displacements}. */
    long reserveCounts(Frame call, long bytes) {
        int index = holdings.indexOf(this);
        return call.fitsNook(bytes) && index >= 0 ? call.countsNook(index) : call.reserve(bytes);
    }

    private void place(Frame call, Buffer buf, int access, long elements, @Nullable BlockList blocks) {
        Type element = buf.type;
        holdings.flags |= Loan.MORE;
        if ((access & MAY_KEEP_GAPS) != 0) {
            flags |= call.parks() ? MAY_KEEP_GAPS | UNGUARDED : MAY_KEEP_GAPS;
        }
        buf.requireUsable(call, (access & STORES) != 0);
        type = element.handle(call);
        call.carries(elements * element.size());
        if (!call.isBlocking() && !element.isPredefined()) {
            element.hold();
            heldType = element;
            flags |= HOLDS_TYPE;
        }
        if ((access & STORES) != 0 && blocks == null && !buf.lenient) {
            Overlap.refuseWithin(call, element, elements);
        }
        boolean gaps = !element.isContiguous();
        boolean copies = has(COPIED) || buf.sentFromCopy || (has(IN_PARTS) && !buf.isNative());
        if (buf.isNative() && !copies) {
            copies = !keepAlive(call, buf);
        }
        copies = copies || (gaps && buf.device() == null && !has(KEEPS_LAYOUT) && !isLeftToLibrary(buf, elements));
        if (buf.isNative() && !copies) {
            address = buf.start;
        } else if (copies || !pin(call, buf, elements)) {
            stage(call, buf, access, elements, blocks);
        }
        units = 1;
        stride = element.extent();
        if (has(KEEPS_LAYOUT)) {
            return;
        }
        if (gaps && !has(STAGED)) {
            type = element.flatHandle(call);
        } else if (element.plainHandle == 0) {
            type = element.denseHandle(call);
            units = element.units;
            stride = element.size() / Math.max(1, units);
        }
    }

    /** Only a type of one kind of value: a library can fail where a fragment ends inside a member of a mixed one. */
    private boolean isLeftToLibrary(Buffer buf, long elements) {
        return has(MAY_KEEP_GAPS)
                && buf.type.map.basic() != null
                && !TypeLoops.of(buf.type).beatsLibrary(buf.content(lifetime != null), elements);
    }

    /** Returns false if only a copy of this native memory is safe. */
    private boolean keepAlive(Frame call, Buffer buf) {
        if (buf.lifetime != null || !call.isBlocking()) {
            flags |= buf.hold(call) ? HELD : REACHED;
            lifetime = buf.isBorrowed() ? null : buf.lifetime;
        } else if (has(UNGUARDED)) {
            return buf.cannotCloseDuring(call);
        } else {
            Guards.push(buf.memory());
            flags |= GUARDED;
        }
        return true;
    }

    private boolean pin(Frame call, Buffer buf, long elements) {
        Object array = buf.array();
        long bytes = elements * buf.type.size();
        if (array == null || bytes < (buf.type.isContiguous() ? Pins.WORTHWHILE_BYTES : PINNED_WITH_GAPS)) {
            return false;
        }
        long base = call.isBlocking()
                ? Pins.pinBriefly(array)
                : call.isPersistent() ? Pins.pinForReuse(array, bytes) : Pins.pin(array);
        if (base == 0) {
            Pins.staged(bytes);
            unpinnedBytes = bytes;
            flags |= NOT_PINNED;
            return false;
        }
        pinned = array;
        flags |= PINNED;
        address = base + buf.start;
        return true;
    }

    private void stage(Frame call, Buffer buf, int access, long elements, @Nullable BlockList blocks) {
        if (buf.device() != null) {
            throw call.refuse(
                    ErrorClass.BUFFER,
                    "would have to copy device memory here, which Java never reads: use host memory");
        }
        long bytes = Staging.bytes(buf.type, elements, has(KEEPS_LAYOUT));
        // Fragments move only while the sender is inside MPI, which a C program's dense iSend does not need.
        boolean attended = call.isBlocking() || !buf.type.isContiguous();
        boolean split = has(MAY_KEEP_GAPS) && (access & STORES) == 0 && attended && SplitSends.suits(bytes);
        splitUnit = split ? sentAs(buf).size : 0;
        reserve(call, split ? bytes + SplitSends.GAP : bytes);
        call.stagedBytes += bytes;
        if (staging == null) {
            staging = new Staging();
        }
        staging.begin(buf, blocks, elements, has(KEEPS_LAYOUT), address, lifetime != null);
        flags |= STAGED | access;
        if (buf.keepsValues) {
            flags = (flags | LOADS) & ~LOADS_OWN_BLOCK;
        }
        if (!call.isPersistent()) {
            fill();
        }
    }

    private static BasicType sentAs(Buffer buf) {
        return Objects.requireNonNullElse(buf.type.map.basic(), BasicType.PACKED);
    }

    /** Makes {@link #address} that of scratch memory, which is not zeroed, and lasts until the release. */
    public void reserve(Frame call, long bytes) {
        holdings.flags |= Loan.MORE;
        if (bytes <= SmallBlocks.MOST_BYTES) {
            blockSize = SmallBlocks.sizeFor((int) bytes);
            block = call.blocks.take(blockSize);
            address = block;
            flags |= BLOCK;
        } else {
            pooled = StagingPool.acquire(bytes);
            address = pooled.segment().address();
            flags |= POOLED;
        }
    }

    /** Copies in what a persistent operation reads, at each start. */
    void load() {
        if (has(NOT_PINNED)) {
            Pins.staged(unpinnedBytes);
        }
        fill();
    }

    private void fill() {
        if (!has(LOADS)) {
            return;
        }
        if (has(LOADS_OWN_BLOCK)) {
            staging().loadBlock(ownBlock, blockElements);
        } else {
            staging().load();
            if (splitUnit != 0) {
                staging().moveLast(splitUnit, SplitSends.GAP);
            }
        }
    }

    /** Copies out what the operation wrote. Only a receive looks at the call's status. */
    void store(Frame call) {
        if (has(STORES)) {
            staging().store(has(BY_STATUS) ? call.receivedBytes() : Long.MAX_VALUE);
        }
    }

    /** Copies some elements in or out, for an operation that was bound {@link #inParts}. */
    public void copyElements(long first, long elements, boolean in) {
        if (has(STAGED)) {
            staging().copyElements(first, elements, in);
        }
    }

    /** Returns whether native code writes straight to a Java array. */
    public boolean isPinned() {
        return has(PINNED);
    }

    void release(Frame call) {
        int ending = flags;
        if (ending == 0) {
            return;
        }
        flags = 0;
        if ((ending & GUARDED) != 0) {
            Guards.pop();
        }
        if ((ending & STAGED) != 0) {
            staging().end();
        }
        if ((ending & POOLED) != 0) {
            Objects.requireNonNull(pooled).release();
            pooled = null;
        }
        if ((ending & PINNED) != 0) {
            Pins.unpin(Objects.requireNonNull(pinned));
            pinned = null;
        }
        if ((ending & BLOCK) != 0) {
            call.blocks.give(blockSize, block);
        }
        if ((ending & HELD) != 0) {
            Objects.requireNonNull(lifetime).release();
        }
        lifetime = null;
        if ((ending & HOLDS_TYPE) != 0) {
            Objects.requireNonNull(heldType).release();
            heldType = null;
        }
    }

    private boolean has(int anyFlag) {
        return (flags & anyFlag) != 0;
    }

    private Staging staging() {
        return Objects.requireNonNull(staging);
    }
}
