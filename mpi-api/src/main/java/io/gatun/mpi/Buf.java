package io.gatun.mpi;

import io.gatun.loader.MemoryKind;
import io.gatun.mpi.internal.datatype.RecordStore;
import io.gatun.mpi.internal.memory.Buffer;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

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
    public static final Buf NONE = new Buf(Buffer.NONE);

    /** {@code MPI_IN_PLACE}: in a collective, this rank's own data is already in the other buffer. */
    public static final Buf IN_PLACE = new Buf(Buffer.IN_PLACE);

    final Buffer core;

    Buf(Buffer core) {
        this.core = core;
    }

    static Buffer[] cores(Buf[] bufs) {
        Buffer[] cores = new Buffer[bufs.length];
        Arrays.setAll(cores, i -> bufs[i].core);
        return cores;
    }

    /** Returns a view of a whole array. */
    public static Buf of(byte[] array) {
        return new Buf(Buffer.of(array, array.length, Datatype.BYTE.core, 0, array.length));
    }

    /** Returns a view of part of an array. */
    public static Buf of(byte[] array, int offset, int length) {
        return new Buf(Buffer.of(array, array.length, Datatype.BYTE.core, offset, length));
    }

    /** Returns a view of a whole array. */
    public static Buf of(short[] array) {
        return new Buf(Buffer.of(array, array.length, Datatype.SHORT.core, 0, array.length));
    }

    /** Returns a view of part of an array. */
    public static Buf of(short[] array, int offset, int length) {
        return new Buf(Buffer.of(array, array.length, Datatype.SHORT.core, offset, length));
    }

    /** Returns a view of a whole array. */
    public static Buf of(char[] array) {
        return new Buf(Buffer.of(array, array.length, Datatype.CHAR.core, 0, array.length));
    }

    /** Returns a view of part of an array. */
    public static Buf of(char[] array, int offset, int length) {
        return new Buf(Buffer.of(array, array.length, Datatype.CHAR.core, offset, length));
    }

    /** Returns a view of a whole array. */
    public static Buf of(int[] array) {
        return new Buf(Buffer.of(array, array.length, Datatype.INT.core, 0, array.length));
    }

    /** Returns a view of part of an array. */
    public static Buf of(int[] array, int offset, int length) {
        return new Buf(Buffer.of(array, array.length, Datatype.INT.core, offset, length));
    }

    /** Returns a view of a whole array. */
    public static Buf of(long[] array) {
        return new Buf(Buffer.of(array, array.length, Datatype.LONG.core, 0, array.length));
    }

    /** Returns a view of part of an array. */
    public static Buf of(long[] array, int offset, int length) {
        return new Buf(Buffer.of(array, array.length, Datatype.LONG.core, offset, length));
    }

    /** Returns a view of a whole array. */
    public static Buf of(float[] array) {
        return new Buf(Buffer.of(array, array.length, Datatype.FLOAT.core, 0, array.length));
    }

    /** Returns a view of part of an array. */
    public static Buf of(float[] array, int offset, int length) {
        return new Buf(Buffer.of(array, array.length, Datatype.FLOAT.core, offset, length));
    }

    /** Returns a view of a whole array. */
    public static Buf of(double[] array) {
        return new Buf(Buffer.of(array, array.length, Datatype.DOUBLE.core, 0, array.length));
    }

    /** Returns a view of part of an array. */
    public static Buf of(double[] array, int offset, int length) {
        return new Buf(Buffer.of(array, array.length, Datatype.DOUBLE.core, offset, length));
    }

    /** Returns a view of a whole array. */
    public static Buf of(boolean[] array) {
        return new Buf(Buffer.ofRows(array));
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
        return new Buf(Buffer.ofRows(rows));
    }

    /**
     * Returns a view of an array of records as C structs: see {@link RecordType}. It is always staged. Receiving puts
     * new records in the array, so a receive buffer may start with nulls.
     */
    public static Buf of(Record[] records) {
        RecordType<?> type = RecordType.of(records.getClass().componentType().asSubclass(Record.class));
        return new Buf(RecordStore.view(records, type.datatype().core));
    }

    /** Returns a view of part of an array of records. */
    public static Buf of(Record[] records, int offset, int length) {
        return of(records).slice(offset, length);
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
            default -> new Buf(Buffer.ofRows(array));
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
    public static Buf of(java.nio.Buffer buffer) {
        return new Buf(Buffer.of(buffer));
    }

    /** Returns a view of a segment that holds a whole number of elements. */
    public static Buf of(MemorySegment segment, Datatype type) {
        return new Buf(Buffer.of(segment, type.core));
    }

    /**
     * As {@link #of(MemorySegment, Datatype)}, for memory that the caller keeps alive until every operation on it has
     * completed. Closing its arena sooner corrupts memory, as {@code free} would in C.
     */
    public static Buf borrow(MemorySegment segment, Datatype type) {
        return new Buf(Buffer.borrow(segment, type.core));
    }

    /**
     * Returns a view of GPU memory, which the caller allocated and keeps alive. Java never reads it. A call throws if
     * the library cannot take this kind of memory: {@link Mpi#supports(MemoryKind)} asks first.
     */
    public static Buf device(MemoryKind kind, long address, Datatype type, long count) {
        return new Buf(Buffer.device(kind, address, type.core, count));
    }

    /**
     * Returns a view of the same memory as {@code count} elements of another type, such as a column or the face of a
     * block. Displacement 0 is this buffer's first byte, and every byte of the new view must lie inside it.
     */
    public Buf as(Datatype type, long count) {
        return new Buf(core.as(type.core, count));
    }

    /** Returns a view of {@code length} of this buffer's elements, from element {@code offset} on. */
    public Buf slice(long offset, long length) {
        return new Buf(core.slice(offset, length));
    }

    /** Returns the type of the elements. */
    public Datatype datatype() {
        return core.type.facade();
    }

    /** Returns the number of elements. */
    public long count() {
        return core.count();
    }

    /** Returns the bytes that a message of this buffer carries: its elements without their gaps. */
    public long payloadBytes() {
        return core.payloadBytes();
    }

    @Override
    public String toString() {
        return core.toString();
    }
}
