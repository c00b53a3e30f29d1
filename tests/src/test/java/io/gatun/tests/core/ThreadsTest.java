package io.gatun.tests.core;

import static io.gatun.tests.core.Case.assertRefused;
import static io.gatun.tests.core.Case.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.Request;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.Job;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

class ThreadsTest {
    @MpiTest(threadLevel = ThreadLevel.MULTIPLE, timeoutSeconds = 120)
    void eightThreadsUnderForcedCollectionsLoseAndCorruptNothing(Comm comm, Mpi mpi) throws Exception {
        long handles = mpi.openHandles();
        List<Comm> own = IntStream.range(0, 8).mapToObj(_ -> comm.dup()).toList();
        try (ExecutorService threads = Executors.newFixedThreadPool(own.size())) {
            List<Future<?>> results = new ArrayList<>();
            for (int thread = 0; thread < own.size(); thread++) {
                int id = thread;
                results.add(threads.submit(() -> work(comm, own.get(id), id, mpi)));
            }
            for (Future<?> result : results) {
                result.get();
            }
        }
        own.forEach(Comm::close);
        assertEquals(handles, mpi.openHandles());
    }

    private static void work(Comm shared, Comm own, int id, Mpi mpi) {
        int me = shared.rank();
        int peer = 1 - me;
        for (int round = 0; round < 18; round++) {
            int shift = round + id;
            try (Arena arena = mpi.arena()) {
                int count = round % 3 == 0 ? 3000 : 5;
                Data out =
                        new Data(Data.Kind.number(shift), Data.Type.LONG, count, arena).fill(i -> value(me, shift, i));
                Data in = new Data(Data.Kind.number(id + round / 3), Data.Type.LONG, count, arena);
                Request receiving = shared.iRecv(in.buf, peer, id);
                Request sending = shared.iSend(out.buf, peer, id);
                if (round == 2 * id) {
                    System.gc();
                }
                Request.awaitAll(receiving, sending);
                in.verify("message", i -> value(peer, shift, i));
                own.allReduce(out.buf, in.buf, Op.SUM);
                in.verify("sum", i -> value(0, shift, i) + value(1, shift, i));
            }
        }
    }

    @MpiTest(ranks = 1, threadLevel = ThreadLevel.SERIALIZED)
    void serializedThreadsTakeTurnsAndTwoAtOnceAreRefused(Comm comm) throws Exception {
        try (ExecutorService other = Executors.newSingleThreadExecutor();
                Op intrude = Op.ofInts(
                        (a, b) -> {
                            CompletableFuture.runAsync(
                                            () -> assertRefused(ErrorClass.OTHER, "SERIALIZED", comm::barrier), other)
                                    .join();
                            return a + b;
                        },
                        true)) {
            assertEquals(3, other.submit(() -> comm.allReduce(3, Op.SUM)).get());
            int[] sum = {1};
            intrude.reduceLocal(Buf.of(new int[] {2}), Buf.of(sum));
            assertEquals(3, sum[0]);
        }
    }

    /** The message that ends the receive is sent only once the collection and the dump are done. */
    @MpiTest
    void whileARankBlocksItsOtherThreadsCollectAndItsStacksCanBeDumped(Comm comm, @TempDir Path shared)
            throws Exception {
        Path done = shared.resolve("done");
        // Large enough to be pinned, where the collector allows.
        double[] data = new double[10_000];
        if (comm.rank() == 1) {
            while (!Files.exists(done)) {
                Thread.sleep(5);
            }
            Arrays.fill(data, 7);
            comm.send(Buf.of(data), 0, 0);
            return;
        }
        Thread receiver = Thread.currentThread();
        Future<Path> observer = Executors.newSingleThreadExecutor(
                        Thread.ofPlatform().daemon().factory())
                .submit(() -> {
                    while (!Arrays.toString(Thread.getAllStackTraces().get(receiver))
                            .contains("MPI_Recv")) {
                        Thread.sleep(1);
                    }
                    WeakReference<Object> garbage = new WeakReference<>(new byte[1 << 20]);
                    System.gc();
                    assertThat(garbage.get()).isNull();
                    String jstack = Path.of(Job.JAVA).resolveSibling("jstack").toString();
                    assertThat(Job.command(
                                            jstack,
                                            Long.toString(
                                                    ProcessHandle.current().pid()))
                                    .run()
                                    .succeeded())
                            .contains("MPI_Recv");
                    return Files.createFile(done);
                });
        comm.recv(Buf.of(data), 1, 0);
        observer.get();
        assertEquals(7, data[data.length - 1]);
    }
}
