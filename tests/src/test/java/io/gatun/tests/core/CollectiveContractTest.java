package io.gatun.tests.core;

import static io.gatun.tests.core.Case.assertRefused;
import static io.gatun.tests.core.Case.value;
import static io.gatun.tests.core.Data.SENTINEL;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.Request;
import io.gatun.mpi.junit.MpiTest;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Each collective against a serial computation, over forms, roots, kinds of buffer, types and counts. */
class CollectiveContractTest {
    @MpiTest(ranks = {1, 2, 3, 4})
    void bcastCopiesTheRootsBuffer(Comm comm) {
        Case.forEach(comm, c -> {
            Data data = c.send(c.count());
            c.run(
                    () -> data.fill(i -> value(comm.rank(), 0, i)),
                    () -> comm.bcast(data.buf, c.root()),
                    () -> comm.iBcast(data.buf, c.root()),
                    () -> comm.bcastInit(data.buf, c.root()),
                    () -> data.verify(c, i -> value(c.root(), 0, i)));
            c.run(() -> {}, comm::barrier, comm::iBarrier, comm::barrierInit, () -> {});
        });
    }

    @MpiTest(ranks = {1, 2, 3, 4})
    void gatherCollectsInRankOrderAndLeavesSpareRoomAlone(Comm comm) {
        Case.forEach(comm, c -> {
            int n = c.count();
            boolean root = comm.rank() == c.root();
            Data own = c.send(n);
            Data all = c.receive(n * comm.size() + 2);
            IntToLongFunction gathered = i -> root && i < n * comm.size() ? value(i / n, 0, i % n) : SENTINEL;
            c.run(
                    () -> {
                        own.fill(i -> value(comm.rank(), 0, i));
                        all.clear();
                    },
                    () -> comm.gather(own.buf, all.buf, c.root()),
                    () -> comm.iGather(own.buf, all.buf, c.root()),
                    () -> comm.gatherInit(own.buf, all.buf, c.root()),
                    () -> all.verify(c, gathered));

            Buf send = root ? Buf.IN_PLACE : own.buf;
            Buf receive = root ? all.buf.slice(0, (long) n * comm.size()) : Buf.NONE;
            c.run(
                    () -> all.fill(i -> n > 0 && i / n == c.root() ? gathered.applyAsLong(i) : SENTINEL),
                    () -> comm.gather(send, receive, c.root()),
                    () -> comm.iGather(send, receive, c.root()),
                    () -> comm.gatherInit(send, receive, c.root()),
                    () -> all.verify(c, gathered));
        });
    }

    @MpiTest(ranks = {1, 2, 3, 4})
    void scatterDealsOutInRankOrder(Comm comm) {
        Case.forEach(comm, c -> {
            int n = c.count();
            boolean root = comm.rank() == c.root();
            Data all = c.send(n * comm.size());
            Data own = c.receive(n);
            Runnable fill = () -> {
                all.fill(i -> value(comm.rank(), i / n, i % n));
                own.clear();
            };
            c.run(
                    fill,
                    () -> comm.scatter(all.buf, own.buf, c.root()),
                    () -> comm.iScatter(all.buf, own.buf, c.root()),
                    () -> comm.scatterInit(all.buf, own.buf, c.root()),
                    () -> own.verify(c, i -> value(c.root(), comm.rank(), i)));

            Buf receive = root ? Buf.IN_PLACE : own.buf;
            c.run(
                    fill,
                    () -> comm.scatter(all.buf, receive, c.root()),
                    () -> comm.iScatter(all.buf, receive, c.root()),
                    () -> comm.scatterInit(all.buf, receive, c.root()),
                    () -> own.verify(c, i -> root ? SENTINEL : value(c.root(), comm.rank(), i)));
        });
    }

    @MpiTest(ranks = {1, 2, 3, 4})
    void allGatherCollectsEverywhere(Comm comm) {
        Case.forEach(comm, c -> {
            int n = c.count();
            Data own = c.send(n);
            Data all = c.receive(n * comm.size());
            Runnable verify = () -> all.verify(c, i -> value(i / n, 0, i % n));
            c.run(
                    () -> {
                        own.fill(i -> value(comm.rank(), 0, i));
                        all.clear();
                    },
                    () -> comm.allGather(own.buf, all.buf),
                    () -> comm.iAllGather(own.buf, all.buf),
                    () -> comm.allGatherInit(own.buf, all.buf),
                    verify);
            c.run(
                    () -> all.fill(i -> i / n == comm.rank() ? value(i / n, 0, i % n) : SENTINEL),
                    () -> comm.allGather(Buf.IN_PLACE, all.buf),
                    () -> comm.iAllGather(Buf.IN_PLACE, all.buf),
                    () -> comm.allGatherInit(Buf.IN_PLACE, all.buf),
                    verify);
        });
    }

    @MpiTest(ranks = {1, 2, 3, 4})
    void allToAllTransposesTheBlocks(Comm comm) {
        Case.forEach(comm, c -> {
            int n = c.count();
            Data out = c.send(n * comm.size());
            Data in = c.receive(n * comm.size());
            IntToLongFunction sent = i -> value(comm.rank(), i / n, i % n);
            Runnable verify = () -> in.verify(c, i -> value(i / n, comm.rank(), i % n));
            c.run(
                    () -> {
                        out.fill(sent);
                        in.clear();
                    },
                    () -> comm.allToAll(out.buf, in.buf),
                    () -> comm.iAllToAll(out.buf, in.buf),
                    () -> comm.allToAllInit(out.buf, in.buf),
                    verify);
            c.run(
                    () -> in.fill(sent),
                    () -> comm.allToAll(Buf.IN_PLACE, in.buf),
                    () -> comm.iAllToAll(Buf.IN_PLACE, in.buf),
                    () -> comm.allToAllInit(Buf.IN_PLACE, in.buf),
                    verify);
        });
    }

    @MpiTest(ranks = {1, 3})
    void scalarFormsReturnTheirResult(Comm comm) {
        int rank = comm.rank();
        int last = comm.size() - 1;
        assertEquals(last, comm.bcast(rank, last));
        assertEquals(1L << 40, comm.bcast((1L << 40) + rank, 0));
        assertEquals(last + 0.5, comm.bcast(rank + 0.5, last));
        int[] ranks = IntStream.range(0, comm.size()).toArray();
        assertArrayEquals(ranks, comm.allGather(rank));
        assertArrayEquals(rank == last ? ranks : new int[0], comm.gather(rank, last));
        assertArrayEquals(Arrays.stream(ranks).asDoubleStream().toArray(), comm.allGather((double) rank));

        assertEquals(last * comm.size() / 2, comm.allReduce(rank, Op.SUM));
        assertEquals((long) last << 40, comm.allReduce((long) rank << 40, Op.MAX));
        assertEquals(-0.5, comm.allReduce(rank - 0.5, Op.MIN));
        assertTrue(comm.allReduce(rank == last, Op.LOR));
        assertEquals(last == 0, comm.allReduce(rank == last, Op.LAND));
        assertEquals(rank == 0 ? OptionalLong.of(comm.size()) : OptionalLong.empty(), comm.reduce(1L, Op.SUM, 0));
        assertEquals(rank + 1, comm.scan(1, Op.SUM));
        assertEquals(1L << rank, comm.exScan(2L, Op.PROD, 1));
    }

    @MpiTest(ranks = {1, 3})
    void dupAndSplitMakeSeparateCommunicators(Comm comm, Mpi mpi) {
        long handles = mpi.openHandles();
        try (Comm twin = comm.dup();
                Comm half = comm.split(comm.rank() % 2, -comm.rank());
                Comm none = comm.split(Mpi.UNDEFINED, 0)) {
            assertEquals(handles + 2, mpi.openHandles());
            Request sending = twin.iSend(Buf.of(new int[1]), twin.rank(), 0);
            twin.probe(twin.rank(), 0);
            assertTrue(comm.iProbe(Mpi.ANY_SOURCE, 0).isEmpty());
            twin.recv(Buf.of(new int[1]), twin.rank(), 0);
            sending.await();

            int[] sameParityDescending = IntStream.iterate(comm.size() - 1, r -> r >= 0, r -> r - 1)
                    .filter(r -> r % 2 == comm.rank() % 2)
                    .toArray();
            assertArrayEquals(sameParityDescending, half.allGather(comm.rank()));
            assertTrue(none.isNull());
            assertRefused(ErrorClass.COMM, "Comm.NULL", none::barrier);
        }
        assertEquals(handles, mpi.openHandles());
    }
}
