package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_Accumulate;
import static io.gatun.mpi.raw.mpi_h.MPI_Get;
import static io.gatun.mpi.raw.mpi_h.MPI_Get_accumulate;
import static io.gatun.mpi.raw.mpi_h.MPI_Put;
import static io.gatun.mpi.raw.mpi_h.MPI_Raccumulate;
import static io.gatun.mpi.raw.mpi_h.MPI_Rget;
import static io.gatun.mpi.raw.mpi_h.MPI_Rget_accumulate;
import static io.gatun.mpi.raw.mpi_h.MPI_Rput;

import io.gatun.loader.internal.memory.Lifetime;
import java.lang.foreign.MemorySegment;

/** The native calls behind the puts, gets and accumulations of {@link RemoteAccess}. */
final class Accesses {
    enum Kind {
        PUT("put", "rPut"),
        GET("get", "rGet"),
        ACCUMULATE("accumulate", "rAccumulate"),
        GET_ACCUMULATE("getAccumulate", "rGetAccumulate");

        final String plain;
        final String requested;

        Kind(String plain, String requested) {
            this.plain = plain;
            this.requested = requested;
        }
    }

    private Accesses() {}

    /** Starts an access that a synchronisation will complete. */
    static void issue(Win win, Kind kind, Buf origin, Buf result, int target, long at, Datatype layout, Op op) {
        Buf buf = kind == Kind.GET ? result : origin;
        Lifetime memory = kind != Kind.GET_ACCUMULATE && isDirect(buf) && layout.equals(buf.type) ? buf.lifetime : null;
        if (memory != null && target != Mpi.PROC_NULL) {
            direct(win, kind, buf, memory, target, at, op);
        } else {
            Request _ = general(win, kind, origin, result, target, at, layout, op, false);
        }
    }

    static Request request(Win win, Kind kind, Buf origin, Buf result, int target, long at, Datatype layout, Op op) {
        return general(win, kind, origin, result, target, at, layout, op, true);
    }

    private static boolean isDirect(Buf buf) {
        return buf.plain && buf.isNative() && buf.type.isPredefined();
    }

    /** Native memory of a predefined type needs nothing held but itself, so this allocates nothing. */
    private static void direct(Win win, Kind kind, Buf buf, Lifetime memory, int target, long at, Op op) {
        try (Call call = Call.enter(kind.plain, Form.BLOCKING)) {
            long handle = win.handle(call);
            buf.requireUsable(call, kind == Kind.GET);
            long to = admit(call, win, target, at, buf.type, buf.count, false);
            long type = buf.type.handle();
            int count = (int) buf.count;
            long operation = kind == Kind.ACCUMULATE ? accumulation(call, kind, op, buf.type) : 0;
            memory.hold();
            int code = kind == Kind.PUT
                    ? MPI_Put(buf.memory(), count, type, target, to, count, type, handle)
                    : kind == Kind.GET
                            ? MPI_Get(buf.memory(), count, type, target, to, count, type, handle)
                            : MPI_Accumulate(buf.memory(), count, type, target, to, count, type, operation, handle);
            win.unflushed.add(target, memory, null);
            call.check(code);
        }
    }

    private static Request general(
            Win win, Kind kind, Buf origin, Buf result, int target, long at, Datatype layout, Op op, boolean request) {
        try (Call call = Call.enter(request ? kind.requested : kind.plain, Form.NONBLOCKING)) {
            long handle = win.handle(call);
            boolean fetches = kind == Kind.GET || kind == Kind.GET_ACCUMULATE;
            boolean sends = kind != Kind.GET && !(fetches && op.equals(Op.NO_OP));
            Buf lead = fetches ? result : origin;
            lead.requireUsable(call, fetches);
            long count = Shapes.convert(call, lead.type, lead.count, layout);
            long type = layout.handle(call);
            long operation = 0;
            if (kind == Kind.ACCUMULATE || kind == Kind.GET_ACCUMULATE) {
                operation = accumulation(call, kind, op, layout);
                long _ = op.accumulateHandle(call, lead.type);
            }
            if (sends && fetches) {
                requireAlike(call, origin, result, op);
            }
            if (target == Mpi.PROC_NULL) {
                return Request.NULL;
            }
            long to = admit(call, win, target, at, layout, count, request);
            if (count == 0) {
                return Request.NULL;
            }
            Operand out = sends ? call.reads(origin) : call.operand().nothing();
            Operand in = fetches ? call.writes(result) : out;
            if (!layout.isPredefined()) {
                layout.hold();
                call.defer(layout::release);
            }
            if (count > Integer.MAX_VALUE && !LargeCounts.NATIVE) {
                type = NativeTypes.temporaryRun(call, count, layout.extent(), type);
                count = 1;
            }
            if (request) {
                return call.finish(start(kind, out, in, target, to, count, type, operation, handle, call.request));
            }
            call.check(start(kind, out, in, target, to, count, type, operation, handle));
            win.unflushed.add(target, null, call.detach());
            return Request.NULL;
        }
    }

    private static int start(
            Kind kind, Operand out, Operand in, int target, long at, long count, long type, long op, long win) {
        return switch (kind) {
            case PUT -> MPI_Put(out.address, out.count, out.type, target, at, count, type, win);
            case GET -> MPI_Get(in.address, in.count, in.type, target, at, count, type, win);
            case ACCUMULATE -> MPI_Accumulate(out.address, out.count, out.type, target, at, count, type, op, win);
            case GET_ACCUMULATE ->
                MPI_Get_accumulate(
                        out.address,
                        out.count,
                        out.type,
                        in.address,
                        in.count,
                        in.type,
                        target,
                        at,
                        count,
                        type,
                        op,
                        win);
        };
    }

    private static int start(
            Kind kind,
            Operand out,
            Operand in,
            int target,
            long at,
            long count,
            long type,
            long op,
            long win,
            MemorySegment request) {
        return switch (kind) {
            case PUT -> MPI_Rput(out.address, out.count, out.type, target, at, count, type, win, request);
            case GET -> MPI_Rget(in.address, in.count, in.type, target, at, count, type, win, request);
            case ACCUMULATE ->
                MPI_Raccumulate(out.address, out.count, out.type, target, at, count, type, op, win, request);
            case GET_ACCUMULATE ->
                MPI_Rget_accumulate(
                        out.address,
                        out.count,
                        out.type,
                        in.address,
                        in.count,
                        in.type,
                        target,
                        at,
                        count,
                        type,
                        op,
                        win,
                        request);
        };
    }

    /** Checks the target, its range and the epoch, and returns the displacement for the library. */
    static long admit(Call call, Win win, int target, long at, Datatype layout, long count, boolean passive) {
        call.traced(win.member(call, target), count * layout.size());
        long to = 0;
        if (count > 0) {
            long last = (count - 1) * layout.extent();
            if (Math.multiplyHigh(count - 1, layout.extent()) != last >> 63 || Math.abs(last) > Long.MAX_VALUE / 2) {
                throw call.refuse(ErrorClass.RMA_RANGE, "cannot address " + count + " elements of " + layout);
            }
            to = win.targets.locate(
                    call, target, at, layout.map.low() + Math.min(0, last), layout.map.high() + Math.max(0, last));
        }
        if (passive) {
            win.epochs.requirePassive(call, target);
        } else {
            win.epochs.requireAccess(call, target);
        }
        return to;
    }

    private static long accumulation(Call call, Kind kind, Op op, Datatype type) {
        if (kind == Kind.ACCUMULATE && op.equals(Op.NO_OP)) {
            throw call.refuse(ErrorClass.OP, "does not take Op.NO_OP, which is for getAccumulate and fetchAndOp");
        }
        return op.accumulateHandle(call, type);
    }

    private static void requireAlike(Call call, Buf origin, Buf result, Op op) {
        long _ = op.accumulateHandle(call, origin.type);
        if (Shapes.convert(call, origin.type, origin.count, result.type) != result.count) {
            throw call.refuse(ErrorClass.COUNT, "needs buffers of one length, but has " + origin + " and " + result);
        }
        Overlap.refuse(call, origin, result);
    }
}
