package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_Win_allocate;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_allocate_shared;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_create;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_create_dynamic;
import static java.lang.foreign.ValueLayout.ADDRESS;

import io.gatun.loader.internal.memory.Lifetime;
import java.lang.foreign.MemorySegment;
import java.util.Map;

/** The native calls behind {@link OneSided}. */
final class Windows {
    /** MPICH 4.0 puts data at the wrong address in a part that follows one whose size is not a multiple of 16. */
    private static final long PADDING = 64;

    private Windows() {}

    @SuppressWarnings("restricted") // MPI has allocated this much.
    static Win allocate(Comm comm, Win.Flavor flavor, Datatype type, long count, Map<String, String> info) {
        boolean shared = flavor == Win.Flavor.SHARED;
        try (Call call = Call.enter(shared ? "winAllocateShared" : "winAllocate", Form.BLOCKING)) {
            long handle = comm.intraHandle(call);
            int unit = unit(call, type);
            type.requireWithin(call.function(), count, Long.MAX_VALUE / 2);
            long bytes = Math.max(type.span(count), count * unit);
            long hints = Infos.of(call, info);
            CollectiveCheck.agree(call, comm);
            long win = call.handleResult(
                    shared
                            ? MPI_Win_allocate_shared(bytes, unit, hints, handle, call.out2, call.out)
                            : MPI_Win_allocate(
                                    Math.ceilDiv(bytes, PADDING) * PADDING, unit, hints, handle, call.out2, call.out));
            // Before the exchange of sizes, which no rank leaves until all have come, so that no put is wiped out.
            MemorySegment memory = call.out2.get(ADDRESS, 0).reinterpret(bytes).fill((byte) 0);
            return new Win(call, comm, win, flavor, memory, null, Targets.exchange(call, comm, bytes, unit));
        }
    }

    static Win create(Comm comm, Buf memory, Map<String, String> info) {
        try (Call call = Call.enter("winCreate", Form.BLOCKING)) {
            long handle = comm.intraHandle(call);
            int unit = unit(call, memory.type);
            long hints = Infos.of(call, info);
            Lifetime held = hold(call, memory);
            try {
                CollectiveCheck.agree(call, comm);
                long win = call.handleResult(
                        MPI_Win_create(memory.memory, memory.capacity, unit, hints, handle, call.out));
                Targets targets = Targets.exchange(call, comm, memory.capacity, unit);
                return new Win(call, comm, win, Win.Flavor.CREATE, memory.memory, held, targets);
            } catch (RuntimeException e) {
                held.release();
                throw e;
            }
        }
    }

    static Win dynamic(Comm comm, Map<String, String> info) {
        try (Call call = Call.enter("winCreateDynamic", Form.BLOCKING)) {
            long handle = comm.intraHandle(call);
            long hints = Infos.of(call, info);
            CollectiveCheck.agree(call, comm);
            long win = call.handleResult(MPI_Win_create_dynamic(hints, handle, call.out));
            return new Win(call, comm, win, Win.Flavor.DYNAMIC, MemorySegment.NULL, null, new Regions(comm));
        }
    }

    /** Keeps memory alive that other ranks will write to at any time. */
    static Lifetime hold(Call call, Buf memory) {
        memory.requireUsable(call, true);
        if (!memory.isNative()) {
            throw call.refuse(
                    ErrorClass.BUFFER,
                    "cannot expose a Java array, which the collector moves: use winAllocate, or mpi.arena()");
        }
        Lifetime lifetime = memory.requireLifetime(call);
        lifetime.hold();
        return lifetime;
    }

    private static int unit(Call call, Datatype type) {
        if (type.extent() <= 0) {
            throw call.refuse(ErrorClass.DISP, "needs a type with a positive extent, but has " + type.extent());
        }
        return call.narrow(type.extent(), "an extent");
    }
}
