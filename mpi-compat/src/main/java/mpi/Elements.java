package mpi;

import io.gatun.mpi.Buf;
import org.jspecify.annotations.Nullable;

/**
 * One side of a call, as the program gave it. Nothing is checked until it is viewed, since it may mean nothing on this
 * rank.
 */
record Elements(
        @Nullable Object buffer, int count, @Nullable Datatype type) {
    io.gatun.mpi.Datatype core() {
        return Refusal.ifNull(type, MPI.ERR_TYPE, "a datatype").core();
    }

    long bytes() {
        return count * core().size();
    }

    Buf view() {
        return view(1);
    }

    /** Views a block of the count for each of so many ranks. */
    Buf view(int blocks) {
        return Buffers.view(buffer, 0, (long) count * blocks, core());
    }

    /** Returns the same bytes in another predefined type, for a call that sends ints and receives bytes. */
    Elements typedLike(@Nullable Datatype other) {
        if (type == null || other == null || type.equals(other) || !type.isPlain() || !other.isPlain()) {
            return this;
        }
        long size = other.core().size();
        return bytes() % size == 0 ? new Elements(buffer, Math.toIntExact(bytes() / size), other) : this;
    }

    /** Returns this side cut down to what the other side of the same rank sends it. */
    Elements receiving(long sentBytes) {
        requireRoom(sentBytes, bytes());
        return sentBytes == bytes() ? this : new Elements(buffer, (int) (sentBytes / core().size()), type);
    }

    static void requireRoom(long sentBytes, long roomBytes) {
        if (sentBytes > roomBytes && roomBytes >= 0) {
            throw new Refusal(
                    MPI.ERR_TRUNCATE,
                    "the call sends blocks of " + sentBytes + " bytes, but its receive count has room for "
                            + roomBytes);
        }
    }
}
