package io.gatun.tests.core;

import static io.gatun.tests.core.Case.assertRefused;
import static io.gatun.tests.core.Case.value;
import static io.gatun.tests.core.Data.SENTINEL;

import io.gatun.mpi.Blocks;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.junit.MpiTest;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Collectives between two groups of unequal size: the even ranks and the odd. */
class IntercommTest {
    private static void between(Comm comm, Consumer<Comm> test) {
        try (Comm half = comm.split(comm.rank() % 2, 0);
                Comm inter = half.intercommCreate(0, comm, 1 - comm.rank() % 2, 0)) {
            test.accept(inter);
        }
    }

    /** The rank in the whole job of a rank of the other group. */
    private static int remote(Comm comm, int rank) {
        return 2 * rank + 1 - comm.rank() % 2;
    }

    @MpiTest(ranks = 3)
    void theRootTalksToTheOtherGroup(Comm comm) {
        between(
                comm,
                inter -> Case.forEach(comm, c -> {
                    int n = c.count();
                    int peers = inter.remoteSize();
                    boolean isRoot = comm.rank() == c.root();
                    boolean leaf = comm.rank() % 2 != c.root() % 2;
                    int root = isRoot ? Mpi.ROOT : leaf ? c.root() / 2 : Mpi.PROC_NULL;
                    Data own = c.send(n);
                    Data all = c.receive(n * peers);
                    Blocks blocks = Blocks.of(
                            all.buf, IntStream.range(0, peers).map(_ -> n).toArray());
                    IntToLongFunction mine = i -> value(comm.rank(), 0, i);
                    Runnable fill = () -> {
                        own.fill(mine);
                        all.clear();
                    };
                    Runnable gathered =
                            () -> all.verify(c, i -> isRoot ? value(remote(comm, i / n), 0, i % n) : SENTINEL);
                    Runnable scattered = () -> own.verify(c, leaf ? mine : _ -> SENTINEL);

                    c.run(
                            fill,
                            () -> inter.bcast(own.buf, root),
                            () -> inter.iBcast(own.buf, root),
                            () -> inter.bcastInit(own.buf, root),
                            () -> own.verify(c, leaf ? i -> value(c.root(), 0, i) : mine));
                    c.run(
                            fill,
                            () -> inter.gather(own.buf, all.buf, root),
                            () -> inter.iGather(own.buf, all.buf, root),
                            () -> inter.gatherInit(own.buf, all.buf, root),
                            gathered);
                    c.run(
                            own::clear,
                            () -> inter.scatter(all.buf, own.buf, root),
                            () -> inter.iScatter(all.buf, own.buf, root),
                            () -> inter.scatterInit(all.buf, own.buf, root),
                            scattered);
                    c.run(
                            fill,
                            () -> inter.gatherv(own.buf, blocks, root),
                            () -> inter.iGatherv(own.buf, blocks, root),
                            () -> inter.gathervInit(own.buf, blocks, root),
                            gathered);
                    c.run(
                            own::clear,
                            () -> inter.scatterv(blocks, own.buf, root),
                            () -> inter.iScatterv(blocks, own.buf, root),
                            () -> inter.scattervInit(blocks, own.buf, root),
                            scattered);
                    Data sum = c.receive(n);
                    c.run(
                            fill,
                            () -> inter.reduce(own.buf, sum.buf, Op.SUM, root),
                            () -> inter.iReduce(own.buf, sum.buf, Op.SUM, root),
                            () -> inter.reduceInit(own.buf, sum.buf, Op.SUM, root),
                            () -> sum.verify(
                                    c,
                                    i -> isRoot
                                            ? IntStream.range(0, peers)
                                                    .mapToLong(r -> value(remote(comm, r), 0, i))
                                                    .sum()
                                            : SENTINEL));
                }));
    }

    @MpiTest(ranks = 3)
    void eachGroupGetsTheOthersData(Comm comm) {
        between(
                comm,
                inter -> Case.forEach(comm, c -> {
                    int n = c.count();
                    int me = comm.rank();
                    int peers = inter.remoteSize();
                    Data own = c.send(n).fill(i -> value(me, 0, i));
                    Data each = c.send(n * peers).fill(i -> value(me, remote(comm, i / n), i % n));
                    Data all = c.receive(n * peers);
                    int[] counts = IntStream.range(0, peers).map(_ -> n).toArray();
                    Runnable gathered = () -> all.verify(c, i -> value(remote(comm, i / n), 0, i % n));
                    Runnable dealt = () -> all.verify(c, i -> value(remote(comm, i / n), me, i % n));

                    c.run(() -> {}, inter::barrier, inter::iBarrier, inter::barrierInit, () -> {});
                    c.run(
                            all::clear,
                            () -> inter.allGather(own.buf, all.buf),
                            () -> inter.iAllGather(own.buf, all.buf),
                            () -> inter.allGatherInit(own.buf, all.buf),
                            gathered);
                    c.run(
                            all::clear,
                            () -> inter.allGatherv(own.buf, Blocks.of(all.buf, counts)),
                            () -> inter.iAllGatherv(own.buf, Blocks.of(all.buf, counts)),
                            () -> inter.allGathervInit(own.buf, Blocks.of(all.buf, counts)),
                            gathered);
                    c.run(
                            all::clear,
                            () -> inter.allToAll(each.buf, all.buf),
                            () -> inter.iAllToAll(each.buf, all.buf),
                            () -> inter.allToAllInit(each.buf, all.buf),
                            dealt);
                    c.run(
                            all::clear,
                            () -> inter.allToAllv(Blocks.of(each.buf, counts), Blocks.of(all.buf, counts)),
                            () -> inter.iAllToAllv(Blocks.of(each.buf, counts), Blocks.of(all.buf, counts)),
                            () -> inter.allToAllvInit(Blocks.of(each.buf, counts), Blocks.of(all.buf, counts)),
                            dealt);
                    Data sum = c.receive(n);
                    c.run(
                            sum::clear,
                            () -> inter.allReduce(own.buf, sum.buf, Op.SUM),
                            () -> inter.iAllReduce(own.buf, sum.buf, Op.SUM),
                            () -> inter.allReduceInit(own.buf, sum.buf, Op.SUM),
                            () -> sum.verify(
                                    c,
                                    i -> IntStream.range(0, peers)
                                            .mapToLong(r -> value(remote(comm, r), 0, i))
                                            .sum()));

                    assertRefused(ErrorClass.BUFFER, "intercommunicator", () -> inter.allGather(Buf.IN_PLACE, all.buf));
                    assertRefused(ErrorClass.COMM, "intercommunicator", () -> inter.scan(1, Op.SUM));
                }));
    }
}
