package io.gatun.mpi.internal.call;

import static io.gatun.mpi.raw.mpi_h.MPI_ANY_SOURCE;
import static io.gatun.mpi.raw.mpi_h.MPI_ANY_TAG;
import static io.gatun.mpi.raw.mpi_h.MPI_BYTE;
import static io.gatun.mpi.raw.mpi_h.MPI_Get_elements_x;
import static io.gatun.mpi.raw.mpi_h.MPI_PROC_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_Status_set_elements_x;
import static io.gatun.mpi.raw.mpi_h.MPI_Test_cancelled;

import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Status;
import io.gatun.mpi.internal.frame.Errors;
import io.gatun.mpi.internal.frame.Slots;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Abi;
import org.jspecify.annotations.Nullable;

/** Reads a native status, at an address in some slots. */
public final class Statuses {
    /** Room for the status of any ABI. */
    static final int SLOT_BYTES = 32;

    /** The status of an operation that received nothing, such as a send. */
    public static final Status EMPTY = new Status(Mpi.ANY_SOURCE, Mpi.ANY_TAG, 0, null, false);

    static final Status CANCELLED = new Status(Mpi.ANY_SOURCE, Mpi.ANY_TAG, 0, null, true);

    private Statuses() {}

    static Status read(Slots slots, long status, @Nullable Type type) {
        return of(envelope(slots, status), bytes(slots, status), type);
    }

    /** Returns the source and the tag, which lie side by side in every ABI, as they are. */
    static long envelope(Slots slots, long status) {
        return slots.longAt(status + Abi.STATUS_SOURCE);
    }

    static Status of(long envelope, long bytes, @Nullable Type type) {
        int source = (int) envelope;
        int tag = (int) (envelope >> Integer.SIZE);
        // The library's special values are all negative.
        if ((source | tag) < 0) {
            return special(source, tag, bytes, type);
        }
        Datatype facade = Type.facadeOf(type);
        return new Status(source, tag, bytes, facade, false);
    }

    private static Status special(int source, int tag, long bytes, @Nullable Type type) {
        return source == MPI_PROC_NULL
                ? fromNobody(type)
                : new Status(
                        source == MPI_ANY_SOURCE ? Mpi.ANY_SOURCE : source,
                        tag == MPI_ANY_TAG ? Mpi.ANY_TAG : tag,
                        bytes,
                        Type.facadeOf(type),
                        false);
    }

    static Status fromNobody(@Nullable Type type) {
        return new Status(Mpi.PROC_NULL, Mpi.ANY_TAG, 0, Type.facadeOf(type), false);
    }

    static long bytes(Slots slots, long status) {
        // Both platforms are little-endian.
        long bytes = Native.COUNT_AT < 0 ? -1 : slots.longAt(status + Native.COUNT_AT);
        return bytes >>> 31 == 0 ? bytes : ask(status);
    }

    private static synchronized long ask(long status) {
        Errors.check("Status", MPI_Get_elements_x(status, MPI_BYTE, Native.SLOTS.base));
        return Native.SLOTS.longAt(Native.SLOTS.base);
    }

    static synchronized boolean cancelled(long status) {
        Errors.check("Status", MPI_Test_cancelled(status, Native.SLOTS.base));
        return Native.SLOTS.intAt(Native.SLOTS.base) != 0;
    }

    /** Apart, as it needs a running library. */
    private static final class Native {
        static final Slots SLOTS = new Slots(2 * SLOT_BYTES);

        /** Where a status holds the low half of its count of bytes, or -1. The next int is 0 unless that is large. */
        static final int COUNT_AT = search();

        /** The field is private, so it is found by having the library write it. */
        private static int search() {
            int mark = 0x12345678;
            long small = SLOTS.base;
            long large = small + SLOT_BYTES;
            Errors.check("Status", MPI_Status_set_elements_x(small, MPI_BYTE, mark));
            Errors.check("Status", MPI_Status_set_elements_x(large, MPI_BYTE, mark + (1L << 32)));
            for (int at = 0; at + Long.BYTES <= Abi.STATUS_BYTES; at += Integer.BYTES) {
                if (SLOTS.longAt(small + at) == mark && SLOTS.longAt(large + at) != mark) {
                    return at;
                }
            }
            return -1;
        }
    }
}
