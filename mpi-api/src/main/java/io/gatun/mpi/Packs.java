package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_Pack;
import static io.gatun.mpi.raw.mpi_h.MPI_Pack_external;
import static io.gatun.mpi.raw.mpi_h.MPI_Pack_external_size;
import static io.gatun.mpi.raw.mpi_h.MPI_Pack_size;
import static io.gatun.mpi.raw.mpi_h.MPI_Unpack;
import static io.gatun.mpi.raw.mpi_h.MPI_Unpack_external;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The native calls behind {@link Packing}. A null communicator means the external form. */
final class Packs {
    private static final String EXTERNAL = "external32";

    private Packs() {}

    static long size(@Nullable Comm comm, Datatype type, long count) {
        try (Call call = Call.enter(comm == null ? "packExternalSize" : "packSize")) {
            type.requireAddressable(call, count);
            return size(call, comm, type, count);
        }
    }

    private static long size(Call call, @Nullable Comm comm, Datatype type, long count) {
        long each = chunk(call, type);
        return count / each * chunkSize(call, comm, type, count < each ? 0 : each)
                + chunkSize(call, comm, type, count % each);
    }

    /** Returns how many elements one native call takes: positions are ints. */
    private static long chunk(Call call, Datatype type) {
        return Math.max(1, (1 << 30) / Math.max(1, call.narrow(type.size(), "an element")));
    }

    private static long chunkSize(Call call, @Nullable Comm comm, Datatype type, long count) {
        return comm == null
                ? call.longResult(
                        MPI_Pack_external_size(call.allocateFrom(EXTERNAL), (int) count, type.handle(call), call.out))
                : call.intResult(MPI_Pack_size((int) count, type.handle(call), comm.handle(call), call.out));
    }

    static long move(String function, @Nullable Comm comm, Buf data, Buf packed, long position, boolean packs) {
        try (Call call = Call.enter(function)) {
            if (packed.type.size() != 1 || !packed.type.isContiguous()) {
                throw call.refuse(ErrorClass.TYPE, "needs a packed buffer of bytes, not of " + packed.type);
            }
            long needed = size(call, comm, data.type, data.count);
            if (position < 0 || needed > packed.count - position) {
                throw call.refuse(
                        ErrorClass.TRUNCATE,
                        "needs " + needed + " bytes from position " + position + ", but the packed buffer holds "
                                + packed.count);
            }
            Overlap.refuse(call, data, packed.slice(position, needed));
            long end = position;
            long each = chunk(call, data.type);
            for (long done = 0; done < data.count && needed > 0; done += each) {
                Buf part = data.count <= each ? data : data.slice(done, Math.min(each, data.count - done));
                end += moveChunk(
                        function, comm, part, packed.slice(end, chunkSize(call, comm, part.type, part.count)), packs);
            }
            return end;
        }
    }

    private static long moveChunk(String function, @Nullable Comm comm, Buf data, Buf packed, boolean packs) {
        try (Call call = Call.enter(function)) {
            Operand values = packs ? call.reads(data) : call.writes(data);
            Operand bytes = packs ? call.writes(packed) : call.reads(packed);
            int count = (int) values.count;
            MemorySegment at = call.out.fill((byte) 0);
            int code;
            if (comm == null) {
                MemorySegment name = call.allocateFrom(EXTERNAL);
                code = packs
                        ? MPI_Pack_external(name, values.address, count, values.type, bytes.address, bytes.count, at)
                        : MPI_Unpack_external(name, bytes.address, bytes.count, at, values.address, count, values.type);
            } else {
                code = packs
                        ? MPI_Pack(
                                values.address,
                                count,
                                values.type,
                                bytes.address,
                                (int) bytes.count,
                                at,
                                comm.handle(call))
                        : MPI_Unpack(
                                bytes.address,
                                (int) bytes.count,
                                at,
                                values.address,
                                count,
                                values.type,
                                comm.handle(call));
            }
            long used = comm == null ? call.longResult(code) : call.intResult(code);
            bytes.storingOnly(used);
            call.finish(code);
            return used;
        }
    }
}
