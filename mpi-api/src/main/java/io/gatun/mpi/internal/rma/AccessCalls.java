package io.gatun.mpi.internal.rma;

import static io.gatun.mpi.internal.memory.Operand.Access.READ;
import static io.gatun.mpi.internal.memory.Operand.Access.WRITE;
import static io.gatun.mpi.raw.mpi_h.MPI_Accumulate;
import static io.gatun.mpi.raw.mpi_h.MPI_Get;
import static io.gatun.mpi.raw.mpi_h.MPI_Get_accumulate;
import static io.gatun.mpi.raw.mpi_h.MPI_Put;
import static io.gatun.mpi.raw.mpi_h.MPI_Raccumulate;
import static io.gatun.mpi.raw.mpi_h.MPI_Rget;
import static io.gatun.mpi.raw.mpi_h.MPI_Rget_accumulate;
import static io.gatun.mpi.raw.mpi_h.MPI_Rput;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Request;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.comm.Counts;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.frame.Subject;
import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.memory.LargeCounts;
import io.gatun.mpi.internal.memory.Operand;
import io.gatun.mpi.internal.memory.Overlap;
import io.gatun.mpi.internal.op.Operator;
import io.gatun.mpi.internal.type.BasicType;
import io.gatun.mpi.internal.type.NativeTypes;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.internal.type.TypeMap;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.BriefCalls;
import io.gatun.mpi.raw.Form;

/** The native calls behind the puts, gets and accumulations of {@code RemoteAccess}. */
public final class AccessCalls {
    public enum Kind {
        PUT("rPut"),
        GET("rGet"),
        ACCUMULATE("rAccumulate"),
        GET_ACCUMULATE("rGetAccumulate");

        final String requested;

        Kind(String requested) {
            this.requested = requested;
        }

        boolean fetches() {
            return this == GET || this == GET_ACCUMULATE;
        }

        boolean accumulates() {
            return this == ACCUMULATE || this == GET_ACCUMULATE;
        }

        /** Makes the native call, with a request if there is a place for one. It ignores what it has no use for. */
        int start(
                long out,
                long outCount,
                long outType,
                long in,
                long inCount,
                long inType,
                int target,
                long at,
                long count,
                long type,
                long op,
                long win,
                long request) {
            if (request == 0) {
                return switch (this) {
                    case PUT -> MPI_Put(out, outCount, outType, target, at, count, type, win);
                    case GET -> MPI_Get(in, inCount, inType, target, at, count, type, win);
                    case ACCUMULATE -> MPI_Accumulate(out, outCount, outType, target, at, count, type, op, win);
                    case GET_ACCUMULATE ->
                        MPI_Get_accumulate(
                                out, outCount, outType, in, inCount, inType, target, at, count, type, op, win);
                };
            }
            return switch (this) {
                case PUT -> MPI_Rput(out, outCount, outType, target, at, count, type, win, request);
                case GET -> MPI_Rget(in, inCount, inType, target, at, count, type, win, request);
                case ACCUMULATE -> MPI_Raccumulate(out, outCount, outType, target, at, count, type, op, win, request);
                case GET_ACCUMULATE ->
                    MPI_Rget_accumulate(
                            out, outCount, outType, in, inCount, inType, target, at, count, type, op, win, request);
            };
        }
    }

    private static final boolean LOSES_TAIL = Defect.LOCAL_COPY_LOSES_TAIL.isPresent();
    /** A copy of so much takes well under a microsecond. */
    private static final long BRIEF_BYTES = 8 * 1024;

    private static final long COPY_BYTES = 64 * 1024;
    private static final boolean MISPLACES = Defect.MISPLACES_ACROSS_PACKETS.isPresent();
    /** Less than any transport's packet. */
    static final long PACKET_BYTES = 1024;

    private AccessCalls() {}

    /** Starts an access with one buffer, which a synchronisation will complete. */
    public static void issue(Window win, Kind kind, Buffer local, int target, long at, Type layout, Operator op) {
        boolean get = kind == Kind.GET;
        try (Call call = kind == Kind.PUT
                ? Call.enter("put", Form.NONBLOCKING)
                : get ? Call.enter("get", Form.NONBLOCKING) : Call.enter("accumulate", Form.NONBLOCKING)) {
            long count = local.count;
            if (layout.bit == 0
                    || !layout.equals(local.type)
                    || !local.canOutliveCall()
                    || count == 0
                    || target == Mpi.PROC_NULL
                    || (kind == Kind.ACCUMULATE && SplitAccess.isNeeded(win, kind, op, layout, count))) {
                Buffer origin = get ? Buffer.NONE : local;
                Request _ = perform(call, win, kind, origin, get ? local : Buffer.NONE, target, at, layout, op, false);
                return;
            }
            // Both sides are a run of the same numbers, so they need no description of their own.
            long handle = win.handle(call);
            long operation = kind == Kind.ACCUMULATE ? accumulation(call, win, kind, op, layout) : 0;
            long to = admit(call, win, target, at, layout, count, false);
            boolean atOnce = win.quirks.endsAtOnce;
            if (atOnce) {
                call.endsAtOnce();
            }
            Operand data = get ? call.writes(local) : call.reads(local);
            int code = kind == Kind.ACCUMULATE
                    ? MPI_Accumulate(data.address, count, data.type, target, to, count, data.type, operation, handle)
                    : atOnce && call.bytes <= BRIEF_BYTES
                            ? BriefCalls.copy(get, data.address, count, data.type, target, to, handle)
                            : get
                                    ? MPI_Get(data.address, count, data.type, target, to, count, data.type, handle)
                                    : MPI_Put(data.address, count, data.type, target, to, count, data.type, handle);
            if (atOnce) {
                call.finish(code);
            } else {
                call.check(code);
                win.unflushed.add(call, target);
            }
        }
    }

    /** As {@link #issue}, with a buffer for each direction. */
    public static void getAccumulate(
            Window win, Buffer origin, Buffer result, int target, long at, Type layout, Operator op) {
        try (Call call = Call.enter("getAccumulate", Form.NONBLOCKING)) {
            Request _ = perform(call, win, Kind.GET_ACCUMULATE, origin, result, target, at, layout, op, false);
        }
    }

    public static Request request(
            Window win, Kind kind, Buffer origin, Buffer result, int target, long at, Type layout, Operator op) {
        try (Call call = Call.enter(kind.requested, Form.NONBLOCKING)) {
            return perform(call, win, kind, origin, result, target, at, layout, op, true);
        }
    }

    static Request perform(
            Call call,
            Window win,
            Kind kind,
            Buffer origin,
            Buffer result,
            int target,
            long at,
            Type layout,
            Operator op,
            boolean request) {
        long handle = win.handle(call);
        boolean fetches = kind.fetches();
        Buffer lead = fetches ? result : origin;
        lead.requireUsable(call, fetches);
        long count = Counts.convert(call, lead.type, lead.count, layout);
        long _ = layout.handle(call);
        long operation = kind.accumulates() ? combination(call, win, kind, origin, lead, layout, op) : 0;
        if (target == Mpi.PROC_NULL) {
            return Request.NULL;
        }
        // Open MPI's Java bindings take the request forms in any epoch.
        long to = admit(call, win, target, at, layout, count, request && !lead.lenient);
        if (count == 0) {
            return Request.NULL;
        }
        boolean split = SplitAccess.isNeeded(win, kind, op, layout, count);
        boolean pairs = kind.accumulates() && takesPairs(op, layout);
        boolean unlocked = request && !win.epochs.isLocked(target);
        boolean ownRequest = request && !split && (kind.accumulates() || !AccessRequests.endsEarly(lead, layout));
        ownRequest &= unlocked ? fetches : !AccessRequests.CRASH;
        // Without a lock nothing can be flushed: so data leaves from a copy, and arrives before this call returns.
        boolean waits = unlocked && fetches && !ownRequest;

        Operand out = bindOrigin(call, kind, origin, op, pairs, unlocked && !fetches);
        Operand in = fetches ? bind(call, call.operand(), result, WRITE, pairs) : out;
        if (ownRequest) {
            return call.finish(
                    start(call, kind, out, in, target, to, layout, count, pairs, operation, handle, call.request));
        }
        if (split || waits) {
            requireDense(call, origin, pairs);
            requireDense(call, result, pairs);
            SplitAccess pieces = new SplitAccess(call, win, kind, out, in, target, to, operation, waits);
            try {
                pieces.issue(op, layout, count);
            } catch (RuntimeException e) {
                // The library may still be using the memory, for the calls that it has accepted.
                call.discardResults();
                win.unflushed.add(call, target);
                throw e;
            }
        } else {
            call.check(start(call, kind, out, in, target, to, layout, count, pairs, operation, handle, 0));
        }
        if (!waits) {
            win.unflushed.add(call, target);
        }
        if (!request) {
            return Request.NULL;
        }
        return unlocked ? AccessRequests.done(call, win) : AccessRequests.flushing(call, win, target);
    }

    private static Operand bindOrigin(Call call, Kind kind, Buffer origin, Operator op, boolean pairs, boolean copied) {
        Operand out = call.operand();
        return kind == Kind.GET || op.equals(Operator.NO_OP)
                ? out.nothing()
                : bind(call, copied ? out.copied() : out, origin, READ, pairs);
    }

    /** Pairs reach the library as their predefined type, padding and all. Anything else reaches it dense. */
    private static Operand bind(Call call, Operand operand, Buffer buf, Operand.Access access, boolean pairs) {
        return (pairs ? operand.keepingLayout() : operand).bind(call, buf, access, buf.count, 1);
    }

    /** Makes the native call. */
    private static int start(
            Call call,
            Kind kind,
            Operand out,
            Operand in,
            int target,
            long at,
            Type layout,
            long elements,
            boolean pairs,
            long op,
            long win,
            long request) {
        long count = elements;
        long type = layout.plainHandle;
        if (type == 0 || count > Integer.MAX_VALUE) {
            Target described = describe(call, layout, elements, pairs);
            count = described.count;
            type = described.type;
        }
        return kind.start(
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
    }

    private record Target(long count, long type) {}

    /** Describes the target's layout in the plainest type that has it. */
    private static Target describe(Call call, Type layout, long elements, boolean pairs) {
        long count = elements;
        long extent = layout.extent();
        long type;
        if (!layout.isPredefined()) {
            layout.hold();
            call.defer(layout::release);
        }
        if (pairs) {
            type = layout.handle();
        } else if (layout.isContiguous()) {
            type = layout.denseHandle(call);
            count *= layout.units;
            extent /= layout.units;
        } else if (MISPLACES && layout.map.basic() == null && count * layout.size() > PACKET_BYTES) {
            type = whole(call, inBytes(layout.map).repeat(count, extent));
            count = 1;
        } else if (LOSES_TAIL && count > 1 && layout.map.dense() && count * layout.size() > COPY_BYTES) {
            type = whole(call, layout.map.repeat(count, extent));
            count = 1;
        } else {
            type = layout.flatHandle(call);
        }
        if (count > Integer.MAX_VALUE && !LargeCounts.NATIVE) {
            type = NativeTypes.temporaryRun(call, count, extent, type);
            count = 1;
        }
        return new Target(count, type);
    }

    /** Returns a type for this access alone. */
    private static long whole(Call call, TypeMap all) {
        return NativeTypes.part(call, NativeTypes.flat(call, all, all.low(), all.high() - all.low()));
    }

    private static TypeMap inBytes(TypeMap map) {
        return switch (map) {
            case TypeMap.Run run -> new TypeMap.Run(BasicType.BYTE, run.low(), run.size());
            case TypeMap.Repeat repeat ->
                inBytes(repeat.each()).repeat(repeat.count(), repeat.stride()).shift(repeat.offset());
            case TypeMap.Parts parts ->
                TypeMap.concat(parts.parts().stream().map(AccessCalls::inBytes).toList())
                        .shift(parts.offset());
        };
    }

    /** Checks the target, its range and the epoch, and returns the displacement for the library. */
    static long admit(Call call, Window win, int target, long at, Type layout, long count, boolean passive) {
        call.destination = win.member(call, target);
        call.sendTag = Subject.NONE;
        call.carries(count * layout.size());
        long to = count == 0
                ? 0
                : layout.bit != 0
                        ? win.targets.locate(call, target, at, 0, count * layout.size())
                        : locate(call, win, target, at, layout, count);
        if (passive) {
            win.epochs.requirePassive(call, target);
        } else {
            win.epochs.requireAccess(call, target);
        }
        return to;
    }

    private static long locate(Call call, Window win, int target, long at, Type layout, long count) {
        long last = (count - 1) * layout.extent();
        if (Math.multiplyHigh(count - 1, layout.extent()) != last >> 63 || Math.abs(last) > Long.MAX_VALUE / 2) {
            throw call.refuse(ErrorClass.RMA_RANGE, "cannot address " + count + " elements of " + layout);
        }
        return win.targets.locate(
                call, target, at, layout.map.low() + Math.min(0, last), layout.map.high() + Math.max(0, last));
    }

    /** Checks an accumulation's buffers against its operation and its target, and returns the operation's handle. */
    private static long combination(
            Call call, Window win, Kind kind, Buffer origin, Buffer lead, Type layout, Operator op) {
        long operation = accumulation(call, win, kind, op, layout);
        boolean pairs = takesPairs(op, layout);
        if (pairs) {
            win.quirks.requireAccumulable(call, layout);
        }
        requireCombinable(call, op, lead, layout, pairs);
        if (kind.fetches() && !op.equals(Operator.NO_OP)) {
            requireCombinable(call, op, origin, layout, pairs);
            requireAlike(call, origin, lead);
        }
        return operation;
    }

    public static long accumulation(Call call, Window win, Kind kind, Operator op, Type type) {
        if (kind == Kind.ACCUMULATE && op.equals(Operator.NO_OP)) {
            throw call.refuse(ErrorClass.OP, "does not take Op.NO_OP, which is for getAccumulate and fetchAndOp");
        }
        long handle = op.accumulateHandle(call, type);
        win.quirks.requireComputable(call, op, type);
        return handle;
    }

    /** Returns whether an accumulation's elements are pairs. */
    private static boolean takesPairs(Operator op, Type layout) {
        return layout.bit == 0
                && (layout.map.basic() == null || op.equals(Operator.MINLOC) || op.equals(Operator.MAXLOC));
    }

    private static void requireCombinable(Call call, Operator op, Buffer buf, Type layout, boolean pairs) {
        if (buf.type.equals(layout)) {
            return;
        }
        long _ = op.accumulateHandle(call, buf.type);
        if (buf.count > 0 && (pairs || buf.type.map.basic() != layout.map.basic())) {
            throw call.refuse(
                    ErrorClass.TYPE, "needs the same predefined type in " + buf.type + " as in the target's " + layout);
        }
    }

    private static void requireDense(Call call, Buffer buf, boolean pairs) {
        if (buf.device() != null && !pairs && !buf.type.isContiguous()) {
            throw call.refuse(
                    ErrorClass.BUFFER,
                    "cannot do this with gaps in device memory, which " + Abi.library()
                            + " would get wrong: use a contiguous buffer");
        }
    }

    private static void requireAlike(Call call, Buffer origin, Buffer result) {
        if (Counts.convert(call, origin.type, origin.count, result.type) != result.count) {
            throw call.refuse(ErrorClass.COUNT, "needs buffers of one length, but has " + origin + " and " + result);
        }
        Overlap.refuse(call, origin, result);
    }
}
