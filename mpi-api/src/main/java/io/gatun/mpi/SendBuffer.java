package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_BSEND_OVERHEAD;
import static io.gatun.mpi.raw.mpi_h.MPI_Buffer_attach;
import static io.gatun.mpi.raw.mpi_h.MPI_Buffer_detach;
import static io.gatun.mpi.raw.mpi_h.MPI_Buffer_detach_c;

import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** The process's buffer for buffered sends. Gatun owns its memory, so the program cannot free it too soon. */
final class SendBuffer {
    private static @Nullable Arena attached;

    private SendBuffer() {}

    /** Returns the size of a buffer for these messages. */
    static long size(Call call, long payloadBytes, int messages) {
        if (payloadBytes < 0 || messages < 1) {
            throw call.refuse(
                    ErrorClass.ARG,
                    "needs a size of 0 or more and at least one message, not " + payloadBytes + " and " + messages);
        }
        long bytes = payloadBytes + (long) messages * MPI_BSEND_OVERHEAD;
        return LargeCounts.NATIVE ? bytes : call.narrow(bytes, "a size");
    }

    static synchronized void attach(long payloadBytes, int messages) {
        try (Call call = Call.enter("bufferAttach")) {
            if (attached != null) {
                throw call.refuse(ErrorClass.BUFFER, "was called while a buffer is attached: call bufferDetach first");
            }
            long bytes = size(call, payloadBytes, messages);
            Arena arena = Arena.ofShared();
            try {
                call.check(MPI_Buffer_attach(arena.allocate(bytes, Long.BYTES), bytes));
            } catch (RuntimeException e) {
                arena.close();
                throw e;
            }
            attached = arena;
        }
    }

    static synchronized void detach() {
        try (Call call = Call.enter("bufferDetach")) {
            if (attached != null) {
                call.check(
                        LargeCounts.NATIVE
                                ? MPI_Buffer_detach_c(call.out, call.out2)
                                : MPI_Buffer_detach(call.out, call.out2));
                attached.close();
                attached = null;
            }
        }
    }
}
