package mpi;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * The usual send and receive, with no view made. Direct buffers and arrays have a call each, since a segment that may
 * be either has to be allocated.
 */
final class Shortcut {
    private Shortcut() {}

    /** Returns whether it has sent the message. */
    static boolean send(
            io.gatun.mpi.Comm comm,
            @Nullable Object buffer,
            int count,
            io.gatun.mpi.Datatype type,
            int destination,
            int tag) {
        if (buffer instanceof Buffer nio && nio.isDirect()) {
            return Core.LENIENCY.trySend(comm, Buffers.whole(nio), count, type, destination, tag);
        }
        return !(buffer instanceof boolean[])
                && Core.LENIENCY.trySend(comm, Buffers.memory(buffer), count, type, destination, tag);
    }

    /** Returns the bytes that it has received, or -1 if it has done nothing. */
    static long recv(
            io.gatun.mpi.Comm comm,
            @Nullable Object buffer,
            int count,
            io.gatun.mpi.Datatype type,
            int source,
            int tag) {
        if (buffer instanceof Buffer nio && nio.isDirect()) {
            return Core.LENIENCY.tryRecv(comm, Buffers.whole(nio), count, type, source, tag);
        }
        return buffer instanceof boolean[]
                ? -1
                : Core.LENIENCY.tryRecv(comm, Buffers.memory(buffer), count, type, source, tag);
    }
}
