package io.gatun.mpi.internal.comm;

import static io.gatun.mpi.raw.mpi_h.MPI_BSEND_OVERHEAD;
import static io.gatun.mpi.raw.mpi_h.MPI_BUFFER_AUTOMATIC;
import static io.gatun.mpi.raw.mpi_h.MPI_Buffer_attach;
import static io.gatun.mpi.raw.mpi_h.MPI_Buffer_detach;
import static io.gatun.mpi.raw.mpi_h.MPI_Buffer_detach_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Buffer_flush;
import static io.gatun.mpi.raw.mpi_h.MPI_Buffer_iflush;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_attach_buffer;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_detach_buffer_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_flush_buffer;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_iflush_buffer;
import static io.gatun.mpi.raw.mpi_h.MPI_Session_attach_buffer;
import static io.gatun.mpi.raw.mpi_h.MPI_Session_detach_buffer_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Session_flush_buffer;
import static io.gatun.mpi.raw.mpi_h.MPI_Session_iflush_buffer;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Request;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.frame.Errors;
import io.gatun.mpi.internal.memory.LargeCounts;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.Form;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/** The buffers for buffered sends. Gatun owns their memory, so the program cannot free it too soon. */
public final class SendBuffer {
    /** What a buffer is attached to. */
    public enum Scope {
        PROCESS,
        SESSION,
        COMM
    }

    private record Owner(Scope scope, long handle) {}

    private static final Map<Owner, Arena> ATTACHED = new ConcurrentHashMap<>();

    private SendBuffer() {}

    public static void attach(Scope scope, ToLongFunction<Call> handle, long payloadBytes, int messages) {
        try (Call call = Call.enter("bufferAttach")) {
            if (payloadBytes < 0 || messages < 1) {
                throw call.refuse(
                        ErrorClass.ARG,
                        "needs a size of 0 or more and at least one message, not " + payloadBytes + " and " + messages);
            }
            long bytes = payloadBytes + (long) messages * MPI_BSEND_OVERHEAD;
            attach(
                    call,
                    new Owner(scope, handle.applyAsLong(call)),
                    LargeCounts.NATIVE ? bytes : call.narrow(bytes, "a size"));
        }
    }

    public static void attachAutomatic(Scope scope, ToLongFunction<Call> handle) {
        try (Call call = Call.enter("bufferAttachAutomatic")) {
            if (!Abi.has("MPI_Buffer_flush")) {
                throw Errors.lacking("MPI_BUFFER_AUTOMATIC", "4.1");
            }
            attach(call, new Owner(scope, handle.applyAsLong(call)), 0);
        }
    }

    /** A size of 0 asks for automatic buffering. */
    @SuppressWarnings("MustBeClosedChecker") // detach closes it.
    private static void attach(Call call, Owner owner, long bytes) {
        Arena arena = Arena.ofShared();
        if (ATTACHED.putIfAbsent(owner, arena) != null) {
            throw call.refuse(ErrorClass.BUFFER, "was called while a buffer is attached: call bufferDetach first");
        }
        boolean attached = false;
        try {
            long memory = bytes == 0
                    ? MPI_BUFFER_AUTOMATIC
                    : arena.allocate(bytes, Long.BYTES).address();
            call.check(
                    switch (owner.scope) {
                        case PROCESS -> MPI_Buffer_attach(memory, bytes);
                        case SESSION -> MPI_Session_attach_buffer(owner.handle, memory, bytes);
                        case COMM -> MPI_Comm_attach_buffer(owner.handle, memory, bytes);
                    });
            attached = true;
        } finally {
            if (!attached) {
                ATTACHED.remove(owner);
                arena.close();
            }
        }
    }

    public static void detach(Scope scope, ToLongFunction<Call> handle) {
        try (Call call = Call.enter("bufferDetach")) {
            Owner owner = new Owner(scope, handle.applyAsLong(call));
            // Each close of a communicator comes here, and a record's first hash takes 20 ms.
            Arena arena = ATTACHED.isEmpty() ? null : ATTACHED.remove(owner);
            if (arena == null) {
                return;
            }
            call.check(
                    switch (owner.scope) {
                        case PROCESS ->
                            LargeCounts.NATIVE
                                    ? MPI_Buffer_detach_c(call.out, call.out2)
                                    : MPI_Buffer_detach(call.out, call.out2);
                        case SESSION -> MPI_Session_detach_buffer_c(owner.handle, call.out, call.out2);
                        case COMM -> MPI_Comm_detach_buffer_c(owner.handle, call.out, call.out2);
                    });
            arena.close();
        }
    }

    public static Request flush(Scope scope, ToLongFunction<Call> owner, Form form) {
        try (Call call = Call.enter("bufferFlush", form)) {
            long handle = owner.applyAsLong(call);
            boolean now = form == Form.BLOCKING;
            return call.finish(
                    switch (scope) {
                        case PROCESS -> now ? MPI_Buffer_flush() : MPI_Buffer_iflush(call.request);
                        case SESSION ->
                            now ? MPI_Session_flush_buffer(handle) : MPI_Session_iflush_buffer(handle, call.request);
                        case COMM -> now ? MPI_Comm_flush_buffer(handle) : MPI_Comm_iflush_buffer(handle, call.request);
                    });
        }
    }
}
