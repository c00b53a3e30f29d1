package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_ANY_SOURCE;
import static io.gatun.mpi.raw.mpi_h.MPI_ANY_TAG;
import static io.gatun.mpi.raw.mpi_h.MPI_BYTE;
import static io.gatun.mpi.raw.mpi_h.MPI_Recv;
import static io.gatun.mpi.raw.mpi_h.MPI_SUCCESS;
import static io.gatun.mpi.raw.mpi_h.MPI_Send;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.gatun.loader.internal.memory.Lifetime;
import io.gatun.loader.internal.memory.Pins;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.mpi_bare;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The usual send and receive, in as few instructions as the checks allow: on the main thread, with plain arguments,
 * from native memory or a small array. Anything else, and every refusal, is left to {@link Messaging}.
 */
final class QuickPath {
    // Only the main thread uses these, and never from a callback.
    static final MemorySegment STAGING = Arena.global().allocate(Pins.WORTHWHILE_BYTES, 64);
    static final MemorySegment STATUS = Arena.global().allocate(Statuses.SLOT_BYTES, Long.BYTES);
    private static final MemorySegment OUT = Arena.global().allocate(Long.BYTES, Long.BYTES);
    static final long STAGING_AT = STAGING.address();
    static final long STATUS_AT = STATUS.address();
    private static final long OUT_AT = OUT.address();

    private QuickPath() {}

    private static boolean applies(Comm comm, Buf buf, int rank, int tag) {
        return buf.plain && admits(comm, buf.type, rank, tag);
    }

    static boolean admits(Comm comm, Datatype type, int rank, int tag) {
        return Gate.isIdleMain()
                && !Trace.on
                && (type.usable != 0 || (type.isPredefined() && type.handle() != 0))
                && Integer.compareUnsigned(rank, comm.peers) < 0
                && Integer.compareUnsigned(tag, Comm.tagBound) <= 0;
    }

    private static boolean appliesToReceive(Comm comm, Buf buf, int source, int tag) {
        return applies(comm, buf, source == Mpi.ANY_SOURCE ? 0 : source, tag == Mpi.ANY_TAG ? 0 : tag)
                && !buf.memory.isReadOnly();
    }

    private static boolean isSmallArray(Buf buf) {
        return buf.type.isContiguous() && buf.payloadBytes() < Pins.WORTHWHILE_BYTES;
    }

    /** Returns what keeps native memory alive while only its address is passed, or null if the JDK must see to that. */
    static @Nullable Lifetime lifetimeOf(Buf buf) {
        return buf.memory.scope().isAlive() ? buf.lifetime() : null;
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
        if (buf.memory.isNative()) {
            Errors.check("send", sendNative(comm, buf, destination, tag));
            return true;
        }
        if (!isSmallArray(buf)) {
            return false;
        }
        MemorySegment.copy(buf.memory, 0, STAGING, 0, buf.payloadBytes());
        Errors.check("send", sendFrom(STAGING_AT, comm, buf, destination, tag));
        return true;
    }

    private static int sendNative(Comm comm, Buf buf, int destination, int tag) {
        Lifetime lifetime = lifetimeOf(buf);
        if (lifetime == null) {
            return MPI_Send(buf.memory, (int) buf.count, buf.type.usable, destination, tag, comm.handle);
        }
        lifetime.enter();
        try {
            return sendFrom(buf.memory.address(), comm, buf, destination, tag);
        } finally {
            lifetime.exit();
        }
    }

    private static int sendFrom(long address, Comm comm, Buf buf, int destination, int tag) {
        return mpi_bare.MPI_Send(address, (int) buf.count, buf.type.usable, destination, tag, comm.handle);
    }

    /** Returns whether it has received a message, whose {@link #status} can then be read. */
    static boolean recv(Comm comm, Buf buf, int source, int tag) {
        if (!appliesToReceive(comm, buf, source, tag)) {
            return false;
        }
        if (buf.memory.isNative()) {
            Errors.check("recv", recvNative(comm, buf, source(source), tag(tag)));
            return true;
        }
        if (!isSmallArray(buf)) {
            return false;
        }
        Errors.check("recv", recvInto(STAGING_AT, comm, buf, source(source), tag(tag)));
        MemorySegment.copy(STAGING, 0, buf.memory, 0, fewBytes());
        return true;
    }

    private static int recvNative(Comm comm, Buf buf, int source, int tag) {
        Lifetime lifetime = lifetimeOf(buf);
        if (lifetime == null) {
            return MPI_Recv(buf.memory, (int) buf.count, buf.type.usable, source, tag, comm.handle, STATUS);
        }
        lifetime.enter();
        try {
            return recvInto(buf.memory.address(), comm, buf, source, tag);
        } finally {
            lifetime.exit();
        }
    }

    private static int recvInto(long address, Comm comm, Buf buf, int source, int tag) {
        return mpi_bare.MPI_Recv(address, (int) buf.count, buf.type.usable, source, tag, comm.handle, STATUS_AT);
    }

    static Status status(Buf buf) {
        long bytes = buf.payloadBytes() <= Integer.MAX_VALUE ? fewBytes() : Statuses.bytes(STATUS, OUT);
        return new Status(
                STATUS.get(JAVA_INT, Abi.STATUS_SOURCE), STATUS.get(JAVA_INT, Abi.STATUS_TAG), bytes, buf.type, false);
    }

    /** Returns the size of the last message, which is known to fit an int. */
    static long fewBytes() {
        return ByteCount.OFFSET >= 0 ? STATUS.get(JAVA_INT, ByteCount.OFFSET) : Statuses.bytes(STATUS, OUT);
    }

    /** Where a status holds its count of bytes. The field is private, so it is found by having the library write it. */
    private static final class ByteCount {
        static final long OFFSET = find();

        private static long find() {
            int mark = 0x12345678;
            MemorySegment status = Arena.global().allocate(Statuses.SLOT_BYTES, Long.BYTES);
            Errors.check("recv", mpi_bare.MPI_Status_set_elements(status.address(), MPI_BYTE, mark));
            for (long at = 0; at < Abi.STATUS_BYTES; at += Integer.BYTES) {
                if (status.get(JAVA_INT, at) == mark) {
                    return at;
                }
            }
            return -1;
        }
    }

    static @Nullable Request iSend(Comm comm, Buf buf, int destination, int tag) {
        Lifetime lifetime = applies(comm, buf, destination, tag) ? hold(buf) : null;
        if (lifetime == null) {
            return null;
        }
        int code = mpi_bare.MPI_Isend(
                buf.memory.address(), (int) buf.count, buf.type.usable, destination, tag, comm.handle, OUT_AT);
        return started("send", code, lifetime, null);
    }

    static @Nullable Request iRecv(Comm comm, Buf buf, int source, int tag) {
        Lifetime lifetime = appliesToReceive(comm, buf, source, tag) ? hold(buf) : null;
        if (lifetime == null) {
            return null;
        }
        int code = mpi_bare.MPI_Irecv(
                buf.memory.address(), (int) buf.count, buf.type.usable, source(source), tag(tag), comm.handle, OUT_AT);
        return started("recv", code, lifetime, buf.type).receivingFrom(source);
    }

    private static @Nullable Lifetime hold(Buf buf) {
        Lifetime lifetime = buf.memory.isNative() && buf.type.isPredefined() ? lifetimeOf(buf) : null;
        if (lifetime != null) {
            lifetime.hold();
        }
        return lifetime;
    }

    private static Request started(String operation, int code, Lifetime lifetime, @Nullable Datatype received) {
        if (code != MPI_SUCCESS) {
            lifetime.release();
            throw Errors.of(Form.NONBLOCKING.nameOf(operation), code);
        }
        Request request = new Request(operation, Abi.getHandle(OUT, 0), null, received, null);
        request.lifetime = lifetime;
        return request;
    }
}
