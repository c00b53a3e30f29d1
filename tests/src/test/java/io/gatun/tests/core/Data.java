package io.gatun.tests.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntToLongFunction;

/** Small whole numbers in a buffer of any kind and primitive type, with sentinels before and after it. */
final class Data {
    /** Odd, so that it is true as a boolean, and no value that a test computes. */
    static final long SENTINEL = 125;

    private static final int GUARD = 3;

    enum Kind {
        ARRAY,
        NESTED_ARRAY,
        HEAP_BUFFER,
        DIRECT_BUFFER,
        MPI_ARENA,
        BORROWED;

        /** Cycles through the kinds, so that the ranks of one operation can each use another. */
        static Kind number(int n) {
            return values()[n % values().length];
        }
    }

    enum Type {
        BYTE(byte.class, Datatype.BYTE),
        SHORT(short.class, Datatype.SHORT),
        CHAR(char.class, Datatype.CHAR),
        INT(int.class, Datatype.INT),
        LONG(long.class, Datatype.LONG),
        FLOAT(float.class, Datatype.FLOAT),
        DOUBLE(double.class, Datatype.DOUBLE),
        BOOLEAN(boolean.class, Datatype.BOOLEAN);

        final Class<?> primitive;
        final Datatype datatype;

        Type(Class<?> primitive, Datatype datatype) {
            this.primitive = primitive;
            this.datatype = datatype;
        }

        /** Cycles through the types that have arithmetic. */
        static Type numeric(int n) {
            return values()[n % (values().length - 1)];
        }
    }

    final Buf buf;
    private final Type type;
    private final int count;
    /** Either rows of a Java array, or a segment. */
    private final Object[] rows;

    private final MemorySegment segment;

    Data(Kind kind, Type type, int count, Arena mpiArena) {
        this.type = type;
        this.count = count;
        int all = count + 2 * GUARD;
        int size = (int) type.datatype.size();
        rows = switch (kind) {
            case ARRAY -> new Object[] {Array.newInstance(type.primitive, all)};
            case NESTED_ARRAY -> (Object[]) Array.newInstance(type.primitive, Math.ceilDiv(all, 5), 5);
            default -> null;
        };
        segment = switch (kind) {
            case HEAP_BUFFER -> MemorySegment.ofArray(new byte[all * size]);
            case DIRECT_BUFFER -> MemorySegment.ofBuffer(ByteBuffer.allocateDirect(all * size));
            case MPI_ARENA, BORROWED -> mpiArena.allocate((long) all * size, size);
            default -> null;
        };
        buf = switch (kind) {
            case ARRAY -> part(rows[0], count);
            case NESTED_ARRAY -> Buf.of(rows).slice(GUARD, count);
            case HEAP_BUFFER, DIRECT_BUFFER ->
                view(segment.asByteBuffer()
                        .position(GUARD * size)
                        .limit((GUARD + count) * size)
                        .slice());
            case MPI_ARENA -> Buf.of(segment, type.datatype).slice(GUARD, count);
            case BORROWED -> Buf.borrow(segment.asSlice((long) GUARD * size, (long) count * size), type.datatype);
        };
        for (int i = -GUARD; i < count + GUARD; i++) {
            set(i, SENTINEL);
        }
    }

    private static Buf part(Object array, int count) {
        return switch (array) {
            case byte[] a -> Buf.of(a, GUARD, count);
            case short[] a -> Buf.of(a, GUARD, count);
            case char[] a -> Buf.of(a, GUARD, count);
            case int[] a -> Buf.of(a, GUARD, count);
            case long[] a -> Buf.of(a, GUARD, count);
            case float[] a -> Buf.of(a, GUARD, count);
            case double[] a -> Buf.of(a, GUARD, count);
            default -> Buf.of((boolean[]) array, GUARD, count);
        };
    }

    private Buf view(ByteBuffer bytes) {
        bytes.order(ByteOrder.nativeOrder());
        return switch (type) {
            case BYTE -> Buf.of(bytes);
            case SHORT -> Buf.of(bytes.asShortBuffer());
            case CHAR -> Buf.of(bytes.asCharBuffer());
            case INT -> Buf.of(bytes.asIntBuffer());
            case LONG -> Buf.of(bytes.asLongBuffer());
            case FLOAT -> Buf.of(bytes.asFloatBuffer());
            case DOUBLE -> Buf.of(bytes.asDoubleBuffer());
            case BOOLEAN -> Buf.of(bytes).as(Datatype.BOOLEAN, count);
        };
    }

    Data fill(IntToLongFunction values) {
        for (int i = 0; i < count; i++) {
            set(i, values.applyAsLong(i));
        }
        return this;
    }

    Data clear() {
        return fill(_ -> SENTINEL);
    }

    /** Checks every element, and the sentinels around them. */
    void verify(Object what, IntToLongFunction values) {
        for (int i = -GUARD; i < count + GUARD; i++) {
            long expected = i < 0 || i >= count ? SENTINEL : values.applyAsLong(i);
            if (get(i) != (type == Type.BOOLEAN ? expected & 1 : expected)) {
                throw new AssertionError(
                        what + ": element " + i + " of " + buf + " is " + get(i) + ", not " + expected);
            }
        }
    }

    private void set(int index, long value) {
        int i = index + GUARD;
        if (rows != null) {
            int length = Array.getLength(rows[0]);
            switch (rows[i / length]) {
                case byte[] a -> a[i % length] = (byte) value;
                case short[] a -> a[i % length] = (short) value;
                case char[] a -> a[i % length] = (char) value;
                case int[] a -> a[i % length] = (int) value;
                case long[] a -> a[i % length] = value;
                case float[] a -> a[i % length] = (float) value;
                case double[] a -> a[i % length] = (double) value;
                default -> ((boolean[]) rows[i / length])[i % length] = (value & 1) != 0;
            }
            return;
        }
        switch (type) {
            case BYTE -> segment.set(JAVA_BYTE, i, (byte) value);
            case SHORT, CHAR -> segment.setAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, i, (short) value);
            case INT -> segment.setAtIndex(ValueLayout.JAVA_INT_UNALIGNED, i, (int) value);
            case LONG -> segment.setAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, i, value);
            case FLOAT -> segment.setAtIndex(ValueLayout.JAVA_FLOAT_UNALIGNED, i, (float) value);
            case DOUBLE -> segment.setAtIndex(ValueLayout.JAVA_DOUBLE_UNALIGNED, i, (double) value);
            case BOOLEAN -> segment.set(JAVA_BYTE, i, (byte) (value & 1));
        }
    }

    private long get(int index) {
        int i = index + GUARD;
        if (rows != null) {
            int length = Array.getLength(rows[0]);
            return switch (rows[i / length]) {
                case byte[] a -> a[i % length];
                case short[] a -> a[i % length];
                case char[] a -> a[i % length];
                case int[] a -> a[i % length];
                case long[] a -> a[i % length];
                case float[] a -> (long) a[i % length];
                case double[] a -> (long) a[i % length];
                default -> ((boolean[]) rows[i / length])[i % length] ? 1 : 0;
            };
        }
        return switch (type) {
            case BYTE, BOOLEAN -> segment.get(JAVA_BYTE, i);
            case SHORT, CHAR -> segment.getAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, i);
            case INT -> segment.getAtIndex(ValueLayout.JAVA_INT_UNALIGNED, i);
            case LONG -> segment.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, i);
            case FLOAT -> (long) segment.getAtIndex(ValueLayout.JAVA_FLOAT_UNALIGNED, i);
            case DOUBLE -> (long) segment.getAtIndex(ValueLayout.JAVA_DOUBLE_UNALIGNED, i);
        };
    }
}
