package io.gatun.mpi.internal.op;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.frame.HandleCount;
import io.gatun.mpi.internal.frame.Memory;
import io.gatun.mpi.internal.type.Type;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongBinaryOperator;

/**
 * Java stand-ins for the predefined operations that a library gets wrong: see {@link Defect}. They work on all the
 * numbers in a long at once.
 */
public final class OpRepairs {
    /** Less than the narrowest vector register, so the library's scalar code does a sum of so many bytes. */
    public static final long SCALAR_BYTES = 15;

    /** SUM, MAX and MIN, each by the size of its numbers. They last as long as MPI, as those do. */
    private static final AtomicLongArray HANDLES = new AtomicLongArray(3 * Long.BYTES);

    private OpRepairs() {}

    static long handle(Call call, Operator op, int size) {
        call.expectCallback();
        int index = (op.equals(Operator.SUM) ? 0 : op.equals(Operator.MAX) ? 1 : 2) * Long.BYTES + size - 1;
        long handle = HANDLES.get(index);
        return handle != 0 ? handle : make(call, op, size, index);
    }

    private static synchronized long make(Call call, Operator op, int size, int index) {
        if (HANDLES.get(index) == 0) {
            int top = size * Byte.SIZE - 1;
            long tops = 0;
            for (int bit = top; bit < Long.SIZE; bit += top + 1) {
                tops |= 1L << bit;
            }
            LongBinaryOperator words =
                    op.equals(Operator.SUM) ? new Sum(tops) : new Extreme(tops, top, op.equals(Operator.MAX) ? 0 : -1);
            UserOp made = new UserOp(call, new InWords(words, new ElementWise(words, Type.LONG), size), true);
            HandleCount.freed();
            HANDLES.set(index, made.handle());
        }
        return HANDLES.get(index);
    }

    /** {@code tops} has the top bit of each number, which is added apart so that nothing carries into the next. */
    private record Sum(long tops) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long a, long b) {
            return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
        }
    }

    /** The unsigned maximum, or with all bits of {@code flip} set the minimum. */
    private record Extreme(long tops, int top, long flip) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long a, long b) {
            // A number's top bit says that a's is at least b's: first without their own top bits, then with them.
            long lower = (a | tops) - (b & ~tops);
            long whole = ((a & ~b) | (~(a ^ b) & lower)) & tops;
            long takesA = ((whole - (whole >>> top)) | whole) ^ flip;
            return (a & takesA) | (b & ~takesA);
        }
    }

    private record InWords(LongBinaryOperator function, ElementWise whole, int size) implements UserOp.Body {
        @Override
        public void apply(long in, long inOut, long count, long type) {
            long bytes = count * size;
            whole.apply(in, inOut, bytes / Long.BYTES, type);
            int rest = (int) (bytes % Long.BYTES);
            long at = bytes - rest;
            long last = function.applyAsLong(read(in + at, rest), read(inOut + at, rest));
            for (int i = 0; i < rest; i++) {
                Memory.ALL.set(JAVA_BYTE, inOut + at + i, (byte) (last >>> (i * Byte.SIZE)));
            }
        }

        /** Both platforms are little-endian. */
        private static long read(long address, int bytes) {
            long word = 0;
            for (int i = 0; i < bytes; i++) {
                word |= Byte.toUnsignedLong(Memory.ALL.get(JAVA_BYTE, address + i)) << (i * Byte.SIZE);
            }
            return word;
        }
    }
}
