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

    private static final int NOWHERE = -1;

    /** Where a status holds the low half of its count of bytes. The int after that is 0 unless the count is large. */
    private static int countAt = NOWHERE;

    private static boolean searched;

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
        int at = countAt;
        // Both platforms are little-endian.
        long bytes = at == NOWHERE ? -1 : slots.longAt(status + at);
        return bytes >>> 31 == 0 ? bytes : ask(status);
    }

    private static synchronized long ask(long status) {
        Slots answer = Answer.SLOTS;
        if (!searched) {
            countAt = search(answer);
            searched = true;
        }
        Errors.check("Status", MPI_Get_elements_x(status, MPI_BYTE, answer.base));
        return answer.longAt(answer.base);
    }

    /** The field is private, so it is found by having the library write it. */
    private static int search(Slots slots) {
        int mark = 0x12345678;
        long small = slots.base;
        long large = small + SLOT_BYTES;
        Errors.check("Status", MPI_Status_set_elements_x(small, MPI_BYTE, mark));
        Errors.check("Status", MPI_Status_set_elements_x(large, MPI_BYTE, mark + (1L << 32)));
        for (int at = 0; at + Long.BYTES <= Abi.STATUS_BYTES; at += Integer.BYTES) {
            if (slots.longAt(small + at) == mark && slots.longAt(large + at) != mark) {
                return at;
            }
        }
        return NOWHERE;
    }

    static synchronized boolean cancelled(long status) {
        Errors.check("Status", MPI_Test_cancelled(status, Answer.SLOTS.base));
        return Answer.SLOTS.intAt(Answer.SLOTS.base) != 0;
    }

    private static final class Answer {
        static final Slots SLOTS = new Slots(2 * SLOT_BYTES);
    }
}
