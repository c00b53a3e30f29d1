package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_ANY_SOURCE;
import static io.gatun.mpi.raw.mpi_h.MPI_ANY_TAG;
import static io.gatun.mpi.raw.mpi_h.MPI_Recv;
import static io.gatun.mpi.raw.mpi_h.MPI_Send;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.gatun.loader.internal.memory.Pins;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.mpi_bare;
import java.lang.foreign.MemorySegment;

/** {@link QuickPath} for a caller that has no {@link Buf} to reuse, and would pay for a new one in every call. */
final class LenientPath {
    private LenientPath() {}

    private static boolean applies(Comm comm, MemorySegment memory, int count, Datatype type, int rank, int tag) {
        long bytes = count * type.size();
        return QuickPath.admits(comm, type, rank, tag)
                && type.isContiguous()
                && count > 0
                && bytes <= memory.byteSize()
                && bytes < (memory.isNative() ? Integer.MAX_VALUE : Pins.WORTHWHILE_BYTES);
    }

    static boolean send(Comm comm, MemorySegment memory, int count, Datatype type, int destination, int tag) {
        if (!applies(comm, memory, count, type, destination, tag)) {
            return false;
        }
        if (memory.isNative()) {
            Errors.check("send", MPI_Send(memory, count, type.usable, destination, tag, comm.handle));
        } else {
            MemorySegment.copy(memory, 0, QuickPath.STAGING, 0, count * type.size());
            Errors.check(
                    "send", mpi_bare.MPI_Send(QuickPath.STAGING_AT, count, type.usable, destination, tag, comm.handle));
        }
        return true;
    }

    static long recv(Comm comm, MemorySegment memory, int count, Datatype type, int source, int tag) {
        boolean anySource = source == Mpi.ANY_SOURCE;
        boolean anyTag = tag == Mpi.ANY_TAG;
        if (!applies(comm, memory, count, type, anySource ? 0 : source, anyTag ? 0 : tag) || memory.isReadOnly()) {
            return -1;
        }
        int from = anySource ? MPI_ANY_SOURCE : source;
        int with = anyTag ? MPI_ANY_TAG : tag;
        if (memory.isNative()) {
            Errors.check("recv", MPI_Recv(memory, count, type.usable, from, with, comm.handle, QuickPath.STATUS));
            return QuickPath.fewBytes();
        }
        Errors.check(
                "recv",
                mpi_bare.MPI_Recv(
                        QuickPath.STAGING_AT, count, type.usable, from, with, comm.handle, QuickPath.STATUS_AT));
        long bytes = QuickPath.fewBytes();
        MemorySegment.copy(QuickPath.STAGING, 0, memory, 0, bytes);
        return bytes;
    }

    static int lastSource() {
        return QuickPath.STATUS.get(JAVA_INT, Abi.STATUS_SOURCE);
    }

    static int lastTag() {
        return QuickPath.STATUS.get(JAVA_INT, Abi.STATUS_TAG);
    }
}
