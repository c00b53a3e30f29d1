package io.gatun.mpi;

import io.gatun.loader.internal.memory.Lifetime;
import io.gatun.mpi.raw.mpi_bare;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * As {@link QuickPath}, for an {@code allReduce} with a predefined operation: between separate native buffers, or of a
 * few values on the heap. Anything else, and every refusal, is left to {@link Reducer}.
 */
final class QuickReduction {
    // The last operation and type, and their handles. Only the main thread uses them.
    private static @Nullable Op op;
    private static @Nullable Datatype type;
    private static long opHandle;
    private static long typeHandle;

    /** Apart, so that a call before MPI has started allocates nothing. */
    static final class Scratch {
        private static final long BYTES = 1024;
        static final MemorySegment INPUT = Arena.global().allocate(BYTES, 64);
        static final MemorySegment RESULT = Arena.global().allocate(BYTES, 64);
        private static final long INPUT_AT = INPUT.address();
        private static final long RESULT_AT = RESULT.address();

        private Scratch() {}
    }

    private QuickReduction() {}

    @SuppressWarnings("ReferenceEquality") // Predefined operations and types are constants.
    static boolean applies(Comm comm, Datatype type, Op op) {
        if (!Gate.isIdleMain() || Trace.on || CollectiveCheck.ON || comm.peers == 0) {
            return false;
        }
        if (op != QuickReduction.op || type != QuickReduction.type) {
            opHandle = op.plainHandle(type);
            typeHandle = type.handle();
            QuickReduction.op = op;
            QuickReduction.type = type;
        }
        return opHandle != 0;
    }

    /** After {@link #applies}: reduces the scratch input into the scratch result. */
    static void allReduceScratch(Comm comm, int count) {
        reduce(comm, Scratch.INPUT_AT, Scratch.RESULT_AT, count);
    }

    private static void reduce(Comm comm, long input, long result, int count) {
        Errors.check("allReduce", mpi_bare.MPI_Allreduce(input, result, count, typeHandle, opHandle, comm.handle));
    }

    /** Returns whether it has done the reduction. */
    @SuppressWarnings("ReferenceEquality") // Predefined types are constants.
    static boolean allReduce(Comm comm, Buf send, Buf receive, Op op) {
        return send.plain
                && receive.plain
                && send.type == receive.type
                && send.count <= receive.count
                && allReduce(
                        comm,
                        op,
                        (int) send.count,
                        send.type,
                        send.elements,
                        send.offset,
                        send.memory,
                        send.lifetime,
                        receive.elements,
                        receive.offset,
                        receive.memory,
                        receive.lifetime);
    }

    /** Takes the fields of two plain buffers. Do not split it, for the reason that {@link QuickPath#transfer} gives. */
    @SuppressWarnings("ReferenceEquality") // Arrays are the same memory only if they are the same object.
    private static boolean allReduce(
            Comm comm,
            Op op,
            int count,
            Datatype type,
            @Nullable Object inputArray,
            long inputOffset,
            @Nullable MemorySegment input,
            @Nullable Lifetime inputLifetime,
            @Nullable Object resultArray,
            long resultOffset,
            @Nullable MemorySegment result,
            @Nullable Lifetime resultLifetime) {
        if (!type.isContiguous() || !applies(comm, type, op)) {
            return false;
        }
        long bytes = count * type.size();
        if (inputArray != null && resultArray != null) {
            if (bytes > Scratch.BYTES || (inputArray == resultArray && Math.abs(inputOffset - resultOffset) < bytes)) {
                return false;
            }
            PrimitiveArrays.read(inputArray, inputOffset, Scratch.INPUT_AT, bytes);
            reduce(comm, Scratch.INPUT_AT, Scratch.RESULT_AT, count);
            PrimitiveArrays.write(Scratch.RESULT_AT, resultArray, resultOffset, bytes);
            return true;
        }
        if (input == null || result == null || result.isReadOnly()) {
            return false;
        }
        if (!input.isNative() && !result.isNative()) {
            if (bytes > Scratch.BYTES
                    || input.equals(result)
                    || input.asOverlappingSlice(result).isPresent()) {
                return false;
            }
            MemorySegment.copy(input, 0, Scratch.INPUT, 0, bytes);
            reduce(comm, Scratch.INPUT_AT, Scratch.RESULT_AT, count);
            MemorySegment.copy(Scratch.RESULT, 0, result, 0, bytes);
            return true;
        }
        if (inputLifetime == null
                || resultLifetime == null
                || !input.scope().isAlive()
                || !result.scope().isAlive()
                || Math.abs(input.address() - result.address()) < bytes) {
            return false;
        }
        inputLifetime.enter();
        try {
            resultLifetime.enter();
            try {
                reduce(comm, input.address(), result.address(), count);
            } finally {
                resultLifetime.exit();
            }
        } finally {
            inputLifetime.exit();
        }
        return true;
    }
}
