package io.gatun.mpi.internal.collective;

import static io.gatun.mpi.internal.memory.Operand.Access.READ;
import static io.gatun.mpi.internal.memory.Operand.Access.UPDATE;
import static io.gatun.mpi.internal.memory.Operand.Access.WRITE;
import static io.gatun.mpi.raw.mpi_h.MPI_Allreduce;
import static io.gatun.mpi.raw.mpi_h.MPI_Exscan;
import static io.gatun.mpi.raw.mpi_h.MPI_Reduce;
import static io.gatun.mpi.raw.mpi_h.MPI_Reduce_local;
import static io.gatun.mpi.raw.mpi_h.MPI_Reduce_scatter;
import static io.gatun.mpi.raw.mpi_h.MPI_Reduce_scatter_block;
import static io.gatun.mpi.raw.mpi_h.MPI_Scan;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Request;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.comm.CollectiveCheck;
import io.gatun.mpi.internal.comm.Communicator;
import io.gatun.mpi.internal.comm.Counts;
import io.gatun.mpi.internal.comm.MixedJob;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.memory.BlockList;
import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.memory.LargeCounts;
import io.gatun.mpi.internal.memory.Operand;
import io.gatun.mpi.internal.memory.Overlap;
import io.gatun.mpi.internal.op.OpRepairs;
import io.gatun.mpi.internal.op.Operator;
import io.gatun.mpi.internal.op.UserOp;
import io.gatun.mpi.internal.type.NativeTypes;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Form;
import java.util.Arrays;

/** The native calls behind {@code Reductions}. A derived type's elements go packed: see {@link UserOp}. */
public final class ReductionCalls {
    private ReductionCalls() {}

    /** Reduces one value, which is the first bytes of a long: both platforms are little-endian. */
    public static long allReduce(Communicator comm, Type type, long value, Operator op) {
        try (Call call = Call.enter("allReduce", Form.BLOCKING)) {
            long handle = comm.handle(call);
            long operation = op.handle(call, type, 1);
            call.carries(type.size());
            CollectiveCheck.agree(call, comm, Mpi.UNDEFINED, type, 1, op);
            call.setLong(call.out2, value);
            return call.longResult(MPI_Allreduce(call.out2, call.out, 1, type.handle(), operation, handle));
        }
    }

    public static Request allReduce(Communicator comm, Form form, Buffer send, Buffer receive, Operator op) {
        try (Call call = Call.enter("allReduce", form)) {
            long handle = comm.handle(call);
            Operand out = call.operand();
            Operand in = call.operand();
            long count = bind(call, comm, send, out, receive, in, op);
            long operation = operation(call, comm, Mpi.UNDEFINED, op, send, receive, count);
            return call.finish(
                    MPI_Allreduce(form, out.address, in.address, in.count, in.type, operation, handle, call.request));
        }
    }

    public static Request reduce(Communicator comm, Form form, Buffer send, Buffer receive, Operator op, int root) {
        try (Call call = Call.enter("reduce", form)) {
            int at = comm.root(call, root);
            Operand out = call.operand();
            Operand in = call.operand();
            long operation;
            if (Counts.needsAByte(call, comm, root, comm.isRoot(root) || send.isInPlace() ? receive : send)) {
                Buffer oneByte = Buffer.of(new byte[1]);
                bind(call, out, oneByte, READ, 1, 1);
                bind(call, in, oneByte, WRITE, 1, 1);
                operation = operation(call, comm, root, Operator.BOR, oneByte, oneByte, 1);
            } else if (comm.isRoot(root) && !comm.isInter()) {
                long count = send.isInPlace() ? receive.count : send.count;
                if (root != 0
                        && receive.device() == null
                        && (send.isInPlace() || isSame(send, receive))
                        && Defect.REDUCE_IN_PLACE_CRASHES.isPresent()) {
                    bind(call, out.copied(), receive, READ, count, 1, packs(op, receive));
                    bind(call, in, receive, WRITE, count, 1, packs(op, receive));
                } else {
                    bind(call, comm, send, out, receive, in, op);
                }
                operation = operation(call, comm, root, op, send, receive, count);
            } else if (comm.isRoot(root)) {
                // MPICH 4.0 refuses a null send buffer here, though it reads none.
                out.unusedLike(call, bind(call, in, receive, WRITE, receive.count, 1, packs(op, receive)));
                operation = operation(call, comm, root, op, receive, receive, receive.count);
            } else if (comm.isLeaf(root)) {
                Buffer data = send.isInPlace() ? receive : send;
                in.absentLike(bind(call, out, data, READ, data.count, 1, packs(op, data)));
                operation = operation(call, comm, root, op, data, data, data.count);
            } else {
                in.absentLike(out.nothing());
                operation = operation(call, comm, root, Operator.BOR, Buffer.NONE, Buffer.NONE, 0);
            }
            return call.finish(MPI_Reduce(
                    form, out.address, in.address, in.count, in.type, operation, at, comm.handle, call.request));
        }
    }

    public static Request scan(
            Communicator comm, Form form, Buffer send, Buffer receive, Operator op, boolean exclusive) {
        try (Call call = Call.enter(exclusive ? "exScan" : "scan", form)) {
            long handle = comm.handle(call);
            if (comm.isInter()) {
                throw call.refuse(ErrorClass.COMM, "is not defined on an intercommunicator");
            }
            Operand out = call.operand();
            Operand in = call.operand();
            long count = bind(call, comm, send, out, receive, in, op);
            long operation = operation(call, comm, Mpi.UNDEFINED, op, send, receive, count);
            if (!exclusive) {
                return call.finish(
                        MPI_Scan(form, out.address, in.address, in.count, in.type, operation, handle, call.request));
            }
            if (comm.rank() == 0) {
                in.storingOnly(0);
            }
            return call.finish(
                    MPI_Exscan(form, out.address, in.address, in.count, in.type, operation, handle, call.request));
        }
    }

    public static Request reduceScatterBlock(Communicator comm, Form form, Buffer send, Buffer receive, Operator op) {
        try (Call call = Call.enter("reduceScatterBlock", form)) {
            long handle = comm.handle(call);
            Operand out = call.operand();
            Operand in = call.operand();
            long each = Counts.divide(call, send.isInPlace() ? receive : send, comm.size());
            if (comm.isInter() && CollectiveCalls.needsVectorForm(call, comm)) {
                // There it ends in a scatter of equal blocks.
                long[] counts = new long[comm.size()];
                Arrays.fill(counts, each);
                return reduceScatter(comm, form, send, receive, counts, op);
            }
            boolean packed = packs(op, send.isInPlace() ? receive : send);
            bind(call, comm, send, out, each, comm.size(), receive, in, each, packed);
            long operation = operation(call, op, send, receive, each, comm.size());
            if (comm.mixed) {
                requireRightInC(call, op, (send.isInPlace() ? receive : send).type, each * comm.size());
            }
            CollectiveCheck.agree(call, comm, Mpi.UNDEFINED, (send.isInPlace() ? receive : send).type, each, op);
            return call.finish(MPI_Reduce_scatter_block(
                    form, out.address, in.address, in.count, in.type, operation, handle, call.request));
        }
    }

    public static Request reduceScatter(
            Communicator comm, Form form, Buffer send, Buffer receive, long[] counts, Operator op) {
        try (Call call = Call.enter("reduceScatter", form)) {
            long handle = comm.handle(call);
            Buffer data = send.isInPlace() ? receive : send;
            BlockList blocks = BlockList.of(data, counts).requireSize(call, comm.size());
            long total = blocks.total();
            boolean wide = LargeCounts.wide(total);
            if (!wide) {
                int _ = call.narrow(total, "a total count");
            }
            Operand out = call.operand();
            Operand in = call.operand();
            boolean packed = packs(op, data);
            bind(call, comm, send, out, total, 1, receive, in, blocks.count(comm.rank()), packed);
            long each = call.reserve((long) blocks.size() * Long.BYTES);
            for (int i = 0; i < blocks.size(); i++) {
                LargeCounts.set(each, i, blocks.count(i), wide);
            }
            long type = packed ? data.type.packedElementHandle(call) : data.type.elementHandle(call);
            long operation = operation(call, comm, Mpi.UNDEFINED, op, send, receive, total);
            return call.finish(MPI_Reduce_scatter(
                    form, wide, out.address, in.address, each, type, operation, handle, call.request));
        }
    }

    public static void local(Buffer from, Buffer into, Operator op) {
        try (Call call = Call.enter("reduceLocal")) {
            requireFit(call, from, into, from.count);
            Overlap.refuse(call, from, from.count, into, from.count);
            Operand out = bind(call, call.operand(), from, READ, from.count, 1);
            Operand in = bind(call, call.operand(), into, UPDATE, from.count, 1);
            call.finish(MPI_Reduce_local(
                    out.address, in.address, in.count, in.type, operation(call, op, from, into, from.count, 1)));
        }
    }

    /** Binds a reduction whose result is as long as its input, and returns that length. */
    private static long bind(
            Call call, Communicator comm, Buffer send, Operand out, Buffer receive, Operand in, Operator op) {
        Buffer data = send.isInPlace() ? receive : send;
        bind(call, comm, send, out, data.count, 1, receive, in, data.count, packs(op, data));
        return data.count;
    }

    /** Binds an input of {@code each * blocks} elements, and a result of {@code results}. */
    private static void bind(
            Call call,
            Communicator comm,
            Buffer send,
            Operand out,
            long each,
            int blocks,
            Buffer receive,
            Operand in,
            long results,
            boolean packed) {
        boolean apart = Overlap.areClearlyApart(send, receive);
        if (!apart && Counts.inPlace(call, comm, isSame(send, receive) ? Buffer.IN_PLACE : send)) {
            out.inPlace();
            bind(call, in, receive, UPDATE, each, blocks, packed).storingOnly(results);
        } else {
            requireFit(call, send, receive, results);
            if (!apart) {
                Overlap.refuse(call, send, each * blocks, receive, results);
            }
            if (send.type.bit != 0) {
                out.source(call, send, READ, each, blocks);
                in.result(call, receive, WRITE, results, 1);
            } else {
                bind(call, out, send, READ, each, blocks, packed);
                bind(call, in, receive, WRITE, results, 1, packed);
            }
            if (results == 0) {
                in.emptyResultOf(call, out);
            }
        }
    }

    /** Binds a buffer as whole elements, which are what an operation combines. */
    private static Operand bind(Call call, Operand operand, Buffer buf, Operand.Access access, long each, int blocks) {
        return bind(call, operand, buf, access, each, blocks, false);
    }

    /** {@code packed} closes the gaps of a predefined type too. */
    private static Operand bind(
            Call call, Operand operand, Buffer buf, Operand.Access access, long each, int blocks, boolean packed) {
        if (buf.type.isPredefined() && !packed) {
            return operand.keepingLayout().bind(call, buf, access, each, blocks);
        }
        operand.bind(call, buf, access, each, blocks);
        operand.type = buf.type.packedElementHandle(call);
        operand.count = each;
        if (each > Integer.MAX_VALUE && !LargeCounts.NATIVE) {
            operand.type = NativeTypes.temporaryRun(call, each, buf.type.size(), operand.type);
            operand.count = 1;
        }
        return operand;
    }

    /** A user's operation gets padded pairs packed, as another rank may describe them with a derived type. */
    private static boolean packs(Operator op, Buffer data) {
        // Past an int, a library without large counts is given runs of elements in their layout.
        return !data.type.isContiguous()
                && !op.isPredefined()
                && (LargeCounts.NATIVE || data.count <= Integer.MAX_VALUE);
    }

    private static boolean isSame(Buffer send, Buffer receive) {
        return send.count == receive.count && send.count > 0 && Overlap.sameStart(send, receive);
    }

    private static void requireFit(Call call, Buffer send, Buffer receive, long results) {
        if (!send.type.equals(receive.type) && results > 0) {
            throw call.refuse(
                    ErrorClass.TYPE,
                    "needs the same datatype on both sides, not " + send.type + " and " + receive.type);
        }
        if (results > receive.count) {
            long _ = Counts.match(call, send, results, receive, 1);
        }
    }

    private static long operation(
            Call call, Communicator comm, int root, Operator op, Buffer send, Buffer receive, long count) {
        long operation = operation(call, op, send, receive, count, 1);
        Type type = (send.isInPlace() ? receive : send).type;
        if (comm.mixed) {
            requireRightInC(call, op, type, count);
        }
        CollectiveCheck.agree(call, comm, root, type, count, op);
        return operation;
    }

    /** A rank in another language would combine its share with the library's own operation. */
    private static void requireRightInC(Call call, Operator op, Type type, long count) {
        if (op.isPredefined() && op.isMiscomputed(type)) {
            if (!op.equals(Operator.SUM)) {
                throw MixedJob.refuse(call, "compares " + type + " as signed", "use a signed type");
            }
            if (count * type.size() > OpRepairs.SCALAR_BYTES
                    && !System.getenv().getOrDefault("OMPI_MCA_op", "").equals("^avx")) {
                throw MixedJob.refuse(
                        call, "saturates sums of " + type, "use a wider type, or set OMPI_MCA_op=^avx for all ranks");
            }
        }
    }

    private static long operation(Call call, Operator op, Buffer send, Buffer receive, long count, int blocks) {
        Type type = (send.isInPlace() ? receive : send).type;
        return receive.isUsual() && (send.isUsual() || send.isInPlace())
                ? op.handle(call, type, count * blocks)
                : anyOperation(call, op, type, send.device() != null || receive.device() != null, count, blocks);
    }

    private static long anyOperation(Call call, Operator op, Type type, boolean device, long count, int blocks) {
        boolean large = count > Integer.MAX_VALUE && !LargeCounts.NATIVE;
        if (device && (large || !op.isPredefined() || op.isMiscomputed(type))) {
            throw call.refuse(
                    ErrorClass.OP,
                    "would have to run " + op + " on " + count + " " + type
                            + " in Java, which never reads device memory:"
                            + " use a predefined operation on fewer than 2^31 elements of INT or wider, or host memory");
        }
        long operation = op.handle(call, type, count * blocks);
        return large ? UserOp.overRuns(call, operation, op.isCommutative(), type, count) : operation;
    }
}
