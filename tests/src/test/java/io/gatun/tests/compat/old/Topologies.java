package io.gatun.tests.compat.old;

import mpi.CartComm;
import mpi.CartParms;
import mpi.Comm;
import mpi.Datatype;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.GraphParms;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShiftParms;

/** Grids, graphs, and the collectives among their neighbours. */
final class Topologies extends Forms {
    private static final Datatype INT = MPI.INT;

    Topologies() throws MPIException {}

    @Override
    protected void run() throws MPIException {
        grid();
        graph();
        distributedGraph();
    }

    private void grid() throws MPIException {
        int[] dims = {0, 0};
        CartComm.createDims(RANKS, dims);
        boolean[] periods = {false, true, true};
        CartComm grid = world.createCart(dims, periods, false);
        CartParms shape = grid.getTopo();
        check(
                "a grid",
                all(MPI.CART, 2, 2, true, rank / 2),
                all(grid.getTopology(), shape.getDimCount(), shape.getDim(0), shape.getPeriod(1), shape.getCoord(0)));
        check(
                "coordinates",
                all(3, ints(1, 0), rank),
                all(grid.getRank(ints(1, -1)), grid.getCoords(2), grid.map(dims, periods)));
        ShiftParms down = grid.shift(0, 1);
        check(
                "the edges",
                rank < 2 ? ints(MPI.PROC_NULL, rank + 2) : ints(rank - 2, MPI.PROC_NULL),
                ints(down.getRankSource(), down.getRankDest()));
        check("a row", rank % 2, grid.sub(new boolean[] {false, true}).getRank());
        check(
                "a smaller grid",
                rank == 3,
                world.createCart(ints(3), new boolean[1], false).isNull());
        CartComm started = grid.iDup();
        started.getRequest().waitFor();
        for (CartComm copy : new CartComm[] {started, grid.dup(), grid.clone(), grid.dupWithInfo(new Info())}) {
            check("a duplicate", ints(1, 1), copy.getCoords(3));
            copy.free();
        }
        neighbours(world.createCart(ints(RANKS), new boolean[] {true}, false));
    }

    private void neighbours(Comm ring) throws MPIException {
        int[] none = {0, 0};
        int[] ones = {1, 1};
        int[] swapped = {1, 0};
        int[] pair = {10 + rank, 20 + rank};
        each(
                "neighborAllGather",
                ints(rank),
                none,
                ints(previous, next),
                (s, r) -> ring.neighborAllGather(s, 1, INT, r, 1, INT),
                (s, r) -> ring.iNeighborAllGather(s, 1, INT, r, 1, INT));
        each(
                "neighborAllGatherv",
                ints(rank),
                none,
                ints(next, previous),
                (s, r) -> ring.neighborAllGatherv(s, 1, INT, r, ones, swapped, INT),
                (s, r) -> ring.iNeighborAllGatherv(s, 1, INT, r, ones, swapped, INT));
        each(
                "neighborAllToAll",
                pair,
                none,
                ints(20 + previous, 10 + next),
                (s, r) -> ring.neighborAllToAll(s, 1, INT, r, 1, INT),
                (s, r) -> ring.iNeighborAllToAll(s, 1, INT, r, 1, INT));
        each(
                "neighborAllToAllv",
                pair,
                none,
                ints(20 + next, 10 + previous),
                (s, r) -> ring.neighborAllToAllv(s, ones, swapped, INT, r, ones, swapped, INT),
                (s, r) -> ring.iNeighborAllToAllv(s, ones, swapped, INT, r, ones, swapped, INT));
    }

    private void graph() throws MPIException {
        int[] index = {3, 4, 5, 6};
        int[] edges = {1, 2, 3, 0, 0, 0};
        GraphComm star = world.createGraph(index, edges, false);
        GraphParms shape = star.getDims();
        check(
                "a graph",
                ints(MPI.GRAPH, 4, 5, 6, 3, rank),
                ints(
                        star.getTopology(),
                        shape.getIndexCount(),
                        shape.getIndex(2),
                        shape.getEdgeCount(),
                        shape.getEdge(2),
                        star.map(index, edges)));
        GraphComm started = star.iDup();
        started.getRequest().waitFor();
        for (GraphComm copy : new GraphComm[] {started, star.dup(), star.clone(), star.dupWithInfo(new Info())}) {
            check("a duplicate", all(ints(1, 2, 3), ints(0)), all(copy.getNeighbors(0), copy.getNeighbors(2)));
            copy.free();
        }
    }

    private void distributedGraph() throws MPIException {
        Info info = MPI.INFO_NULL;
        for (GraphComm ring : new GraphComm[] {
            world.createDistGraph(ints(rank), ints(1), ints(next), ints(10 + rank), info, false),
            world.createDistGraphAdjacent(ints(previous), ints(10 + previous), ints(next), ints(10 + rank), info, false)
        }) {
            DistGraphNeighbors edges = ring.getDistGraphNeighbors();
            check(
                    "weighted edges",
                    all(MPI.DIST_GRAPH, true, previous, 10 + previous, next, 10 + rank),
                    all(
                            ring.getTopology(),
                            edges.isWeighted(),
                            edges.getSource(0),
                            edges.getSourceWeight(0),
                            edges.getDestination(0),
                            edges.getDestinationWeight(0)));
        }
        check(
                "no weights",
                false,
                world.createDistGraph(ints(rank), ints(1), ints(next), info, false)
                        .getDistGraphNeighbors()
                        .isWeighted());

        GraphComm funnel = rank == 0
                ? world.createDistGraphAdjacent(ints(1, 2, 3), ints(), info, false)
                : world.createDistGraphAdjacent(ints(), ints(0), info, false);
        DistGraphNeighbors edges = funnel.getDistGraphNeighbors();
        int[] got = new int[edges.getInDegree()];
        funnel.neighborAllGather(ints(rank), 1, INT, got, 1, INT);
        check(
                "a rank that sends to nobody",
                all(Math.min(rank, 1), rank == 0 ? ints(1, 2, 3) : ints()),
                all(edges.getOutDegree(), got));
    }
}
