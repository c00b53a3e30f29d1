package io.gatun.tests.chapters;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.Topologies;
import io.gatun.mpi.Topologies.Edges;
import io.gatun.mpi.Topologies.Kind;
import io.gatun.mpi.Topologies.Shift;
import io.gatun.mpi.junit.MpiTest;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

class TopologyTest extends Checks {
    @MpiTest(ranks = 1)
    void sidesAreAsEvenAsCanBe() {
        assertArrayEquals(new int[] {4, 3}, Topologies.dimsCreate(12, 2));
        assertArrayEquals(new int[] {2, 3, 2}, Topologies.dimsCreate(12, new int[] {0, 3, 0}));
        assertArrayEquals(new int[] {2, 6}, Topologies.dimsCreate(12, new int[] {2, 6}));
        assertArrayEquals(new int[] {1, 1, 1}, Topologies.dimsCreate(1, 3));
        assertArrayEquals(new int[0], Topologies.dimsCreate(1, 0));
        refused(ErrorClass.DIMS, () -> Topologies.dimsCreate(7, new int[] {0, 3}));
        refused(ErrorClass.DIMS, () -> Topologies.dimsCreate(12, new int[] {2, 3}));
        refused(ErrorClass.DIMS, () -> Topologies.dimsCreate(0, 2));
    }

    @MpiTest(ranks = 4)
    void aGridIsNumberedInRowOrder(Comm comm) {
        int row = comm.rank() / 2;
        int column = comm.rank() % 2;
        boolean[] periodic = {false, true};
        try (Comm grid = comm.cartCreate(new int[] {2, 2}, periodic, false);
                Comm line = grid.cartSub(false, true);
                Comm point = grid.cartSub(false, false);
                Comm three = comm.cartCreate(new int[] {3}, new boolean[1], true)) {
            assertEquals(Kind.NONE, comm.topology());
            assertEquals(Kind.CART, grid.topology());
            assertArrayEquals(new int[] {2, 2}, grid.cartDims());
            assertArrayEquals(periodic, grid.cartPeriods());
            assertArrayEquals(new int[] {row, column}, grid.cartCoords());
            assertEquals(3, grid.cartRank(1, -1));
            assertEquals(
                    row == 0 ? new Shift(Mpi.PROC_NULL, 2 + column) : new Shift(column, Mpi.PROC_NULL),
                    grid.cartShift(0, 1));
            assertEquals(new Shift(comm.rank() ^ 1, comm.rank() ^ 1), grid.cartShift(1, -3));
            assertEquals(4 * row + 1, line.allReduce(comm.rank(), Op.SUM));
            assertEquals(1, point.size());
            assertArrayEquals(new int[0], point.cartCoords());
            assertEquals(1, comm.allReduce(three.isNull() ? 1 : 0, Op.SUM));
            assertEquals(comm.rank() < 3 ? comm.rank() : Mpi.UNDEFINED, comm.cartMap(new int[] {3}, new boolean[1]));

            refused(ErrorClass.TOPOLOGY, comm::cartDims);
            refused(ErrorClass.TOPOLOGY, grid::distGraphNeighbors);
            refused(ErrorClass.ARG, () -> grid.cartRank(2, 0));
            refused(ErrorClass.DIMS, () -> grid.cartRank(1));
            refused(ErrorClass.DIMS, () -> grid.cartShift(2, 1));
            refused(ErrorClass.DIMS, () -> grid.cartSub(true));
            refused(ErrorClass.RANK, () -> grid.cartCoords(4));
            refused(ErrorClass.DIMS, () -> comm.cartCreate(new int[] {65536, 65536}, periodic, false));
            refused(ErrorClass.DIMS, () -> comm.cartCreate(new int[] {4}, periodic, false));
        }
    }

    @MpiTest(ranks = 4)
    void aGraphKeepsItsEdges(Comm comm) {
        int[][] star = {{1, 2}, {0}, {0}};
        try (Comm graph = comm.graphCreate(star, false)) {
            assertEquals(comm.rank() == 3, graph.isNull());
            assertEquals(comm.rank() < 3 ? comm.rank() : Mpi.UNDEFINED, comm.graphMap(star));
            if (!graph.isNull()) {
                assertEquals(Kind.GRAPH, graph.topology());
                assertArrayEquals(star, graph.graphNeighbors());
                int[] got = new int[star[comm.rank()].length];
                graph.neighborAllGather(Buf.of(new int[] {comm.rank()}), Buf.of(got));
                assertArrayEquals(star[comm.rank()], got);
            }
        }
        refused(ErrorClass.RANK, () -> comm.graphCreate(new int[][] {{1}}, false));
        refused(ErrorClass.ARG, () -> comm.graphCreate(new int[5][0], false));
    }

    @MpiTest(ranks = 4)
    void aDistributedGraphKeepsItsWeights(Comm comm) {
        // A chain, so that each end has no edge on one side.
        int rank = comm.rank();
        int[] in = from(rank - 1, rank == 0 ? 0 : 1);
        int[] out = from(rank + 1, rank == 3 ? 0 : 1);
        int[] inWeights = from(rank + 9, in.length);
        int[] outWeights = from(rank + 10, out.length);
        int[] sources = from(0, rank == 0 ? 3 : 0);
        int[][] destinations =
                Arrays.stream(sources).mapToObj(s -> from(s + 1, 1)).toArray(int[][]::new);
        int[][] weights = Arrays.stream(sources).mapToObj(s -> from(s + 10, 1)).toArray(int[][]::new);
        try (Comm plain = comm.distGraphCreateAdjacent(in, out, false);
                Comm weighted = comm.distGraphCreateAdjacent(in, inWeights, out, outWeights, Map.of(), false);
                Comm told = comm.distGraphCreate(sources, destinations, false);
                Comm toldWeighted = comm.distGraphCreate(sources, destinations, weights, Map.of(), false)) {
            assertEquals(Kind.DIST_GRAPH, plain.topology());
            assertEquals(new Edges(list(in), List.of(), list(out), List.of(), false), plain.distGraphNeighbors());
            assertEquals(
                    new Edges(list(in), list(inWeights), list(out), list(outWeights), true),
                    weighted.distGraphNeighbors());
            assertEquals(plain.distGraphNeighbors(), told.distGraphNeighbors());
            assertEquals(weighted.distGraphNeighbors(), toldWeighted.distGraphNeighbors());
        }
        refused(ErrorClass.RANK, () -> comm.distGraphCreateAdjacent(new int[] {4}, out, false));
        refused(ErrorClass.ARG, () -> comm.distGraphCreateAdjacent(in, new int[2], out, outWeights, Map.of(), false));
        refused(ErrorClass.ARG, () -> comm.distGraphCreate(new int[1], new int[0][], false));
    }

    private static List<Integer> list(int[] values) {
        return Arrays.stream(values).boxed().toList();
    }
}
