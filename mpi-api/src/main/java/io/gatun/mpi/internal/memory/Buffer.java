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
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Memory, an element type and a count. It is classified when it is made, so that a call has little to decide. */
public final class Buffer {
    public static final Buffer NONE = view(MemorySegment.NULL, Type.BYTE, 0, Lifetime.BORROWED, false);
    public static final Buffer IN_PLACE = view(MemorySegment.NULL, Type.BYTE, 0, Lifetime.BORROWED, false);

    static {
        IN_PLACE.kind = Buffer.OTHER;
    }

    // The kinds of memory, of which a loan takes all but the last.
    /** A Java array, in whole elements of its own. */
    static final byte ARRAY = 0;
    /** Native memory whose {@link #lifetime} counts holds. */
    static final byte KEPT = 1;
    /** Native memory that the collector frees. */
    static final byte REACHABLE = 2;
    /** Native memory that nobody frees, or that the caller keeps alive. */
    static final byte BORROWED = 3;
    /** Native memory of a confined arena. */
    static final byte CONFINED = 4;

    static final byte OTHER = 5;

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
    /** Whether a reference to its array may keep much memory from the collector. */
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

    private Buffer(Object array, boolean large, Type type, long start, long capacity, long count) {
        this.base = array;
        this.type = type;
        this.start = start;
        this.capacity = capacity;
        this.count = count;
        lifetime = null;
        readOnly = false;
        this.large = large;
        foreignOrder = false;
        kind = ARRAY;
    }

    /** It only stores: the JIT then neither zeroes the object first nor gives its references the collector's barriers. */
    private Buffer(
            MemorySegment memory,
            @Nullable Object array,
            long start,
            long capacity,
            boolean readOnly,
            Type type,
            long count,
            @Nullable Lifetime lifetime,
            boolean foreignOrder,
            byte kind) {
        this.memory = memory;
        this.base = array;
        this.start = start;
        this.capacity = capacity;
        this.readOnly = readOnly;
        this.type = type;
        this.count = count;
        this.lifetime = lifetime;
        this.foreignOrder = foreignOrder;
        this.kind = kind;
        large = array != null;
    }

    private static Buffer view(
            MemorySegment memory, Type type, long count, @Nullable Lifetime lifetime, boolean foreignOrder) {
        long start = memory.address();
        long capacity = memory.byteSize();
        boolean readOnly = memory.isReadOnly();
        Object array =
                lifetime != null || memory.isNative() ? null : memory.heapBase().orElse(null);
        byte kind =
                count > Integer.MAX_VALUE ? OTHER : lifetime != null ? kindOf(lifetime) : kindOf(memory, array, type);
        return new Buffer(memory, array, start, capacity, readOnly, type, count, lifetime, foreignOrder, kind);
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

    @SuppressWarnings("ReferenceEquality") // BORROWED is one object.
    private static byte kindOf(Lifetime lifetime) {
        return lifetime == Lifetime.BORROWED ? BORROWED : lifetime.retains() ? REACHABLE : KEPT;
    }

    private static byte kindOf(MemorySegment memory, @Nullable Object array, Type type) {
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
        long size = type.size;
        return new Buffer(array, arrayLength > SHORT_ARRAY, type, offset * size, length * size, length);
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
        Buffer made = view(memory, type, count, keptOrBorrowed(memory, lifetimeOf(memory)), false);
        made.lenient = true;
        return made;
    }

    public Buffer lenientAs(Type type, long count) {
        type.requireWithin("the call", count, capacity);
        Buffer made = lifetime == null && isNative()
                ? view(memory(), type, count, Lifetime.BORROWED, false)
                : part(0, capacity, type, count);
        made.lenient = true;
        return made;
    }

    public static Buffer ofRows(Object array) {
        RowStore rows = new RowStore(array);
        return of(rows, rows.type(), rows.count());
    }

    public static Buffer of(Store store, Type type, long count) {
        return new Buffer(store, 0, count * type.extent(), type, count, null);
    }

    @SuppressWarnings("IfChainToSwitch") // A switch on a type generates a class when first run.
    public static Buffer of(java.nio.Buffer buffer) {
        if (buffer instanceof ByteBuffer b) {
            return of(b, Type.BYTE, b.order());
        } else if (buffer instanceof DoubleBuffer b) {
            return of(buffer, Type.DOUBLE, b.order());
        } else if (buffer instanceof IntBuffer b) {
            return of(buffer, Type.INT, b.order());
        } else if (buffer instanceof LongBuffer b) {
            return of(buffer, Type.LONG, b.order());
        } else if (buffer instanceof FloatBuffer b) {
            return of(buffer, Type.FLOAT, b.order());
        } else if (buffer instanceof ShortBuffer b) {
            return of(buffer, Type.SHORT, b.order());
        }
        return of(buffer, Type.CHAR, ((CharBuffer) buffer).order());
    }

    private static Buffer of(java.nio.Buffer buffer, Type type, ByteOrder order) {
        MemorySegment memory = MemorySegment.ofBuffer(buffer);
        boolean foreign = !order.equals(ByteOrder.nativeOrder());
        if (foreign && type.size() > 1) {
            throw wrongOrder("Buf.of");
        }
        return view(memory, type, buffer.remaining(), lifetimeOf(memory), foreign);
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
        return view(segment, type, elementsIn("Buf.of", segment, type), lifetimeOf(segment), false);
    }

    public static Buffer borrow(MemorySegment segment, Type type) {
        return view(segment, type, elementsIn("Buf.borrow", segment, type), keptOrBorrowed(segment, null), false);
    }

    private static long elementsIn(String function, MemorySegment segment, Type type) {
        long bytes = segment.byteSize();
        int shift = type.shift;
        // The usual types need no division, and cannot reach past their extent.
        return shift >= 0 && bytes >> shift << shift == bytes ? bytes >> shift : anyElementsIn(function, bytes, type);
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
            return new Buffer(base, large, type, start + from, bytes, count);
        }
        return view(memory().asSlice(from, bytes), type, count, lifetime, foreignOrder);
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

    /** Returns whether it is confined to this thread, which could close it during a blocking call only from a callback. */
    boolean cannotCloseDuring(Frame call) {
        return kind == CONFINED
                && call.isBlocking()
                && memory().isAccessibleBy(Thread.currentThread())
                && memory().scope().isAlive()
                && !Abi.hasCallbacks();
    }

    /** Keeps native memory alive for a caller that refers to its lifetime, and returns whether to release that. */
    boolean hold(Frame call) {
        Lifetime kept = requireLifetime(call);
        if (isBorrowed()) {
            if (!memory().scope().isAlive()) {
                throw new IllegalStateException("the memory's arena is already closed");
            }
            return false;
        }
        if (call.isBlocking() && kept.retains()) {
            return false;
        }
        kept.hold();
        return true;
    }

    @SuppressWarnings("ReferenceEquality") // BORROWED is one object.
    boolean isBorrowed() {
        return lifetime == Lifetime.BORROWED;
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

    /** Returns whether it is an array or the host's native memory, with at most an int of elements. */
    public boolean isUsual() {
        return kind != OTHER;
    }

    /** Returns whether it is an array or kept memory, either of which has at most an int of elements. */
    public boolean canOutliveCall() {
        return kind < CONFINED;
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
    Object content(boolean held) {
        if (base != null) {
            return base;
        }
        boolean stays = kind == CONFINED ? memory().isAccessibleBy(Thread.currentThread()) : isBorrowed();
        return held || (stays && memory().scope().isAlive()) ? Memory.ALL : memory();
    }

    /** Returns where it starts in its {@link #content}. */
    @SuppressWarnings("ReferenceEquality") // Its own segment is known by identity.
    long offsetIn(Object content) {
        return content == base || content == Memory.ALL ? start : 0;
    }
}
