package io.gatun.mpi.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.gatun.mpi.internal.frame.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Copies between an array of numbers and staging memory, with no segment for either.
 * The JDK's bulk copy takes a tenth of a short message's latency, so one number, or a few bytes, go as words.
 */
@SuppressWarnings(
        "IfChainToSwitch") // Each switch on a type generates a class when first run, before the first message.
final class PrimitiveArrays {
    private static final MemorySegment ALL = Memory.ALL;

    private PrimitiveArrays() {}

    static MemorySegment segment(Object array) {
        if (array instanceof byte[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof double[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof long[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof int[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof float[] a) {
            return MemorySegment.ofArray(a);
        } else if (array instanceof short[] a) {
            return MemorySegment.ofArray(a);
        }

        return MemorySegment.ofArray((char[]) array);
    }

    /** Returns whether so many bytes are a whole number of the array's elements. */
    static boolean isWhole(Object array, long bytes) {
        int size = array instanceof byte[]
                ? Byte.BYTES
                : array instanceof double[] || array instanceof long[]
                        ? Long.BYTES
                        : array instanceof int[] || array instanceof float[] ? Integer.BYTES : Short.BYTES;
        return (bytes & (size - 1)) == 0;
    }

    /** Copies any bytes of an array to an address if {@code in}, and from it otherwise. */
    static void move(Object array, long offset, long address, long bytes, boolean in) {
        if (isWhole(array, offset | address | bytes)) {
            copy(array, offset, address, bytes, in);
        } else {
            Packer.move(segment(array), offset, address, bytes, in);
        }
    }

    /**
     * As {@link #move}, from the start of an element and at an aligned address. Each type has its own branch, as the
     * JDK's copy is quick only for a layout that is a constant.
     *
     * <p>Do not split it. HotSpot inlines no method of more than 325 bytecodes, so the JDK's code for a copy, which
     * takes longer to compile than all the rest of a call, is compiled here and not in each caller.
     */
    static void copy(Object array, long offset, long address, long bytes, boolean in) {
        if (array instanceof double[] a) {
            if (bytes != Double.BYTES) {
                copy(a, JAVA_DOUBLE, offset, address, bytes, in);
            } else if (in) {
                put(address, Long.BYTES, Double.doubleToRawLongBits(a[(int) (offset >> 3)]));
            } else {
                a[(int) (offset >> 3)] = Double.longBitsToDouble(get(address, Long.BYTES));
            }
        } else if (array instanceof byte[] a) {
            long last = bytes - Long.BYTES;
            if (last < 0 || last > Long.BYTES) {
                copy(a, JAVA_BYTE, offset, address, bytes, in);
            } else if (in) {
                // Two words, which may overlap.
                put(address, Long.BYTES, Words.get(a, offset));
                put(address + last, Long.BYTES, Words.get(a, offset + last));
            } else {
                Words.set(a, offset, get(address, Long.BYTES));
                Words.set(a, offset + last, get(address + last, Long.BYTES));
            }
        } else if (array instanceof long[] a) {
            if (bytes != Long.BYTES) {
                copy(a, JAVA_LONG, offset, address, bytes, in);
            } else if (in) {
                put(address, Long.BYTES, a[(int) (offset >> 3)]);
            } else {
                a[(int) (offset >> 3)] = get(address, Long.BYTES);
            }
        } else if (array instanceof int[] a) {
            if (bytes != Integer.BYTES) {
                copy(a, JAVA_INT, offset, address, bytes, in);
            } else if (in) {
                put(address, Integer.BYTES, a[(int) (offset >> 2)]);
            } else {
                a[(int) (offset >> 2)] = (int) get(address, Integer.BYTES);
            }
        } else if (array instanceof float[]) {
            copy(array, JAVA_FLOAT, offset, address, bytes, in);
        } else if (array instanceof short[]) {
            copy(array, JAVA_SHORT, offset, address, bytes, in);
        } else {
            copy(array, JAVA_CHAR, offset, address, bytes, in);
        }
    }

    /** This and {@link #get} have over 35 bytecodes, or C1 would copy the JDK's code into each branch above. */
    private static void put(long address, int bytes, long word) {
        if (bytes == JAVA_INT.byteSize()) {
            ALL.set(JAVA_INT_UNALIGNED, address, (int) word);
            return;
        }
        ALL.set(JAVA_LONG_UNALIGNED, address, word);
    }

    private static long get(long address, int bytes) {
        if (bytes == JAVA_INT.byteSize()) {
            return ALL.get(JAVA_INT_UNALIGNED, address);
        }
        return ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    /** A message may end inside an element. */
    private static void copy(Object array, ValueLayout layout, long offset, long address, long bytes, boolean in) {
        long size = layout.byteSize();
        if (in) {
            MemorySegment.copy(array, (int) (offset / size), ALL, layout, address, (int) (bytes / size));
        } else if (bytes % size == 0) {
            MemorySegment.copy(ALL, layout, address, array, (int) (offset / size), (int) (bytes / size));
        } else {
            Packer.move(segment(array), offset, address, bytes, false);
        }
    }

    /** Apart, so that only a program that sends bytes makes the handle. */
    private static final class Words {
        static final VarHandle IN_BYTES = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

        static long get(byte[] array, long offset) {
            return (long) IN_BYTES.get(array, (int) offset);
        }

        static void set(byte[] array, long offset, long word) {
            IN_BYTES.set(array, (int) offset, word);
        }
    }
}
