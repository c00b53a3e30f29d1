package io.gatun.mpi;

import io.gatun.loader.MemoryKind;
import io.gatun.loader.internal.memory.Lifetime;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.Buffer;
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

/**
 * Memory, an element type and a count, in one value: what every operation sends or receives. A {@code Buf} is an
 * immutable view that copies nothing. Any thread may use it, and reusing one makes a blocking call allocate nothing.
 *
 * <table>
 * <caption>Who owns the memory</caption>
 * <tr><th>memory<th>blocking call<th>nonblocking or persistent call, window
 * <tr><td>from {@link Mpi#arena()}<td>no copy<td>no copy; freed only once the operations end
 * <tr><td>global or automatic arena, {@link ByteBuffer#allocateDirect}<td>no copy<td>no copy; kept reachable
 * <tr><td>any other native memory<td>no copy<td>refused
 * <tr><td>{@link #borrow}, {@link #device}<td>no copy<td>no copy; the caller keeps it alive
 * <tr><td>Java array, heap buffer or segment<td>staged or pinned<td>staged or pinned; a window refuses it
 * </table>
 *
 * <p>As in C, leave the memory alone between the start of an operation and its completion.
 */
public final class Buf {
    /** An empty buffer: for an argument that means nothing on this rank, or for a message with no data. */
    public static final Buf NONE = new Buf(MemorySegment.NULL, Datatype.BYTE, 0, Lifetime.BORROWED);

    /** {@code MPI_IN_PLACE}: in a collective, this rank's own data is already in the other buffer. */
    public static final Buf IN_PLACE = new Buf(MemorySegment.NULL, Datatype.BYTE, 0, Lifetime.BORROWED);

    final Datatype type;
    final long count;
    final @Nullable Store store;
    final @Nullable MemoryKind device;
    /** Where this view starts in its {@link #store} or its {@link #elements}, in bytes. */
    final long offset;
    /** The bytes that a datatype may cover. */
    final long capacity;

    /** Whether it is a segment of host memory, with a positive count that fits an int: what {@link QuickPath} takes. */
    final boolean plain;

    /**
     * The array, if this is a run of one in the array's own type. Such a view needs no segment on the quick paths, so
     * that the compiler can do without the object too, when it is made for one call.
     */
    final @Nullable Object elements;

    /** What keeps native memory alive past a call. Null if nothing can, or the memory is not native. */
    final @Nullable Lifetime lifetime;

    private final boolean foreignOrder;

    // Caches. A race only repeats the work.
    /** Null only with {@link #elements}, until {@link #memory()} is asked. */
    @Nullable
    MemorySegment memory;

    private @Nullable Object array;
    private @Nullable MemorySegment pinnedView;
    /** A buffer known to interleave with this one without overlapping it. */
    @Nullable
    Buf interleaved;

    // For the views that Lenient makes, each of which serves one call.
    boolean lenient;
    /** Whether it overlaps the receive buffer, and so is sent from a copy. */
    boolean sentFromCopy;
    /** Whether it is staged with its old values, even to be written. */
    boolean keepsValues;

    private Buf(
            MemorySegment memory,
            @Nullable Store store,
            long offset,
            @Nullable MemoryKind device,
            long capacity,
            Datatype type,
            long count,
            boolean foreignOrder,
            @Nullable Lifetime lifetime) {
        this.memory = memory;
        this.store = store;
        this.offset = offset;
        this.elements = null;
        this.device = device;
        this.capacity = capacity;
        this.type = type;
        this.count = count;
        this.plain = store == null && device == null && count > 0 && count <= Integer.MAX_VALUE;
        this.foreignOrder = foreignOrder;
        this.lifetime = lifetime;
    }

    /** Not through the other: HotSpot inlines no method whose signature names a class that is not loaded yet. */
    private Buf(MemorySegment memory, Datatype type, long count, @Nullable Lifetime lifetime) {
        this.memory = memory;
        this.elements = null;
        this.store = null;
        this.offset = 0;
        this.device = null;
        this.capacity = memory.byteSize();
        this.type = type;
        this.count = count;
        this.plain = count > 0 && count <= Integer.MAX_VALUE;
        this.foreignOrder = false;
        this.lifetime = lifetime;
    }

    private Buf(Object elements, Datatype type, long first, long count) {
        this.elements = elements;
        this.array = elements;
        this.store = null;
        this.offset = first * type.size();
        this.device = null;
        this.capacity = count * type.size();
        this.type = type;
        this.count = count;
        this.plain = count > 0;
        this.foreignOrder = false;
        this.lifetime = null;
    }

    private static Buf part(Object array, int arrayLength, Datatype type, int offset, int length) {
        if (offset < 0 || length < 0 || length > arrayLength - offset) {
            throw outOfRange(offset, length, arrayLength);
        }
        return new Buf(array, type, offset, length);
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

    static Buf lenient(MemorySegment memory, Datatype type, long count) {
        type.requireWithin("the call", count, memory.byteSize());
        Buf view = new Buf(memory, type, count, keptOrBorrowed(memory, lifetimeOf(memory)));
        view.lenient = true;
        return view;
    }

    Buf lenientAs(Datatype type, long count) {
        type.requireWithin("the call", count, capacity);
        Buf view = new Buf(
                memory(), store, offset, device, capacity, type, count, false, keptOrBorrowed(memory(), lifetime));
        view.lenient = true;
        return view;
    }

    /** Returns a view of a whole array. */
    public static Buf of(byte[] array) {
        return new Buf(array, Datatype.BYTE, 0, array.length);
    }

    /** Returns a view of part of an array. */
    public static Buf of(byte[] array, int offset, int length) {
        return part(array, array.length, Datatype.BYTE, offset, length);
    }

    /** Returns a view of a whole array. */
    public static Buf of(short[] array) {
        return new Buf(array, Datatype.SHORT, 0, array.length);
    }

    /** Returns a view of part of an array. */
    public static Buf of(short[] array, int offset, int length) {
        return part(array, array.length, Datatype.SHORT, offset, length);
    }

    /** Returns a view of a whole array. */
    public static Buf of(char[] array) {
        return new Buf(array, Datatype.CHAR, 0, array.length);
    }

    /** Returns a view of part of an array. */
    public static Buf of(char[] array, int offset, int length) {
        return part(array, array.length, Datatype.CHAR, offset, length);
    }

    /** Returns a view of a whole array. */
    public static Buf of(int[] array) {
        return new Buf(array, Datatype.INT, 0, array.length);
    }

    /** Returns a view of part of an array. */
    public static Buf of(int[] array, int offset, int length) {
        return part(array, array.length, Datatype.INT, offset, length);
    }

    /** Returns a view of a whole array. */
    public static Buf of(long[] array) {
        return new Buf(array, Datatype.LONG, 0, array.length);
    }

    /** Returns a view of part of an array. */
    public static Buf of(long[] array, int offset, int length) {
        return part(array, array.length, Datatype.LONG, offset, length);
    }

    /** Returns a view of a whole array. */
    public static Buf of(float[] array) {
        return new Buf(array, Datatype.FLOAT, 0, array.length);
    }

    /** Returns a view of part of an array. */
    public static Buf of(float[] array, int offset, int length) {
        return part(array, array.length, Datatype.FLOAT, offset, length);
    }

    /** Returns a view of a whole array. */
    public static Buf of(double[] array) {
        return new Buf(array, Datatype.DOUBLE, 0, array.length);
    }

    /** Returns a view of part of an array. */
    public static Buf of(double[] array, int offset, int length) {
        return part(array, array.length, Datatype.DOUBLE, offset, length);
    }

    /** Returns a view of a whole array. */
    public static Buf of(boolean[] array) {
        return ofRows(array);
    }

    /** Returns a view of part of an array. */
    public static Buf of(boolean[] array, int offset, int length) {
        return of(array).slice(offset, length);
    }

    /**
     * Returns a view of a rectangular nested array of any primitive type, such as a {@code double[][]} or an
     * {@code int[][][]}, in row order. A ragged or null row is refused by its index. It is always staged.
     */
    public static Buf of(Object[] rows) {
        return ofRows(rows);
    }

    /**
     * Returns a view of an array of records as C structs: see {@link RecordType}. It is always staged. Receiving puts
     * new records in the array, so a receive buffer may start with nulls.
     */
    public static Buf of(Record[] records) {
        return RecordStore.view(records);
    }

    /** Returns a view of part of an array of records. */
    public static Buf of(Record[] records, int offset, int length) {
        return of(records).slice(offset, length);
    }

    private static Buf ofRows(Object array) {
        RowStore rows = new RowStore(array);
        return of(rows, rows.type(), rows.count());
    }

    static Buf of(Store store, Datatype type, long count) {
        return new Buf(MemorySegment.NULL, store, 0, null, count * type.extent(), type, count, false, null);
    }

    /** Returns a view of any array that the public factories take. */
    static Buf ofArray(Object array) {
        return switch (array) {
            case byte[] a -> of(a);
            case short[] a -> of(a);
            case char[] a -> of(a);
            case int[] a -> of(a);
            case long[] a -> of(a);
            case float[] a -> of(a);
            case double[] a -> of(a);
            case Record[] a -> of(a);
            default -> ofRows(array);
        };
    }

    /** Allocates an array for a result. */
    static <A> A newArray(String function, Class<A> arrayType, long length) {
        if (length > Integer.MAX_VALUE - 8) {
            throw new MpiException(
                    function,
                    ErrorClass.VALUE_TOO_LARGE,
                    "cannot fit " + length + " elements in a Java array: pass a buffer from mpi.arena()");
        }
        return arrayType.cast(Array.newInstance(arrayType.componentType(), (int) length));
    }

    /**
     * Returns a view of a buffer, from its position to its limit as they are now. Neither ever moves. A buffer of
     * anything but bytes must be in {@linkplain ByteOrder#nativeOrder() native order}.
     */
    public static Buf of(Buffer buffer) {
        return switch (buffer) {
            case ByteBuffer b -> of(b, Datatype.BYTE, b.order());
            case ShortBuffer b -> of(b, Datatype.SHORT, b.order());
            case CharBuffer b -> of(b, Datatype.CHAR, b.order());
            case IntBuffer b -> of(b, Datatype.INT, b.order());
            case LongBuffer b -> of(b, Datatype.LONG, b.order());
            case FloatBuffer b -> of(b, Datatype.FLOAT, b.order());
            case DoubleBuffer b -> of(b, Datatype.DOUBLE, b.order());
        };
    }

    private static Buf of(Buffer buffer, Datatype type, ByteOrder order) {
        MemorySegment memory = MemorySegment.ofBuffer(buffer);
        boolean foreign = !order.equals(ByteOrder.nativeOrder());
        if (foreign && type.size() > 1) {
            throw wrongOrder("Buf.of");
        }
        return new Buf(memory, null, 0, null, memory.byteSize(), type, buffer.remaining(), foreign, lifetimeOf(memory));
    }

    private static MpiException wrongOrder(String function) {
        return new MpiException(
                function,
                ErrorClass.BUFFER,
                "needs numbers in this machine's byte order, " + ByteOrder.nativeOrder()
                        + ", but the buffer has the other: call order(ByteOrder.nativeOrder()) on the ByteBuffer"
                        + " before filling or viewing it");
    }

    /** Returns a view of a segment that holds a whole number of elements. */
    public static Buf of(MemorySegment segment, Datatype type) {
        return new Buf(segment, type, elementsIn("Buf.of", segment, type), lifetimeOf(segment));
    }

    /**
     * As {@link #of(MemorySegment, Datatype)}, for memory that the caller keeps alive until every operation on it has
     * completed. Closing its arena sooner corrupts memory, as {@code free} would in C.
     */
    public static Buf borrow(MemorySegment segment, Datatype type) {
        return new Buf(segment, type, elementsIn("Buf.borrow", segment, type), keptOrBorrowed(segment, null));
    }

    private static long elementsIn(String function, MemorySegment segment, Datatype type) {
        long bytes = segment.byteSize();
        long size = type.size();
        // The usual types need no division, and cannot reach past their extent.
        return type.isContiguous() && Long.bitCount(size) == 1 && (bytes & (size - 1)) == 0
                ? bytes >> Long.numberOfTrailingZeros(size)
                : anyElementsIn(function, bytes, type);
    }

    private static long anyElementsIn(String function, long bytes, Datatype type) {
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

    /**
     * Returns a view of GPU memory, which the caller allocated and keeps alive. Java never reads it. A call throws if
     * the library cannot take this kind of memory: {@link Mpi#supports(MemoryKind)} asks first.
     */
    public static Buf device(MemoryKind kind, long address, Datatype type, long count) {
        if (kind == MemoryKind.HOST || (address == 0 && count != 0)) {
            throw new MpiException(
                    "Buf.device",
                    ErrorClass.BUFFER,
                    address == 0 ? "was given a null address" : "is for GPU memory: use Buf.of for the host's");
        }
        type.requireWithin("Buf.device", count, Long.MAX_VALUE);
        return new Buf(
                MemorySegment.ofAddress(address),
                null,
                0,
                kind,
                type.span(count),
                type,
                count,
                false,
                Lifetime.BORROWED);
    }

    /**
     * Returns a view of the same memory as {@code count} elements of another type, such as a column or the face of a
     * block. Displacement 0 is this buffer's first byte, and every byte of the new view must lie inside it.
     */
    public Buf as(Datatype type, long count) {
        type.requireWithin("Buf.as", count, capacity);
        Basic from = this.type.map.basic();
        Basic to = type.map.basic();
        boolean reinterprets = from != null
                && to != null
                && from.carrier() != Basic.BYTE
                && type.size() > 0
                && to.carrier() != Basic.BYTE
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
        return new Buf(memory(), store, offset, device, capacity, type, count, foreignOrder, lifetime);
    }

    /** Returns a view of {@code length} of this buffer's elements, from element {@code offset} on. */
    public Buf slice(long offset, long length) {
        if (offset < 0 || length < 0 || length > count - offset || (offset > 0 && type.extent() < 0)) {
            throw outOfRange(offset, length, count);
        }
        if (elements != null) {
            return new Buf(elements, type, this.offset / type.size() + offset, length);
        }
        long start = Math.min(offset * type.extent(), capacity);
        long bytes = Math.min(capacity - start, Math.max(type.span(length), length * type.extent()));
        MemorySegment memory = memory();
        MemorySegment part = device != null
                ? MemorySegment.ofAddress(memory.address() + start)
                : store != null ? memory : memory.asSlice(start, bytes);
        return new Buf(part, store, this.offset + start, device, bytes, type, length, foreignOrder, lifetime);
    }

    /** Returns the type of the elements. */
    public Datatype datatype() {
        return type;
    }

    /** Returns the number of elements. */
    public long count() {
        return count;
    }

    /** Returns the bytes that a message of this buffer carries: its elements without their gaps. */
    public long payloadBytes() {
        return count * type.size();
    }

    @Override
    public String toString() {
        return isInPlace() ? "Buf.IN_PLACE" : "Buf[" + count + " " + type + "]";
    }

    @SuppressWarnings("ReferenceEquality") // The marker is known by identity.
    boolean isInPlace() {
        return this == IN_PLACE;
    }

    /** Returns the memory, from the first element on. It is empty for a {@link #store} or a {@link #device}. */
    MemorySegment memory() {
        MemorySegment known = memory;
        if (known == null) {
            known = PrimitiveArrays.segment(Objects.requireNonNull(elements)).asSlice(offset, capacity);
            memory = known;
        }
        return known;
    }

    /** Returns where it starts in its store, its array or the address space, in bytes. */
    long start() {
        return store != null || elements != null ? offset : memory().address();
    }

    boolean isReadOnly() {
        return elements == null && memory().isReadOnly();
    }

    /** Returns whether native code can be given {@link #memory} as it is. */
    boolean isNative() {
        return store == null && elements == null && memory().isNative();
    }

    boolean hasWholeElements() {
        return store != null && store.hasWholeElements();
    }

    void requireUsable(Call call, boolean written) {
        if (isInPlace()) {
            throw call.refuse(ErrorClass.BUFFER, "does not take Buf.IN_PLACE for this argument on this rank");
        }
        if (written && isReadOnly()) {
            throw call.refuse(ErrorClass.BUFFER, "would write to a read-only buffer");
        }
        if (device != null) {
            Devices.require(call, device);
        }
    }

    /** Returns the array that {@link #memory} views, or null if there is none, or a read-only view hides it. */
    @Nullable
    Object array() {
        Object known = array;
        if (known == null && !memory().isNative()) {
            known = memory().heapBase().orElse(null);
            array = known;
        }
        return known;
    }

    /** Returns this buffer's address while its {@link #array} is pinned at {@code base}. */
    MemorySegment pinnedView(long base) {
        MemorySegment view = pinnedView;
        if (view == null || view.address() != base + start()) {
            view = MemorySegment.ofAddress(base + start());
            pinnedView = view;
        }
        return view;
    }

    Lifetime requireLifetime(Call call) {
        Lifetime known = lifetime;
        if (known == null) {
            throw call.refuse(
                    ErrorClass.BUFFER,
                    memory().scope().isAlive()
                            ? "outlives the call, and this memory's arena could be closed meanwhile: allocate it from"
                                    + " mpi.arena(), or keep it alive yourself and say so with Buf.borrow"
                            : "was given memory whose arena is already closed");
        }
        return known;
    }

    /** Copies one stretch of bytes to staging if {@code in}, and from staging otherwise. */
    void copy(long offset, MemorySegment staging, long position, long bytes, boolean in) {
        if (store != null) {
            store.copy(this.offset + offset, staging, position, bytes, in);
        } else if (in) {
            MemorySegment.copy(memory(), offset, staging, position, bytes);
        } else {
            MemorySegment.copy(staging, position, memory(), offset, bytes);
        }
    }
}
