package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_ANY_SOURCE;
import static io.gatun.mpi.raw.mpi_h.MPI_ANY_TAG;
import static io.gatun.mpi.raw.mpi_h.MPI_Irecv;
import static io.gatun.mpi.raw.mpi_h.MPI_Isend;
import static io.gatun.mpi.raw.mpi_h.MPI_Recv;
import static io.gatun.mpi.raw.mpi_h.MPI_Send;

import io.gatun.loader.internal.memory.Lifetime;
import io.gatun.loader.internal.memory.Pins;
import io.gatun.mpi.raw.Abi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The usual send and receive, in as few instructions as the checks allow: on the main thread, with plain arguments,
 * from native memory or a small array. Anything else, and every refusal, is left to {@link Messaging}.
 */
final class QuickPath {
    private static final long STAGING_BYTES = Pins.WORTHWHILE_BYTES;

    // Only the main thread uses these, and never from a callback.
    private static final MemorySegment STAGING = Arena.global().allocate(STAGING_BYTES, 64);
    private static final MemorySegment STATUS = Arena.global().allocate(Statuses.SLOT_BYTES, Long.BYTES);
    private static final MemorySegment OUT = Arena.global().allocate(Long.BYTES, Long.BYTES);

    private QuickPath() {}

    private static boolean applies(Comm comm, Buf buf, int rank, int tag) {
        return Gate.isIdleMain()
                && !Trace.on
                && buf.plain
                && buf.type.usable != 0
                && Integer.compareUnsigned(rank, comm.peers) < 0
                && Integer.compareUnsigned(tag, Comm.tagBound) <= 0;
    }

    private static boolean appliesToReceive(Comm comm, Buf buf, int source, int tag) {
        return applies(comm, buf, source == Mpi.ANY_SOURCE ? 0 : source, tag == Mpi.ANY_TAG ? 0 : tag)
                && !buf.memory.isReadOnly();
    }

    private static boolean isSmallArray(Buf buf) {
        return buf.type.isContiguous() && buf.payloadBytes() < STAGING_BYTES;
    }

    private static int source(int source) {
        return source == Mpi.ANY_SOURCE ? MPI_ANY_SOURCE : source;
    }

    private static int tag(int tag) {
        return tag == Mpi.ANY_TAG ? MPI_ANY_TAG : tag;
    }

    /** Returns whether it has sent the message. */
    static boolean send(Comm comm, Buf buf, int destination, int tag) {
        if (!applies(comm, buf, destination, tag)) {
            return false;
        }
        MemorySegment memory = buf.memory;
        if (!memory.isNative()) {
            if (!isSmallArray(buf)) {
                return false;
            }
            MemorySegment.copy(memory, 0, STAGING, 0, buf.payloadBytes());
            memory = STAGING;
        }
        Errors.check("send", MPI_Send(memory, (int) buf.count, buf.type.usable, destination, tag, comm.handle));
        return true;
    }

    /** Returns whether it has received a message, whose {@link #status} can then be read. */
    static boolean recv(Comm comm, Buf buf, int source, int tag) {
        if (!appliesToReceive(comm, buf, source, tag)) {
            return false;
        }
        boolean staged = !buf.memory.isNative();
        if (staged && !isSmallArray(buf)) {
            return false;
        }
        MemorySegment memory = staged ? STAGING : buf.memory;
        Errors.check(
                "recv",
                MPI_Recv(memory, (int) buf.count, buf.type.usable, source(source), tag(tag), comm.handle, STATUS));
        if (staged) {
            MemorySegment.copy(STAGING, 0, buf.memory, 0, Statuses.bytes(STATUS, OUT));
        }
        return true;
    }

    static Status status(Datatype type) {
        return Statuses.read(STATUS, OUT, type);
    }

    static @Nullable Request iSend(Comm comm, Buf buf, int destination, int tag) {
        Lifetime lifetime = applies(comm, buf, destination, tag) ? hold(buf) : null;
        if (lifetime == null) {
            return null;
        }
        Request request = null;
        try {
            Errors.check(
                    "iSend",
                    MPI_Isend(buf.memory, (int) buf.count, buf.type.usable, destination, tag, comm.handle, OUT));
            request = new Request("send", Abi.getHandle(OUT, 0), null, null, null);
            return request;
        } finally {
            handOver(lifetime, request);
        }
    }

    static @Nullable Request iRecv(Comm comm, Buf buf, int source, int tag) {
        Lifetime lifetime = appliesToReceive(comm, buf, source, tag) ? hold(buf) : null;
        if (lifetime == null) {
            return null;
        }
        Request request = null;
        try {
            Errors.check(
                    "iRecv",
                    MPI_Irecv(
                            buf.memory, (int) buf.count, buf.type.usable, source(source), tag(tag), comm.handle, OUT));
            request = new Request("recv", Abi.getHandle(OUT, 0), null, buf.type, null).receivingFrom(source);
            return request;
        } finally {
            handOver(lifetime, request);
        }
    }

    private static @Nullable Lifetime hold(Buf buf) {
        Lifetime lifetime = buf.memory.isNative() && buf.type.isPredefined() ? buf.lifetime() : null;
        if (lifetime != null) {
            lifetime.hold();
        }
        return lifetime;
    }

    private static void handOver(Lifetime lifetime, @Nullable Request request) {
        if (request == null) {
            lifetime.release();
        } else {
            request.lifetime = lifetime;
        }
    }
}
