package io.gatun.tests.core;

import static io.gatun.tests.core.Case.value;
import static io.gatun.tests.core.Data.SENTINEL;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.gatun.mpi.Blocks;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.junit.MpiTest;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;

class NeighborContractTest {
    @MpiTest(ranks = {1, 2, 3})
    void aLineExchangesWithBothSidesAndItsEndsKeepTheirValues(Comm comm) {
        try (Comm line = comm.cartCreate(new int[] {comm.size()}, new boolean[] {false}, false)) {
            int me = line.rank();
            exchange(comm, line, new int[] {me - 1, me + 1 < comm.size() ? me + 1 : -1}, new int[] {me - 1, me + 1});
        }
    }

    @MpiTest(ranks = 3)
    void aGraphMayHaveUnequalAndNoNeighbours(Comm comm) {
        int[] sources = IntStream.range(0, comm.rank()).toArray();
        int[] destinations = IntStream.range(comm.rank() + 1, comm.size()).toArray();
        try (Comm graph = comm.distGraphCreateAdjacent(sources, destinations, false)) {
            exchange(comm, graph, sources, destinations);
        }
    }

    /** On a ring of one or two, both neighbours are the same rank, and only the order tells the sides apart. */
    @MpiTest(ranks = {1, 2})
    void aShortRingKeepsItsSidesApart(Comm comm) {
        try (Comm ring = comm.cartCreate(new int[] {comm.size()}, new boolean[] {true}, false)) {
            int other = 10 * (comm.size() - 1 - comm.rank());
            int[] out = {10 * comm.rank() + 1, 10 * comm.rank() + 2};
            int[] in = new int[2];
            Blocks outBlocks = Blocks.of(Buf.of(out), new int[] {1, 1});
            Blocks inBlocks = Blocks.of(Buf.of(in), new int[] {1, 1});
            Buf[] outEach = {Buf.of(out, 0, 1), Buf.of(out, 1, 1)};
            Buf[] inEach = {Buf.of(in, 0, 1), Buf.of(in, 1, 1)};
            for (Case.Form form : Case.Form.values()) {
                Case c = new Case(form, 0, 0, Data.Type.INT, 1, Arena.global());
                Runnable clear = () -> Arrays.fill(in, 0);
                Function<String, Runnable> verify =
                        name -> () -> assertArrayEquals(new int[] {other + 2, other + 1}, in, form + " " + name);
                c.run(
                        clear,
                        () -> ring.neighborAllToAll(Buf.of(out), Buf.of(in)),
                        () -> ring.iNeighborAllToAll(Buf.of(out), Buf.of(in)),
                        () -> ring.neighborAllToAllInit(Buf.of(out), Buf.of(in)),
                        verify.apply("equal"));
                c.run(
                        clear,
                        () -> ring.neighborAllToAllv(outBlocks, inBlocks),
                        () -> ring.iNeighborAllToAllv(outBlocks, inBlocks),
                        () -> ring.neighborAllToAllvInit(outBlocks, inBlocks),
                        verify.apply("v"));
                c.run(
                        clear,
                        () -> ring.neighborAllToAllw(outEach, inEach),
                        () -> ring.iNeighborAllToAllw(outEach, inEach),
                        () -> ring.neighborAllToAllwInit(outEach, inEach),
                        verify.apply("w"));
            }
        }
    }

    /** A source of -1 is a neighbour that is missing. */
    private static void exchange(Comm world, Comm comm, int[] sources, int[] destinations) {
        Case.forEach(world, c -> {
            int n = c.count();
            int me = comm.rank();
            Data own = c.send(destinations.length == 0 ? 0 : n).fill(i -> value(me, 0, i));
            Data each = c.send(n * destinations.length).fill(i -> value(me, destinations[i / n] + 1, i % n));
            Data all = c.receive(n * sources.length);
            Blocks eachBlocks =
                    Blocks.of(each.buf, Arrays.stream(destinations).map(_ -> n).toArray());
            Blocks allBlocks =
                    Blocks.of(all.buf, Arrays.stream(sources).map(_ -> n).toArray());
            Buf[] eachParts = IntStream.range(0, destinations.length)
                    .mapToObj(i -> each.buf.slice((long) i * n, n))
                    .toArray(Buf[]::new);
            Buf[] allParts = IntStream.range(0, sources.length)
                    .mapToObj(i -> all.buf.slice((long) i * n, n))
                    .toArray(Buf[]::new);
            Runnable gathered =
                    () -> all.verify(c, i -> sources[i / n] < 0 ? SENTINEL : value(sources[i / n], 0, i % n));
            Runnable dealt =
                    () -> all.verify(c, i -> sources[i / n] < 0 ? SENTINEL : value(sources[i / n], me + 1, i % n));

            c.run(
                    all::clear,
                    () -> comm.neighborAllGather(own.buf, all.buf),
                    () -> comm.iNeighborAllGather(own.buf, all.buf),
                    () -> comm.neighborAllGatherInit(own.buf, all.buf),
                    gathered);
            c.run(
                    all::clear,
                    () -> comm.neighborAllGatherv(own.buf, allBlocks),
                    () -> comm.iNeighborAllGatherv(own.buf, allBlocks),
                    () -> comm.neighborAllGathervInit(own.buf, allBlocks),
                    gathered);
            c.run(
                    all::clear,
                    () -> comm.neighborAllToAll(each.buf, all.buf),
                    () -> comm.iNeighborAllToAll(each.buf, all.buf),
                    () -> comm.neighborAllToAllInit(each.buf, all.buf),
                    dealt);
            c.run(
                    all::clear,
                    () -> comm.neighborAllToAllv(eachBlocks, allBlocks),
                    () -> comm.iNeighborAllToAllv(eachBlocks, allBlocks),
                    () -> comm.neighborAllToAllvInit(eachBlocks, allBlocks),
                    dealt);
            c.run(
                    all::clear,
                    () -> comm.neighborAllToAllw(eachParts, allParts),
                    () -> comm.iNeighborAllToAllw(eachParts, allParts),
                    () -> comm.neighborAllToAllwInit(eachParts, allParts),
                    dealt);
        });
    }
}
