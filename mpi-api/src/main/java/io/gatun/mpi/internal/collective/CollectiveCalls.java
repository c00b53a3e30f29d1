package io.gatun.mpi.internal.collective;

import static io.gatun.mpi.internal.memory.Operand.Access.READ;
import static io.gatun.mpi.internal.memory.Operand.Access.UPDATE;
import static io.gatun.mpi.internal.memory.Operand.Access.WRITE;
import static io.gatun.mpi.raw.mpi_h.MPI_Allgather;
import static io.gatun.mpi.raw.mpi_h.MPI_Allgatherv_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Alltoall;
import static io.gatun.mpi.raw.mpi_h.MPI_Barrier;
import static io.gatun.mpi.raw.mpi_h.MPI_Bcast;
import static io.gatun.mpi.raw.mpi_h.MPI_Gather;
import static io.gatun.mpi.raw.mpi_h.MPI_Gatherv_init;
import static io.gatun.mpi.raw.mpi_h.MPI_INFO_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_Scatter;
import static io.gatun.mpi.raw.mpi_h.MPI_Scatterv_init;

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
import io.gatun.mpi.internal.memory.Operand;
import io.gatun.mpi.internal.memory.Overlap;
import io.gatun.mpi.raw.Form;
import java.util.Arrays;

/** The native calls behind {@code Collectives}. */
public final class CollectiveCalls {
    private CollectiveCalls() {}

    public static Request barrier(Communicator comm, Form form) {
        try (Call call = Call.enter("barrier", form)) {
            long handle = comm.handle(call);
            CollectiveCheck.agree(call, comm);
            if (comm.mixed && form == Form.BLOCKING) {
                comm.passedBarrier();
            }
            return call.finish(MPI_Barrier(form, handle, call.request));
        }
    }

    public static Request bcast(Communicator comm, Form form, Buffer buf, int root) {
        boolean misplaces = form != Form.BLOCKING && comm.isInter() && Defect.INTER_BCAST_MISPLACES.isPresent();
        if (misplaces && !comm.mixed) {
            long[] counts = new long[comm.peers];
            Arrays.fill(counts, buf.count);
            return VectorCalls.scatterv(comm, form, BlockList.of(buf, counts, new long[comm.peers]), buf, root);
        }
        try (Call call = Call.enter("bcast", form)) {
            int at = comm.root(call, root);
            // Of the ranks that stand by, only the first can tell that the root is not 0.
            if (misplaces && (root >= 0 ? root > 0 : comm.isRoot(root) != (comm.rank == 0))) {
                throw MixedJob.refuse(call, "delivers wrong data from any root but 0 here", "use root 0, or bcast");
            }
            Operand data = Counts.needsAByte(call, comm, root, buf)
                    ? call.updates(Buffer.of(new byte[1]))
                    : comm.isRoot(root)
                            ? call.reads(buf)
                            : comm.isLeaf(root)
                                    ? call.writes(buf)
                                    : call.operand().nothing();
            CollectiveCheck.agree(call, comm, root, buf.type, buf.count, null);
            return call.finish(MPI_Bcast(form, data.address, data.count, data.type, at, comm.handle, call.request));
        }
    }

    public static Request gather(Communicator comm, Form form, Buffer send, Buffer receive, int root) {
        try (Call call = Call.enter("gather", form)) {
            int at = comm.root(call, root);
            Operand out = call.operand();
            Operand in = call.operand().loadingOwnBlock(comm.rank);
            boolean isRoot = comm.isRoot(root);
            long each = isRoot ? atRoot(call, comm, send, receive) : send.count;
            if (hasOwnBlock(comm, root, send, out)) {
                out.source(call, send, READ, send.count, 1);
            }
            Operand _ = isRoot
                    ? in.result(call, receive, send.isInPlace() ? UPDATE : WRITE, each, comm.peers)
                    : in.nothing();
            CollectiveCheck.agree(call, comm, root, (isRoot ? receive : send).type, each, null);
            if (needsVectorForm(call, comm)) {
                return call.finish(gathervInit(call, comm, out, in, at));
            }
            return call.finish(MPI_Gather(
                    form,
                    out.address,
                    out.count,
                    out.type,
                    in.address,
                    in.count,
                    in.type,
                    at,
                    comm.handle,
                    call.request));
        }
    }

    private static int gathervInit(Call call, Communicator comm, Operand out, Operand in, int root) {
        in.asBlocks(call, comm.peers);
        return MPI_Gatherv_init(
                out.address,
                call.narrow(out.count, "a count"),
                out.type,
                in.address,
                in.counts,
                in.displacements,
                in.type,
                root,
                comm.handle,
                MPI_INFO_NULL,
                call.request);
    }

    public static Request scatter(Communicator comm, Form form, Buffer send, Buffer receive, int root) {
        try (Call call = Call.enter("scatter", form)) {
            int at = comm.root(call, root);
            Operand out = call.operand();
            Operand in = call.operand();
            boolean isRoot = comm.isRoot(root);
            long each = isRoot ? atRoot(call, comm, receive, send) : receive.count;
            if (hasOwnBlock(comm, root, receive, in)) {
                in.result(call, receive, WRITE, receive.count, 1);
            }
            Operand _ = isRoot ? out.source(call, send, READ, each, comm.peers) : out.nothing();
            CollectiveCheck.agree(call, comm, root, (isRoot ? send : receive).type, each, null);
            if (needsVectorForm(call, comm)) {
                return call.finish(scattervInit(call, comm, out, in, at));
            }
            return call.finish(MPI_Scatter(
                    form,
                    out.address,
                    out.count,
                    out.type,
                    in.address,
                    in.count,
                    in.type,
                    at,
                    comm.handle,
                    call.request));
        }
    }

    private static int scattervInit(Call call, Communicator comm, Operand out, Operand in, int root) {
        out.asBlocks(call, comm.peers);
        return MPI_Scatterv_init(
                out.address,
                out.counts,
                out.displacements,
                out.type,
                in.address,
                call.narrow(in.count, "a count"),
                in.type,
                root,
                comm.handle,
                MPI_INFO_NULL,
                call.request);
    }

    /** Returns whether a gather or scatter of equal blocks is right only in the form that takes counts. */
    static boolean needsVectorForm(Call call, Communicator comm) {
        boolean needs = call.isPersistent() && Defect.PERSISTENT_GATHER_MISPLACES.isPresent();
        if (needs && comm.mixed) {
            throw MixedJob.refuse(
                    call, "moves the wrong data in it", "use the nonblocking form, or the one with counts");
        }
        return needs;
    }

    /** Returns how many elements each rank has in a gather or scatter, where {@code all} is the root's buffer. */
    private static long atRoot(Call call, Communicator comm, Buffer own, Buffer all) {
        if (comm.isInter() || own.isInPlace()) {
            return Counts.divide(call, all, comm.peers);
        }
        long each = Counts.match(call, own, own.count, all, comm.peers);
        Overlap.refuse(call, own, own.count, all, each * comm.peers);
        return each;
    }

    /** In a gather or scatter, returns whether this rank's own block is to be bound, and else stands for it. */
    private static boolean hasOwnBlock(Communicator comm, int root, Buffer own, Operand one) {
        if (!comm.isLeaf(root)) {
            one.nothing();
        } else if (own.isInPlace() && comm.isRoot(root)) {
            one.inPlace();
        } else {
            return true;
        }
        return false;
    }

    public static Request allGather(Communicator comm, Form form, Buffer send, Buffer receive) {
        try (Call call = Call.enter("allGather", form)) {
            Operand out = call.operand();
            Operand in = call.operand().loadingOwnBlock(comm.rank);
            unrooted(call, comm, send, out, 1, receive, in);
            if (needsVectorForm(call, comm)) {
                in.asBlocks(call, comm.peers);
                return call.finish(MPI_Allgatherv_init(
                        out.address,
                        call.narrow(out.count, "a count"),
                        out.type,
                        in.address,
                        in.counts,
                        in.displacements,
                        in.type,
                        comm.handle,
                        MPI_INFO_NULL,
                        call.request));
            }
            return call.finish(MPI_Allgather(
                    form, out.address, out.count, out.type, in.address, in.count, in.type, comm.handle, call.request));
        }
    }

    public static Request allToAll(Communicator comm, Form form, Buffer send, Buffer receive) {
        try (Call call = Call.enter("allToAll", form)) {
            Operand out = call.operand();
            Operand in = call.operand();
            unrooted(call, comm, send, out, comm.peers(call), receive, in);
            if (call.isObserved()) {
                long each = (send.isInPlace() ? receive : send).payloadBytes() / comm.peers;
                call.announce(_ -> each);
            }
            return call.finish(MPI_Alltoall(
                    form, out.address, out.count, out.type, in.address, in.count, in.type, comm.handle, call.request));
        }
    }

    private static void unrooted(
            Call call, Communicator comm, Buffer send, Operand out, int sendBlocks, Buffer receive, Operand in) {
        int peers = comm.peers(call);
        boolean inPlace = Counts.inPlace(call, comm, send);
        long sent = inPlace ? 0 : Counts.divide(call, send, sendBlocks);
        long each = inPlace || comm.isInter()
                ? Counts.divide(call, receive, peers)
                : Counts.match(call, send, sent, receive, peers);
        if (inPlace) {
            out.inPlace();
        } else {
            Overlap.refuse(call, send, send.count, receive, each * peers);
            out.source(call, send, READ, sent, sendBlocks);
        }
        in.result(call, receive, inPlace ? UPDATE : WRITE, each, peers);
        CollectiveCheck.agree(call, comm, Mpi.UNDEFINED, receive.type, each, null);
    }
}
