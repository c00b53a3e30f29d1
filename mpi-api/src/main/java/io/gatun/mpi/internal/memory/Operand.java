package io.gatun.mpi.internal.memory;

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
 * A {@link Buffer} as native code sees it during one operation. Every rule on who owns memory is applied here: native
 * memory is passed and held, anything else is pinned or staged, and the library sees dense data.
 */
public final class Operand extends Loan {
    /** What MPI does with the memory. It is no enum, as the compiler takes only a record's field for a constant. */
    public record Access(int flags) {
        public static final Access READ = new Access(LOADS);
        public static final Access WRITE = new Access(STORES);
        public static final Access UPDATE = new Access(LOADS | STORES);
        /** Writes as much as the status says. */
        public static final Access RECEIVE = new Access(STORES | BY_STATUS);
        /** Reads all, and then writes as much as the status says. */
        public static final Access REPLACE = new Access(LOADS | STORES | BY_STATUS);

        public boolean writes() {
            return (flags & STORES) != 0;
        }
    }

    /** The staged copy is filled before the operation. */
    private static final int LOADS = 1 << 6;

    // Asked for before binding.
    private static final int KEEPS_LAYOUT = 1 << 7;
    private static final int MAY_KEEP_GAPS = 1 << 8;
    private static final int COPIED = 1 << 9;
    private static final int IN_PARTS = 1 << 10;
    private static final int UNGUARDED = 1 << 11;
    private static final int LOADS_OWN_BLOCK = 1 << 12;

    // What it holds besides a loan.
    private static final int STAGED = 1 << 13;
    private static final int STORES_STAGED = 1 << 14;
    private static final int POOLED = 1 << 15;
    private static final int PINNED = 1 << 16;
    private static final int GUARDED = 1 << 17;
    private static final int HOLDS_TYPE = 1 << 18;
    private static final int NOT_PINNED = 1 << 19;
    private static final int STORES_ANY = STORES | STORES_STAGED;
    private static final int MORE_THAN_A_LOAN = STAGED | POOLED | PINNED | GUARDED | HOLDS_TYPE;

    /** The payload from which a pin costs less than packing piece by piece. */
    private static final long PINNED_WITH_GAPS = 1024;

    static final int NO_NOOK = -1;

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

    /** Which of the call's nooks is its own. */
    private final int nook;

    /** If it is sent by {@link SplitSends}, the size of the number that is set apart, and otherwise 0. */
    private int splitUnit;

    private int loadedBytes;
    private int ownBlock;
    private long blockElements;

    // Each counts only with its flag.
    private long unpinnedBytes;
    private @Nullable Staging staging;
    private StagingPool.@Nullable Block pooled;
    private @Nullable Type heldType;

    Operand(int nook) {
        this.nook = nook;
    }

    /** Before binding: stages with the datatype's own layout, gaps and all, as a reduction needs. */
    public Operand keepingLayout() {
        flags |= KEEPS_LAYOUT;
        return this;
    }

    /** Before binding a message between two ranks: the library may walk the gaps of memory that it can reach. */
    public Operand inMessage() {
        flags |= MAY_KEEP_GAPS;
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
        count = each;
        if (!lend(call, buf, access.flags, each * copies)) {
            bindAny(call, buf, access, each, copies);
        }
        return this;
    }

    private void bindAny(Frame call, Buffer buf, Access access, long each, int copies) {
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
        if (gaps
                || has(COPIED)
                || blocks.total() > Integer.MAX_VALUE
                || !lend(call, whole, access.flags, blocks.reach())) {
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
        } else {
            resultBytes = (int) (elements * stride);
        }
        return this;
    }

    /** Binds a buffer that needs only a {@link Loan}, as nearly all do, and returns whether this is one. */
    private boolean lend(Frame call, Buffer buf, int access, long elements) {
        long handle = buf.type.plainHandle;
        long size = buf.type.size();
        long bytes = elements * size;
        int kind = buf.kind;
        if (handle == 0 || (flags & IN_PARTS) != 0) {
            return false;
        }
        if (kind == Buffer.ARRAY && bytes < Pins.WORTHWHILE_BYTES) {
            lendBlock(call, buf, access, (int) bytes);
        } else if ((flags & COPIED) != 0 || ((access & STORES) != 0 && buf.readOnly)) {
            return false;
        } else if (kind == Buffer.KEPT) {
            address = buf.start;
            hold(call, buf);
        } else if (kind == Buffer.CONFINED && call.isBlocking() && buf.cannotCloseDuringCall()) {
            address = buf.start;
        } else {
            return false;
        }
        type = handle;
        units = 1;
        stride = size;
        call.carries(bytes);
        return true;
    }

    private boolean fitsNook(Frame call, long bytes) {
        return bytes <= call.nookBytes && call.isBlocking() && nook != NO_NOOK;
    }

    /** Returns the address of memory for {@link #counts} and {@link #displacements}. */
    long reserveCounts(Frame call, long bytes) {
        return fitsNook(call, bytes) ? call.nooks + (nook + 2L) * call.nookBytes : call.reserve(bytes);
    }

    @SuppressWarnings("NullAway") // A small array has a base.
    private void lendBlock(Frame call, Buffer buf, int access, int bytes) {
        Object array = buf.base;
        if (fitsNook(call, bytes)) {
            address = call.nooks + (long) nook * call.nookBytes;
            block = address;
        } else {
            takeBlock(call, bytes);
        }
        flags |= buf.keepsValues ? access | LOADS : access;
        call.stagedBytes += bytes;
        boolean persistent = call.isPersistent();
        if ((access & STORES) != 0 || persistent) {
            own(array, buf.large);
            start = buf.start;
            resultBytes = bytes;
            loadedBytes = bytes;
        }
        if ((flags & LOADS) != 0 && !persistent) {
            PrimitiveArrays.copy(array, buf.start, address, bytes, true);
        }
    }

    @SuppressWarnings("ReferenceEquality") // BORROWED is one object.
    private void hold(Frame call, Buffer buf) {
        Lifetime lifetime = buf.requireLifetime(call);
        if (lifetime == Lifetime.BORROWED) {
            buf.requireAlive();
        } else {
            own(lifetime, buf.large);
            if (call.isBlocking() && lifetime.retains()) {
                flags |= REACHED;
            } else {
                lifetime.hold();
                flags |= HELD;
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // Only to skip the store.
    private void own(@Nullable Object memory, boolean large) {
        if (owner != memory) {
            owner = memory;
        }
        if (large) {
            flags |= FORGETS;
        }
    }

    private void place(Frame call, Buffer buf, int access, long elements, @Nullable BlockList blocks) {
        Type element = buf.type;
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
                && !TypeLoops.of(buf.type).beatsLibrary(buf.content(has(HELD | REACHED)), elements);
    }

    /** Returns false if only a copy of this native memory is safe. */
    private boolean keepAlive(Frame call, Buffer buf) {
        if (buf.lifetime != null || !call.isBlocking()) {
            hold(call, buf);
        } else if (has(UNGUARDED)) {
            return buf.kind == Buffer.CONFINED && buf.cannotCloseDuringCall();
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
        own(array, true);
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
        staging.begin(buf, blocks, elements, has(KEEPS_LAYOUT), address, has(HELD | REACHED));
        flags |= STAGED | (access & (LOADS | BY_STATUS)) | ((access & STORES) == 0 ? 0 : STORES_STAGED);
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
        if (bytes <= SmallBlocks.MOST_BYTES) {
            takeBlock(call, (int) bytes);
        } else {
            pooled = StagingPool.acquire(bytes);
            address = pooled.segment().address();
            flags |= POOLED;
        }
    }

    private void takeBlock(Frame call, int bytes) {
        int size = SmallBlocks.sizeFor(bytes);
        address = call.blocks.take(size);
        block = address;
        flags |= BLOCK | size << SIZE_SHIFT;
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
        if (!has(STAGED)) {
            PrimitiveArrays.copy(Objects.requireNonNull(owner), start, address, loadedBytes, true);
        } else if (has(LOADS_OWN_BLOCK)) {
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
        if ((flags & STORES_ANY) != 0) {
            storeResult(call);
        }
    }

    private void storeResult(Frame call) {
        long received = (flags & BY_STATUS) == 0 ? Long.MAX_VALUE : call.receivedBytes();
        if ((flags & STORES) != 0) {
            copyBack(received);
        } else {
            staging().store(received);
        }
    }

    /** Copies some elements in or out, for an operation that was bound {@link #inParts}. */
    public void copyElements(long first, long elements, boolean in) {
        if (has(STAGED)) {
            staging().copyElements(first, elements, in);
        }
    }

    /** Returns whether it holds nothing but its loan. */
    boolean isPlain() {
        return (flags & MORE_THAN_A_LOAN) == 0;
    }

    /** Returns whether native code writes straight to a Java array. */
    public boolean isPinned() {
        return has(PINNED);
    }

    void release(Frame call) {
        if ((flags & MORE_THAN_A_LOAN) != 0) {
            releaseMore();
        }
        end(call.blocks);
    }

    private void releaseMore() {
        int ending = flags;
        flags &= ~MORE_THAN_A_LOAN;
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
            Pins.unpin(Objects.requireNonNull(owner));
        }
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
