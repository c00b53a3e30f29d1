package io.gatun.mpi;

import static io.gatun.mpi.Operand.Access.READ;
import static io.gatun.mpi.Operand.Access.UPDATE;
import static io.gatun.mpi.raw.mpi_h.MPI_CART;
import static io.gatun.mpi.raw.mpi_h.MPI_Cartdim_get;
import static io.gatun.mpi.raw.mpi_h.MPI_DIST_GRAPH;
import static io.gatun.mpi.raw.mpi_h.MPI_Dist_graph_neighbors_count;
import static io.gatun.mpi.raw.mpi_h.MPI_GRAPH;
import static io.gatun.mpi.raw.mpi_h.MPI_Graph_neighbors_count;
import static io.gatun.mpi.raw.mpi_h.MPI_INFO_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_Ineighbor_allgather;
import static io.gatun.mpi.raw.mpi_h.MPI_Ineighbor_allgatherv;
import static io.gatun.mpi.raw.mpi_h.MPI_Ineighbor_allgatherv_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Ineighbor_alltoall;
import static io.gatun.mpi.raw.mpi_h.MPI_Ineighbor_alltoallv;
import static io.gatun.mpi.raw.mpi_h.MPI_Ineighbor_alltoallv_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Ineighbor_alltoallw;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_allgather;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_allgather_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_allgatherv;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_allgatherv_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_allgatherv_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_allgatherv_init_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoall;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoall_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoallv;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoallv_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoallv_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoallv_init_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoallw;
import static io.gatun.mpi.raw.mpi_h.MPI_Neighbor_alltoallw_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Topo_test;
import static java.lang.foreign.ValueLayout.JAVA_INT;

/**
 * The native calls behind {@link NeighborCollectives}. MPI skips the block of a missing neighbour, so a receive buffer
 * is staged with its old values.
 */
final class NeighborExchanges {
    /** How many neighbours a rank receives from and sends to. */
    record Degrees(int in, int out) {}

    private NeighborExchanges() {}

    private static Degrees degrees(Call call, Comm comm) {
        long handle = comm.handle(call);
        Degrees degrees = comm.degrees;
        if (degrees == null) {
            degrees = ask(call, handle, comm.rank());
            comm.degrees = degrees;
        }
        return degrees;
    }

    private static Degrees ask(Call call, long comm, int rank) {
        int topology = call.intResult(MPI_Topo_test(comm, call.out));
        if (topology == MPI_DIST_GRAPH) {
            int in = call.intResult(MPI_Dist_graph_neighbors_count(comm, call.out, call.out2, call.out3));
            return new Degrees(in, call.out2.get(JAVA_INT, 0));
        }
        if (topology != MPI_CART && topology != MPI_GRAPH) {
            throw call.refuse(ErrorClass.TOPOLOGY, "needs a communicator with a Cartesian or graph topology");
        }
        int both = topology == MPI_CART
                ? 2 * call.intResult(MPI_Cartdim_get(comm, call.out))
                : call.intResult(MPI_Graph_neighbors_count(comm, rank, call.out));
        return new Degrees(both, both);
    }

    static Request allGather(Comm comm, Form form, Buf send, Buf receive) {
        try (Call call = Call.enter("neighborAllGather", form)) {
            int sources = degrees(call, comm).in();
            long each = sources == 0 ? 0 : Shapes.match(call, send, send.count, receive, sources);
            Overlap.refuse(call, send, send.count, receive, each * sources);
            Operand out = call.reads(send);
            Operand in = call.operand().bind(call, receive, UPDATE, each, sources);
            if (sources == 0) {
                // Open MPI sends nothing if the receive count is 0, and the neighbours would wait for ever.
                in.emptyResultOf(call, out);
                in.count = out.count;
            }
            CollectiveCheck.agree(call, comm);
            return call.finish(
                    switch (form) {
                        case BLOCKING ->
                            MPI_Neighbor_allgather(
                                    out.address, out.count, out.type, in.address, in.count, in.type, comm.handle);
                        case NONBLOCKING ->
                            MPI_Ineighbor_allgather(
                                    out.address,
                                    out.count,
                                    out.type,
                                    in.address,
                                    in.count,
                                    in.type,
                                    comm.handle,
                                    call.request);
                        case PERSISTENT ->
                            MPI_Neighbor_allgather_init(
                                    out.address,
                                    out.count,
                                    out.type,
                                    in.address,
                                    in.count,
                                    in.type,
                                    comm.handle,
                                    MPI_INFO_NULL,
                                    call.request);
                    });
        }
    }

    static Request allToAll(Comm comm, Form form, Buf send, Buf receive) {
        try (Call call = Call.enter("neighborAllToAll", form)) {
            Degrees degrees = degrees(call, comm);
            Overlap.refuse(call, send, receive);
            Operand out =
                    call.operand().bind(call, send, READ, Shapes.divide(call, send, degrees.out()), degrees.out());
            Operand in = call.operand()
                    .bind(call, receive, UPDATE, Shapes.divide(call, receive, degrees.in()), degrees.in());
            CollectiveCheck.agree(call, comm);
            return call.finish(
                    switch (form) {
                        case BLOCKING ->
                            MPI_Neighbor_alltoall(
                                    out.address, out.count, out.type, in.address, in.count, in.type, comm.handle);
                        case NONBLOCKING ->
                            MPI_Ineighbor_alltoall(
                                    out.address,
                                    out.count,
                                    out.type,
                                    in.address,
                                    in.count,
                                    in.type,
                                    comm.handle,
                                    call.request);
                        case PERSISTENT ->
                            MPI_Neighbor_alltoall_init(
                                    out.address,
                                    out.count,
                                    out.type,
                                    in.address,
                                    in.count,
                                    in.type,
                                    comm.handle,
                                    MPI_INFO_NULL,
                                    call.request);
                    });
        }
    }

    static Request allGatherv(Comm comm, Form form, Buf send, Blocks receive) {
        try (Call call = Call.enter("neighborAllGatherv", form)) {
            receive.requireSize(call, degrees(call, comm).in());
            Overlap.refuse(call, send, send.count, receive.buf(), receive.reach());
            boolean wide = LargeCounts.wide(Math.max(send.count, receive.reach()));
            Operand out = call.reads(send);
            Operand in = call.operand().bind(call, receive, UPDATE, wide);
            CollectiveCheck.agree(call, comm);
            return call.finish(
                    switch (form) {
                        case BLOCKING ->
                            wide
                                    ? MPI_Neighbor_allgatherv_c(
                                            out.address,
                                            out.count,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle)
                                    : MPI_Neighbor_allgatherv(
                                            out.address,
                                            (int) out.count,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle);
                        case NONBLOCKING ->
                            wide
                                    ? MPI_Ineighbor_allgatherv_c(
                                            out.address,
                                            out.count,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle,
                                            call.request)
                                    : MPI_Ineighbor_allgatherv(
                                            out.address,
                                            (int) out.count,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle,
                                            call.request);
                        case PERSISTENT ->
                            wide
                                    ? MPI_Neighbor_allgatherv_init_c(
                                            out.address,
                                            out.count,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle,
                                            MPI_INFO_NULL,
                                            call.request)
                                    : MPI_Neighbor_allgatherv_init(
                                            out.address,
                                            (int) out.count,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle,
                                            MPI_INFO_NULL,
                                            call.request);
                    });
        }
    }

    static Request allToAllv(Comm comm, Form form, Blocks send, Blocks receive) {
        try (Call call = Call.enter("neighborAllToAllv", form)) {
            Degrees degrees = degrees(call, comm);
            send.requireSize(call, degrees.out());
            receive.requireSize(call, degrees.in());
            Overlap.refuse(call, send.buf(), send.reach(), receive.buf(), receive.reach());
            boolean wide = LargeCounts.wide(Math.max(send.reach(), receive.reach()));
            Operand out = call.operand().bind(call, send, READ, wide);
            Operand in = call.operand().bind(call, receive, UPDATE, wide);
            CollectiveCheck.agree(call, comm);
            return call.finish(
                    switch (form) {
                        case BLOCKING ->
                            wide
                                    ? MPI_Neighbor_alltoallv_c(
                                            out.address,
                                            out.counts,
                                            out.displacements,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle)
                                    : MPI_Neighbor_alltoallv(
                                            out.address,
                                            out.counts,
                                            out.displacements,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle);
                        case NONBLOCKING ->
                            wide
                                    ? MPI_Ineighbor_alltoallv_c(
                                            out.address,
                                            out.counts,
                                            out.displacements,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle,
                                            call.request)
                                    : MPI_Ineighbor_alltoallv(
                                            out.address,
                                            out.counts,
                                            out.displacements,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle,
                                            call.request);
                        case PERSISTENT ->
                            wide
                                    ? MPI_Neighbor_alltoallv_init_c(
                                            out.address,
                                            out.counts,
                                            out.displacements,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle,
                                            MPI_INFO_NULL,
                                            call.request)
                                    : MPI_Neighbor_alltoallv_init(
                                            out.address,
                                            out.counts,
                                            out.displacements,
                                            out.type,
                                            in.address,
                                            in.counts,
                                            in.displacements,
                                            in.type,
                                            comm.handle,
                                            MPI_INFO_NULL,
                                            call.request);
                    });
        }
    }

    static Request allToAllw(Comm comm, Form form, Buf[] send, Buf[] receive) {
        try (Call call = Call.enter("neighborAllToAllw", form)) {
            Degrees degrees = degrees(call, comm);
            Overlap.refuse(call, send, receive);
            Operands out = Operands.bind(call, send, degrees.out(), READ, true);
            Operands in = Operands.bind(call, receive, degrees.in(), UPDATE, true);
            CollectiveCheck.agree(call, comm);
            return call.finish(
                    switch (form) {
                        case BLOCKING ->
                            MPI_Neighbor_alltoallw(
                                    out.address,
                                    out.counts,
                                    out.displacements,
                                    out.types,
                                    in.address,
                                    in.counts,
                                    in.displacements,
                                    in.types,
                                    comm.handle);
                        case NONBLOCKING ->
                            MPI_Ineighbor_alltoallw(
                                    out.address,
                                    out.counts,
                                    out.displacements,
                                    out.types,
                                    in.address,
                                    in.counts,
                                    in.displacements,
                                    in.types,
                                    comm.handle,
                                    call.request);
                        case PERSISTENT ->
                            MPI_Neighbor_alltoallw_init(
                                    out.address,
                                    out.counts,
                                    out.displacements,
                                    out.types,
                                    in.address,
                                    in.counts,
                                    in.displacements,
                                    in.types,
                                    comm.handle,
                                    MPI_INFO_NULL,
                                    call.request);
                    });
        }
    }
}
