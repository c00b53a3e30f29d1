package mpi;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The usual send and receive, with no view made. Programs reuse their buffers, so the last of each is remembered. */
final class Shortcut {
    /** A larger buffer is not remembered, which would keep it from being collected; its message takes longer anyway. */
    private static final long REMEMBERED_BYTES = 8 << 20;

    private record Seen(@Nullable Object buffer, MemorySegment memory) {}

    // Immutable values, so a race between threads only repeats the work.
    private static Seen sent = new Seen(null, MemorySegment.NULL);
    private static Seen received = sent;

    private Shortcut() {}

    /** Returns whether it has sent the message. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by their contents, but the same memory only by identity.
    static boolean send(
            io.gatun.mpi.Comm comm,
            @Nullable Object buffer,
            int count,
            io.gatun.mpi.Datatype type,
            int destination,
            int tag) {
        Seen seen = sent;
        if (seen.buffer != buffer) {
            if (buffer instanceof boolean[]) {
                return false;
            }
            seen = new Seen(buffer, Buffers.memory(buffer));
            if (seen.memory.byteSize() <= REMEMBERED_BYTES) {
                sent = seen;
            }
        }
        return Core.LENIENCY.trySend(comm, seen.memory, count, type, destination, tag);
    }

    /** Returns the bytes that it has received, or -1 if it has done nothing. */
    @SuppressWarnings("ReferenceEquality") // As in send.
    static long recv(
            io.gatun.mpi.Comm comm,
            @Nullable Object buffer,
            int count,
            io.gatun.mpi.Datatype type,
            int source,
            int tag) {
        Seen seen = received;
        if (seen.buffer != buffer) {
            if (buffer instanceof boolean[]) {
                return -1;
            }
            seen = new Seen(buffer, Buffers.memory(buffer));
            if (seen.memory.byteSize() <= REMEMBERED_BYTES) {
                received = seen;
            }
        }
        return Core.LENIENCY.tryRecv(comm, seen.memory, count, type, source, tag);
    }
}
