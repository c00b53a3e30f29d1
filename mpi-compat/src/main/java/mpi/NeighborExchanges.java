package mpi;

import io.gatun.mpi.Blocks;
import io.gatun.mpi.Buf;
import java.util.function.Function;

/** The collectives among the neighbours in a topology. */
final class NeighborExchanges {
    /** How many neighbours a rank receives from and sends to. */
    record Degrees(int in, int out) {
        static Degrees of(io.gatun.mpi.Comm comm) {
            return switch (comm.topology()) {
                case CART -> both(2 * comm.cartDims().length);
                case GRAPH -> both(comm.graphNeighbors(comm.rank()).length);
                case DIST_GRAPH -> {
                    io.gatun.mpi.Topologies.Edges edges = comm.distGraphNeighbors();
                    yield new Degrees(
                            edges.sources().size(), edges.destinations().size());
                }
                case NONE -> throw new Refusal(MPI.ERR_TOPOLOGY, "the call needs a CartComm or a GraphComm");
            };
        }

        private static Degrees both(int neighbors) {
            return new Degrees(neighbors, neighbors);
        }
    }

    private NeighborExchanges() {}

    static io.gatun.mpi.Request allGather(
            io.gatun.mpi.Comm comm, Degrees degrees, Form form, Elements send, Elements receive) {
        // Gatun takes the size of a block from the send side, which means nothing on a rank that sends to nobody.
        Elements own = degrees.out > 0 ? send.typedLike(receive.type()) : receive;
        Buf out = own.view(degrees.out + degrees.in > 0 ? 1 : 0);
        Function<Buf, io.gatun.mpi.Request> exchange =
                in -> form.choose(() -> comm.neighborAllGather(out, in), () -> comm.iNeighborAllGather(out, in));
        return degrees.in == 0 ? exchange.apply(Buf.NONE) : Exchanges.intoBlocks(own, receive, degrees.in, exchange);
    }

    static io.gatun.mpi.Request allGatherv(
            io.gatun.mpi.Comm comm, Degrees degrees, Form form, Elements send, Spread receive) {
        Buf out = send.view(degrees.out > 0 ? 1 : 0);
        Blocks in = receive.blocks(degrees.in);
        return form.choose(() -> comm.neighborAllGatherv(out, in), () -> comm.iNeighborAllGatherv(out, in));
    }

    static io.gatun.mpi.Request allToAll(
            io.gatun.mpi.Comm comm, Degrees degrees, Form form, Elements send, Elements receive) {
        Buf out = send.view(degrees.out);
        Buf in = receive.view(degrees.in);
        return form.choose(() -> comm.neighborAllToAll(out, in), () -> comm.iNeighborAllToAll(out, in));
    }

    static io.gatun.mpi.Request allToAllv(
            io.gatun.mpi.Comm comm, Degrees degrees, Form form, Spread send, Spread receive) {
        Blocks out = send.blocks(degrees.out);
        Blocks in = receive.blocks(degrees.in);
        return form.choose(() -> comm.neighborAllToAllv(out, in), () -> comm.iNeighborAllToAllv(out, in));
    }
}
