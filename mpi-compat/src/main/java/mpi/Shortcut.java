package mpi;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The usual send and receive, with no view made. Programs reuse their buffers, so the last of each is remembered. */
final class Shortcut {
    /** A larger buffer is not remembered, which would keep it from being collected; its message takes longer anyway. */
    private static final long REMEMBERED_BYTES = 8 << 20;

    private static final Shortcut SENDS = new Shortcut();
    private static final Shortcut RECEIVES = new Shortcut();

    private record Seen(@Nullable Object buffer, MemorySegment memory) {}

    /** An immutable value, so a race between threads only repeats the work. */
    private Seen last = new Seen(null, MemorySegment.NULL);

    private Shortcut() {}

    /** Returns whether it has sent the message. */
    static boolean send(
            io.gatun.mpi.Comm comm,
            @Nullable Object buffer,
            int count,
            io.gatun.mpi.Datatype type,
            int destination,
            int tag) {
        return Core.LENIENCY.trySend(comm, SENDS.memory(buffer), count, type, destination, tag);
    }

    /** Returns the bytes that it has received, or -1 if it has done nothing. */
    static long recv(
            io.gatun.mpi.Comm comm,
            @Nullable Object buffer,
            int count,
            io.gatun.mpi.Datatype type,
            int source,
            int tag) {
        return Core.LENIENCY.tryRecv(comm, RECEIVES.memory(buffer), count, type, source, tag);
    }

    /** Returns an empty segment, in which no message fits, for a buffer that has none. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by their contents, but the same memory only by identity.
    private MemorySegment memory(@Nullable Object buffer) {
        Seen seen = last;
        if (seen.buffer != buffer) {
            seen = new Seen(buffer, buffer instanceof boolean[] ? MemorySegment.NULL : Buffers.memory(buffer));
            if (seen.memory.byteSize() <= REMEMBERED_BYTES) {
                last = seen;
            }
        }
        return seen.memory;
    }
}
