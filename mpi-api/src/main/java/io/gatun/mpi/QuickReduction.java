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
        if (!send.plain
                || !receive.plain
                || send.type != receive.type
                || send.count > receive.count
                || receive.memory.isReadOnly()
                || !send.type.isContiguous()
                || !applies(comm, send.type, op)) {
            return false;
        }
        if (send.memory.isNative()) {
            return receive.memory.isNative() && betweenNative(comm, send, receive);
        }
        long bytes = send.payloadBytes();
        if (bytes > Scratch.BYTES || receive.memory.isNative() || mayShareAnArray(send, receive)) {
            return false;
        }
        MemorySegment.copy(send.memory, 0, Scratch.INPUT, 0, bytes);
        allReduceScratch(comm, (int) send.count);
        MemorySegment.copy(Scratch.RESULT, 0, receive.memory, 0, bytes);
        return true;
    }

    @SuppressWarnings("ReferenceEquality") // Identity first: the JDK allocates to say that two segments overlap.
    private static boolean mayShareAnArray(Buf send, Buf receive) {
        return send == receive || send.memory.asOverlappingSlice(receive.memory).isPresent();
    }

    private static boolean betweenNative(Comm comm, Buf send, Buf receive) {
        long input = send.memory.address();
        long result = receive.memory.address();
        Lifetime one = QuickPath.lifetimeOf(send);
        Lifetime other = QuickPath.lifetimeOf(receive);
        if (one == null || other == null || Math.abs(input - result) < send.payloadBytes()) {
            return false;
        }
        one.enter();
        try {
            other.enter();
            try {
                reduce(comm, input, result, (int) send.count);
            } finally {
                other.exit();
            }
        } finally {
            one.exit();
        }
        return true;
    }
}
