package io.gatun.mpi.internal.topology;

import static io.gatun.mpi.internal.memory.Operand.Access.READ;
import static io.gatun.mpi.internal.memory.Operand.Access.UPDATE;
import static io.gatun.mpi.raw.mpi_h.MPI_CART;
import static io.gatun.mpi.raw.mpi_h.MPI_DIST_GRAPH;
import static io.gatun.mpi.raw.mpi_h.MPI_GRAPH;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_allgather;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_allgatherv;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoall;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoallv;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoallw;
import static io.gatun.mpi.raw.mpi_h.MPI_Topo_test;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Request;
import io.gatun.mpi.Topologies;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.SeparateBuffers;
import io.gatun.mpi.internal.comm.CollectiveCheck;
import io.gatun.mpi.internal.comm.Communicator;
import io.gatun.mpi.internal.comm.Counts;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.memory.BlockList;
import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.memory.LargeCounts;
import io.gatun.mpi.internal.memory.Operand;
import io.gatun.mpi.internal.memory.Overlap;
import io.gatun.mpi.raw.Form;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The native calls behind {@code NeighborCollectives}. MPI skips the block of a missing neighbour, so a receive buffer
 * is staged with its old values.
 */
public final class NeighborCalls {
    /** How many neighbours a rank receives from and sends to. */
    record Degrees(int in, int out, RepeatedNeighbors repeated) {}

    private NeighborCalls() {}

    private static Degrees degrees(Call call, Communicator comm) {
        long _ = comm.handle(call);
        if (comm.neighbors instanceof Degrees known) {
            return known;
        }
        Degrees degrees = ask(call, comm);
        comm.neighbors = degrees;
        return degrees;
    }

    private static Degrees ask(Call call, Communicator owner) {
        int topology = call.intResult(MPI_Topo_test(owner.handle, call.out));
        if (topology == MPI_DIST_GRAPH) {
            Topologies.Edges edges = GraphCalls.edges(owner);
            List<Integer> out = edges.destinations();
            return new Degrees(edges.sources().size(), out.size(), new RepeatedNeighbors(false, out));
        }
        List<Integer> both = new ArrayList<>();
        if (topology == MPI_GRAPH) {
            Arrays.stream(GraphCalls.neighbors(owner, owner.rank())).forEach(both::add);
        } else if (topology == MPI_CART) {
            for (int d = 0, dimensions = GridCalls.get(call.function(), owner, false).length; d < dimensions; d++) {
                Topologies.Shift shift = GridCalls.shift(owner, d, 1);
                both.addAll(List.of(shift.source(), shift.destination()));
            }
        } else {
            throw call.refuse(ErrorClass.TOPOLOGY, "needs a communicator with a Cartesian or graph topology");
        }
        return new Degrees(both.size(), both.size(), new RepeatedNeighbors(topology == MPI_CART, both));
    }

    private static BlockList reordered(BlockList blocks, int[] order) {
        return order.length == 0
                ? blocks
                : BlockList.of(
                        blocks.buf(),
                        Arrays.stream(order).mapToLong(blocks::count).toArray(),
                        Arrays.stream(order).mapToLong(blocks::displacement).toArray());
    }

    public static Request allGather(Communicator comm, Form form, Buffer send, Buffer receive) {
        try (Call call = Call.enter("neighborAllGather", form)) {
            int sources = degrees(call, comm).in();
            boolean onlyReceives = degrees(call, comm).out() == 0 && send.count == 0;
            long each = sources == 0 || onlyReceives
                    ? Counts.divide(call, receive, sources)
                    : Counts.match(call, send, send.count, receive, sources);
            Overlap.refuse(call, send, send.count, receive, each * sources);
            Operand out = call.reads(send);
            Operand in = call.operand().result(call, receive, UPDATE, each, sources);
            matchUnusedSide(call, out, onlyReceives, in, sources == 0);

            CollectiveCheck.agree(call, comm);
            return call.finish(MPI_Neighbor_allgather(
                    form, out.address, out.count, out.type, in.address, in.count, in.type, comm.handle, call.request));
        }
    }

    private static void matchUnusedSide(Call call, Operand out, boolean outUnused, Operand in, boolean inUnused) {
        if ((inUnused || outUnused) && Defect.NEIGHBORS_NEED_BOTH_COUNTS.isPresent()) {
            (inUnused ? in : out).unusedLike(call, inUnused ? out : in);
        }
    }

    public static Request allToAll(Communicator comm, Form form, Buffer send, Buffer receive) {
        try (Call call = Call.enter("neighborAllToAll", form)) {
            Degrees degrees = degrees(call, comm);
            int[] order = degrees.repeated.order(call, comm, RepeatedNeighbors.Variant.EQUAL);
            if (order.length > 0 && degrees.repeated.isGrid()) {
                return allToAllv(
                        comm, form, equalBlocks(call, send, degrees.out()), equalBlocks(call, receive, degrees.in()));
            }
            Overlap.refuse(call, send, receive);
            Operand out = order.length == 0
                    ? call.operand().source(call, send, READ, Counts.divide(call, send, degrees.out()), degrees.out())
                    : copyInOrder(call, equalBlocks(call, send, degrees.out()), order);
            Operand in = call.operand()
                    .result(call, receive, UPDATE, Counts.divide(call, receive, degrees.in()), degrees.in());
            matchUnusedSide(call, out, degrees.out() == 0, in, degrees.in() == 0);

            CollectiveCheck.agree(call, comm);
            return call.finish(MPI_Neighbor_alltoall(
                    form, out.address, out.count, out.type, in.address, in.count, in.type, comm.handle, call.request));
        }
    }

    /** On a graph the other ranks may have no reason to change, so this one must stay in the same collective. */
    private static Operand copyInOrder(Call call, BlockList equal, int[] order) {
        Operand copy = call.operand().copied().bind(call, reordered(equal, order), READ, true);
        copy.count = call.narrow(equal.count(0) * copy.units, "a count for a repeated edge");
        return copy;
    }

    private static BlockList equalBlocks(Call call, Buffer buf, int blocks) {
        long[] counts = new long[blocks];
        Arrays.fill(counts, Counts.divide(call, buf, blocks));
        return BlockList.of(buf, counts);
    }

    public static Request allGatherv(Communicator comm, Form form, Buffer send, BlockList receive) {
        try (Call call = Call.enter("neighborAllGatherv", form)) {
            receive.requireSize(call, degrees(call, comm).in());
            Overlap.refuse(call, send, send.count, receive.buf(), receive.reach());
            boolean wide = LargeCounts.wide(send, send.count, receive.buf(), receive.reach());
            Operand out = call.reads(send);
            Operand in = call.operand().bind(call, receive, UPDATE, wide);
            CollectiveCheck.agree(call, comm);
            return call.finish(MPI_Neighbor_allgatherv(
                    form,
                    wide,
                    out.address,
                    out.count,
                    out.type,
                    in.address,
                    in.counts,
                    in.displacements,
                    in.type,
                    comm.handle,
                    call.request));
        }
    }

    public static Request allToAllv(Communicator comm, Form form, BlockList send, BlockList receive) {
        try (Call call = Call.enter("neighborAllToAllv", form)) {
            Degrees degrees = degrees(call, comm);
            send.requireSize(call, degrees.out());
            receive.requireSize(call, degrees.in());
            Overlap.refuse(call, send.buf(), send.reach(), receive.buf(), receive.reach());
            boolean wide =
                    LargeCounts.wide(send.buf(), Math.max(send.reach(), send.total()), receive.buf(), receive.reach());
            BlockList sent = reordered(send, degrees.repeated.order(call, comm, RepeatedNeighbors.Variant.V));
            Operand out = call.operand().bind(call, sent, READ, wide);
            Operand in = call.operand().bind(call, receive, UPDATE, wide);
            CollectiveCheck.agree(call, comm);
            return call.finish(MPI_Neighbor_alltoallv(
                    form,
                    wide,
                    out.address,
                    out.counts,
                    out.displacements,
                    out.type,
                    in.address,
                    in.counts,
                    in.displacements,
                    in.type,
                    comm.handle,
                    call.request));
        }
    }

    public static Request allToAllw(Communicator comm, Form form, Buffer[] send, Buffer[] receive) {
        try (Call call = Call.enter("neighborAllToAllw", form)) {
            Degrees degrees = degrees(call, comm);
            Overlap.refuse(call, send, receive);
            Buffer[] written = degrees.repeated.withoutMissing(receive);
            Overlap.refuseAmong(call, written);
            int[] order = degrees.repeated.order(call, comm, RepeatedNeighbors.Variant.W);
            Buffer[] sent = send.length == order.length
                    ? Arrays.stream(order).mapToObj(i -> send[i]).toArray(Buffer[]::new)
                    : send;
            SeparateBuffers out = SeparateBuffers.bind(call, sent, degrees.out(), READ, true);
            SeparateBuffers in = SeparateBuffers.bind(call, written, degrees.in(), UPDATE, true);
            CollectiveCheck.agree(call, comm);
            // The plain functions of MPICH 4.0 overrun the heap when the two degrees differ.
            boolean wide = LargeCounts.NATIVE;
            return call.finish(MPI_Neighbor_alltoallw(
                    form,
                    wide,
                    out.address,
                    out.counts,
                    out.displacements,
                    out.types,
                    in.address,
                    in.counts,
                    in.displacements,
                    in.types,
                    comm.handle,
                    call.request));
        }
    }
}
