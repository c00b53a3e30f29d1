package io.gatun.mpi.internal.memory;

import io.gatun.loader.MemoryKind;
import io.gatun.loader.internal.memory.Lifetime;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.internal.frame.Frame;
import io.gatun.mpi.internal.frame.Memory;
import io.gatun.mpi.internal.type.BasicType;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Abi;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Memory, an element type and a count. It is classified when it is made, so that a call has little to decide. */
public final class Buffer {
    public static final Buffer NONE = new Buffer(MemorySegment.NULL, Type.BYTE, 0, Lifetime.BORROWED, false);
    public static final Buffer IN_PLACE = new Buffer(MemorySegment.NULL, Type.BYTE, 0, Lifetime.BORROWED, false);

    static {
        IN_PLACE.kind = Buffer.OTHER;
    }

    // The kinds of memory, of which a call treats the first three with a few instructions.
    /** A Java array, in whole elements of its own. */
    static final byte ARRAY = 0;
    /** Native memory with a {@link #lifetime}. */
    static final byte KEPT = 1;
    /** Native memory of a confined arena. */
    static final byte CONFINED = 2;

    static final byte OTHER = 3;

    /** An array up to this length may stay reachable after its call. */
    private static final int SHORT_ARRAY = 8192;

    public final Type type;
    public final long count;

    /** What holds the data: a primitive array, a {@link Store}, a device's {@link MemoryKind}, or else null. */
    final @Nullable Object base;
    /** Where it starts in its array, its store or the address space, in bytes. */
    final long start;
    /** The bytes that a datatype may cover. */
    public final long capacity;

    /** What keeps native memory alive past a call. Null if nothing can, or the memory is not native. */
    final @Nullable Lifetime lifetime;

    final boolean readOnly;
    /** Whether a reference to its array or its lifetime may keep much memory from the collector. */
    final boolean large;

    private final boolean foreignOrder;

    byte kind;

    // Caches. A race only repeats the work.
    /** Null only for an array, until {@link #memory()} is asked. */
    private @Nullable MemorySegment memory;
    /** A buffer known to interleave with this one without overlapping it. */
    @Nullable
    public Buffer interleaved;

    // For the views that Lenient makes.
    public boolean lenient;
    /** Whether it overlaps the receive buffer, and so is sent from a copy. */
    public boolean sentFromCopy;
    /** Whether it is staged with its old values, even to be written. */
    public boolean keepsValues;

    private Buffer(Object array, int length, Type type, long start, long capacity, long count) {
        this.base = array;
        this.type = type;
        this.start = start;
        this.capacity = capacity;
        this.count = count;
        lifetime = null;
        readOnly = false;
        large = length > SHORT_ARRAY;
        foreignOrder = false;
        kind = ARRAY;
    }

    private Buffer(MemorySegment memory, Type type, long count, @Nullable Lifetime lifetime, boolean foreignOrder) {
        this.memory = memory;
        this.type = type;
        this.count = count;
        this.lifetime = lifetime;
        this.foreignOrder = foreignOrder;
        start = memory.address();
        capacity = memory.byteSize();
        readOnly = memory.isReadOnly();
        large = lifetime == null || lifetime.retains();
        base = lifetime != null || memory.isNative() ? null : memory.heapBase().orElse(null);
        kind = lifetime != null && count <= Integer.MAX_VALUE ? KEPT : kindOf(memory, base, type, count);
    }

    /** A view of a store or a device, which no segment can reach. */
    private Buffer(Object base, long start, long capacity, Type type, long count, @Nullable Lifetime lifetime) {
        this.base = base;
        this.start = start;
        this.capacity = capacity;
        this.type = type;
        this.count = count;
        this.lifetime = lifetime;
        memory = MemorySegment.NULL;
        readOnly = false;
        large = true;
        foreignOrder = false;
        kind = OTHER;
    }

    private static byte kindOf(MemorySegment memory, @Nullable Object array, Type type, long count) {
        if (count > Integer.MAX_VALUE) {
            return OTHER;
        }
        if (memory.isNative()) {
            return memory.isAccessibleBy(Stranger.THREAD) ? OTHER : CONFINED;
        }
        return array != null && PrimitiveArrays.isWhole(array, memory.address() | type.size()) ? ARRAY : OTHER;
    }

    /** A thread that owns no arena. */
    private static final class Stranger {
        static final Thread THREAD = new Thread(null, null, "gatun-stranger", 0, false);
    }

    public static Buffer of(byte[] array) {
        return of(array, array.length, Type.BYTE, 0, array.length);
    }

    public static Buffer of(int[] array) {
        return of(array, array.length, Type.INT, 0, array.length);
    }

    /** Returns a view of part of an array, whose elements are of this type. */
    public static Buffer of(Object array, int arrayLength, Type type, int offset, int length) {
        if (offset < 0 || length < 0 || length > arrayLength - offset) {
            throw outOfRange(offset, length, arrayLength);
        }
        return new Buffer(array, arrayLength, type, offset * type.size(), length * type.size(), length);
    }

    private static MpiException outOfRange(long offset, long length, long count) {
        return new MpiException(
                "Buf",
                ErrorClass.COUNT,
                "cannot take " + length + " elements from offset " + offset + " of a buffer that holds " + count);
    }

    private static @Nullable Lifetime lifetimeOf(MemorySegment memory) {
        return memory.isNative() ? Lifetime.of(memory) : null;
    }

    /** Leaves native memory that nothing keeps alive to the caller. */
    private static @Nullable Lifetime keptOrBorrowed(MemorySegment memory, @Nullable Lifetime lifetime) {
        return lifetime == null && memory.isNative() ? Lifetime.BORROWED : lifetime;
    }

    public static Buffer lenient(MemorySegment memory, Type type, long count) {
        type.requireWithin("the call", count, memory.byteSize());
        Buffer view = new Buffer(memory, type, count, keptOrBorrowed(memory, lifetimeOf(memory)), false);
        view.lenient = true;
        return view;
    }

    public Buffer lenientAs(Type type, long count) {
        type.requireWithin("the call", count, capacity);
        Buffer view = lifetime == null && isNative()
                ? new Buffer(memory(), type, count, Lifetime.BORROWED, false)
                : part(0, capacity, type, count);
        view.lenient = true;
        return view;
    }

    public static Buffer ofRows(Object array) {
        RowStore rows = new RowStore(array);
        return of(rows, rows.type(), rows.count());
    }

    public static Buffer of(Store store, Type type, long count) {
        return new Buffer(store, 0, count * type.extent(), type, count, null);
    }

    public static Buffer of(java.nio.Buffer buffer, Type type, ByteOrder order) {
        MemorySegment memory = MemorySegment.ofBuffer(buffer);
        boolean foreign = !order.equals(ByteOrder.nativeOrder());
        if (foreign && type.size() > 1) {
            throw wrongOrder("Buf.of");
        }
        return new Buffer(memory, type, buffer.remaining(), lifetimeOf(memory), foreign);
    }

    private static MpiException wrongOrder(String function) {
        return new MpiException(
                function,
                ErrorClass.BUFFER,
                "needs numbers in this machine's byte order, " + ByteOrder.nativeOrder()
                        + ", but the buffer has the other: call order(ByteOrder.nativeOrder()) on the ByteBuffer"
                        + " before filling or viewing it");
    }

    public static Buffer of(MemorySegment segment, Type type) {
        return new Buffer(segment, type, elementsIn("Buf.of", segment, type), lifetimeOf(segment), false);
    }

    public static Buffer borrow(MemorySegment segment, Type type) {
        return new Buffer(segment, type, elementsIn("Buf.borrow", segment, type), keptOrBorrowed(segment, null), false);
    }

    private static long elementsIn(String function, MemorySegment segment, Type type) {
        long bytes = segment.byteSize();
        long size = type.size();
        // The usual types need no division, and cannot reach past their extent.
        return type.isContiguous() && Long.bitCount(size) == 1 && (bytes & (size - 1)) == 0
                ? bytes >> Long.numberOfTrailingZeros(size)
                : anyElementsIn(function, bytes, type);
    }

    private static long anyElementsIn(String function, long bytes, Type type) {
        if (type.extent() <= 0 || bytes % type.extent() != 0) {
            throw new MpiException(
                    function,
                    ErrorClass.COUNT,
                    "needs a whole number of elements, but the segment has " + bytes + " bytes and " + type
                            + " has an extent of " + type.extent()
                            + ": slice it, or use Buf.of(segment, Datatype.BYTE).as(type, count)");
        }
        long count = bytes / type.extent();
        type.requireWithin(function, count, bytes);
        return count;
    }

    public static Buffer device(MemoryKind kind, long address, Type type, long count) {
        if (kind == MemoryKind.HOST || (address == 0 && count != 0)) {
            throw new MpiException(
                    "Buf.device",
                    ErrorClass.BUFFER,
                    address == 0 ? "was given a null address" : "is for GPU memory: use Buf.of for the host's");
        }
        type.requireWithin("Buf.device", count, Long.MAX_VALUE);
        return new Buffer(kind, address, type.span(count), type, count, Lifetime.BORROWED);
    }

    public Buffer as(Type type, long count) {
        type.requireWithin("Buf.as", count, capacity);
        BasicType from = this.type.map.basic();
        BasicType to = type.map.basic();
        boolean reinterprets = from != null
                && to != null
                && from.carrier() != BasicType.BYTE
                && type.size() > 0
                && to.carrier() != BasicType.BYTE
                && from.carrier() != to.carrier();
        if (reinterprets || (hasWholeElements() && !type.equals(this.type))) {
            throw new MpiException(
                    "Buf.as",
                    ErrorClass.TYPE,
                    "cannot view a buffer of " + this.type + " as " + type
                            + ": build the datatype from the buffer's own");
        }
        if (foreignOrder && (to == null || to.size > 1)) {
            throw wrongOrder("Buf.as");
        }
        return part(0, capacity, type, count);
    }

    public Buffer slice(long offset, long length) {
        if (offset < 0 || length < 0 || length > count - offset || (offset > 0 && type.extent() < 0)) {
            throw outOfRange(offset, length, count);
        }
        long from = Math.min(offset * type.extent(), capacity);
        return part(from, Math.min(capacity - from, Math.max(type.span(length), length * type.extent())), type, length);
    }

    private Buffer part(long from, long bytes, Type type, long count) {
        if (base instanceof Store || base instanceof MemoryKind) {
            return new Buffer(base, start + from, bytes, type, count, lifetime);
        }
        if (base != null && memory == null && type.equals(this.type)) {
            return new Buffer(base, large ? Integer.MAX_VALUE : 0, type, start + from, bytes, count);
        }
        return new Buffer(memory().asSlice(from, bytes), type, count, lifetime, foreignOrder);
    }

    public long count() {
        return count;
    }

    public long payloadBytes() {
        return count * type.size();
    }

    @Override
    public String toString() {
        return isInPlace() ? "Buf.IN_PLACE" : "Buf[" + count + " " + type + "]";
    }

    @SuppressWarnings("ReferenceEquality") // The marker is known by identity.
    public boolean isInPlace() {
        return this == IN_PLACE;
    }

    /** Returns the memory, from the first element on. It is empty for a {@link #store} or a {@link #device}. */
    public MemorySegment memory() {
        MemorySegment known = memory;
        if (known == null) {
            known = PrimitiveArrays.segment(Objects.requireNonNull(base)).asSlice(start, capacity);
            memory = known;
        }
        return known;
    }

    @Nullable
    public Store store() {
        return base instanceof Store store ? store : null;
    }

    @Nullable
    public MemoryKind device() {
        return base instanceof MemoryKind device ? device : null;
    }

    /** Returns the array that it views, or null if there is none, or a read-only view hides it. */
    @Nullable
    public Object array() {
        return base instanceof Store || base instanceof MemoryKind ? null : base;
    }

    /** Returns whether {@link #start} is an address, of the host or a device. */
    public boolean isNative() {
        return lifetime != null || (base == null && memory().isNative());
    }

    boolean hasWholeElements() {
        return base instanceof Store store && store.hasWholeElements();
    }

    /** Of {@link #CONFINED} memory: only this thread could close it, and only from a callback. */
    boolean cannotCloseDuringCall() {
        MemorySegment segment = memory();
        return segment.isAccessibleBy(Thread.currentThread()) && segment.scope().isAlive() && !Abi.hasCallbacks();
    }

    void requireAlive() {
        if (!memory().scope().isAlive()) {
            throw new IllegalStateException("the memory's arena is already closed");
        }
    }

    /** Makes a call send it from a copy. */
    void sendFromCopy() {
        sentFromCopy = true;
        kind = OTHER;
    }

    public void requireUsable(Frame call, boolean written) {
        if (isInPlace()) {
            throw call.refuse(ErrorClass.BUFFER, "does not take Buf.IN_PLACE for this argument on this rank");
        }
        if (written && readOnly) {
            throw call.refuse(ErrorClass.BUFFER, "would write to a read-only buffer");
        }
        if (base instanceof MemoryKind device) {
            Devices.require(call, device);
        }
    }

    /** Returns whether it is an array or kept memory, either of which has at most an int of elements. */
    public boolean canOutliveCall() {
        return kind <= KEPT;
    }

    public Lifetime requireLifetime(Frame call) {
        if (lifetime == null) {
            throw cannotOutlive(call);
        }
        return lifetime;
    }

    private MpiException cannotOutlive(Frame call) {
        return call.refuse(
                ErrorClass.BUFFER,
                memory().scope().isAlive()
                        ? "outlives the call, and this memory's arena could be closed meanwhile: allocate it from"
                                + " mpi.arena(), or keep it alive yourself and say so with Buf.borrow"
                        : "was given memory whose arena is already closed");
    }

    /**
     * Returns the quickest safe way to its data: its array, its store, {@link Memory#ALL}, or else its segment.
     *
     * @param held whether its lifetime is held, so that native memory is valid even if its arena has been closed
     */
    @SuppressWarnings("ReferenceEquality") // BORROWED is one object.
    Object content(boolean held) {
        if (base != null) {
            return base;
        }
        boolean stays =
                kind == CONFINED ? memory().isAccessibleBy(Thread.currentThread()) : lifetime == Lifetime.BORROWED;
        return held || (stays && memory().scope().isAlive()) ? Memory.ALL : memory();
    }

    /** Returns where it starts in its {@link #content}. */
    @SuppressWarnings("ReferenceEquality") // Its own segment is known by identity.
    long offsetIn(Object content) {
        return content == base || content == Memory.ALL ? start : 0;
    }
}
