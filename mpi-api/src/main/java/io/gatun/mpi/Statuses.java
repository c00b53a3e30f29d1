package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_ANY_SOURCE;
import static io.gatun.mpi.raw.mpi_h.MPI_ANY_TAG;
import static io.gatun.mpi.raw.mpi_h.MPI_BYTE;
import static io.gatun.mpi.raw.mpi_h.MPI_Get_count;
import static io.gatun.mpi.raw.mpi_h.MPI_Get_elements_x;
import static io.gatun.mpi.raw.mpi_h.MPI_PROC_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_Test_cancelled;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.mpi.raw.Abi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Reads a native status. */
final class Statuses {
    /** Room for the status of any ABI. */
    static final long SLOT_BYTES = 32;

    private Statuses() {}

    /** {@code scratch} has room for a long. */
    static Status read(MemorySegment status, MemorySegment scratch, @Nullable Datatype type) {
        int source = status.get(JAVA_INT, Abi.STATUS_SOURCE);
        if (source == MPI_PROC_NULL) {
            return fromNobody(type);
        }
        int tag = status.get(JAVA_INT, Abi.STATUS_TAG);
        return new Status(
                source == MPI_ANY_SOURCE ? Mpi.ANY_SOURCE : source,
                tag == MPI_ANY_TAG ? Mpi.ANY_TAG : tag,
                bytes(status, scratch),
                type,
                false);
    }

    static Status fromNobody(@Nullable Datatype type) {
        return new Status(Mpi.PROC_NULL, Mpi.ANY_TAG, 0, type, false);
    }

    static long bytes(MemorySegment status, MemorySegment scratch) {
        Errors.check("Status", MPI_Get_count(status, MPI_BYTE, scratch));
        int bytes = scratch.get(JAVA_INT, 0);
        return bytes >= 0 ? bytes : manyBytes(status);
    }

    private static long manyBytes(MemorySegment status) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_LONG);
            Errors.check("Status", MPI_Get_elements_x(status, MPI_BYTE, count));
            return count.get(JAVA_LONG, 0);
        }
    }

    static boolean cancelled(MemorySegment status, MemorySegment scratch) {
        Errors.check("Status", MPI_Test_cancelled(status, scratch));
        return scratch.get(JAVA_INT, 0) != 0;
    }
}
