package io.gatun.mpi.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.internal.frame.Frame;
import io.gatun.mpi.internal.frame.Memory;
import io.gatun.mpi.internal.type.NativeTypes;
import io.gatun.mpi.raw.Abi;

/**
 * Counts and displacements past 2^31 in vector operations. With the {@code _c} functions they are passed as they are.
 * Without, they are counted in a larger unit, which this rank can choose alone: all stay in the same collective.
 */
public final class LargeCounts {
    /** Whether the library has the {@code _c} functions of MPI 4.0. */
    public static final boolean NATIVE = Abi.has("MPI_Send_c");

    private LargeCounts() {}

    /** Returns whether a vector operation must use its {@code _c} function to reach this many elements. */
    public static boolean wide(long elements) {
        return NATIVE && elements > Integer.MAX_VALUE;
    }

    /** As {@link #wide(long)}, for two sides that the library sees packed. */
    public static boolean wide(Buffer one, long elements, Buffer other, long otherElements) {
        return wide(Math.max(elements * one.type.units, otherElements * other.type.units));
    }

    /** Returns a number of native elements, {@code scale} to each of the blocks', in which every count and displacement fits an int, or 0 if there is none. */
    static long unit(BlockList blocks, long scale, boolean compact) {
        boolean fits = Math.max(blocks.reach(), blocks.total()) * scale <= Integer.MAX_VALUE;
        return fits ? 1 : commonUnit(blocks, scale, compact);
    }

    private static long commonUnit(BlockList blocks, long scale, boolean compact) {
        long divisor = 0;
        long largest = 0;
        long next = 0;
        for (int i = 0; i < blocks.size(); i++) {
            long count = blocks.count(i);
            long displacement = count == 0 ? 0 : compact ? next : blocks.displacement(i);
            divisor = gcd(gcd(divisor, count), displacement);
            largest = Math.max(largest, Math.max(count, displacement));
            next += count;
        }
        if (largest * scale <= Integer.MAX_VALUE) {
            return 1;
        }
        return largest / divisor <= Integer.MAX_VALUE ? divisor * scale : 0;
    }

    private static long gcd(long a, long b) {
        return b == 0 ? a : gcd(b, a % b);
    }

    /** Gives an operand its arrays. {@code compact} says that its blocks are staged end to end. */
    static void describe(Frame call, Operand operand, BlockList blocks, boolean compact, boolean wide) {
        long unit = wide ? 1 : unit(blocks, operand.units, compact);
        if (unit != 1) {
            operand.type = runOf(call, operand, blocks, unit);
        }
        long bytes = (long) blocks.size() * Long.BYTES;
        long counts = operand.reserveCounts(call, 2 * bytes);
        operand.counts = counts;
        operand.displacements = counts + bytes;
        long next = 0;
        for (int i = 0; i < blocks.size(); i++) {
            long count = blocks.count(i) * operand.units;
            long displacement = count == 0 ? 0 : compact ? next : blocks.displacement(i) * operand.units;
            set(counts, i, unit == 1 ? count : count / unit, wide);
            set(counts + bytes, i, unit == 1 ? displacement : displacement / unit, wide);
            next += count;
        }
    }

    private static long runOf(Frame call, Operand operand, BlockList blocks, long unit) {
        if (unit == 0) {
            throw call.refuse(
                    ErrorClass.VALUE_TOO_LARGE,
                    "cannot pass blocks of " + blocks.total() + " elements in all to " + Abi.library()
                            + ", which takes counts as int: give the counts a common factor, use a larger datatype,"
                            + " or use a library with the large counts of MPI 4.0");
        }
        return NativeTypes.temporaryRun(call, unit, operand.stride, operand.type);
    }

    public static void set(long array, int index, long value, boolean wide) {
        if (wide) {
            Memory.ALL.set(JAVA_LONG, array + (long) index * Long.BYTES, value);
        } else {
            Memory.ALL.set(JAVA_INT, array + (long) index * Integer.BYTES, Math.toIntExact(value));
        }
    }
}
