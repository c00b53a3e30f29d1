package io.gatun.bench.mpi;

import io.gatun.bench.harness.Job;
import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A ping-pong from each thread of rank 0, answered by the threads of rank 1 in turn. Message m belongs to thread m
 * modulo each rank's count, and its tag names that pair. The C twin runs on the same threads.
 */
public final class ThreadedLatency extends Kernel {
    private final int senders;
    private final int receivers;
    private final int threads;
    private final ExecutorService pool;

    public ThreadedLatency(Setup setup) {
        super(setup, setup.size(), (long) setup.size() * threads(setup.job()), Datatype.BYTE);
        senders = setup.job().shape().senders();
        receivers = setup.job().shape().receivers();
        threads = threads(setup.job());
        pool = Executors.newFixedThreadPool(threads);
        atEnd(pool::close);
    }

    private static int threads(Job job) {
        return job.mpi().world().rank() == 0
                ? job.shape().senders()
                : job.shape().receivers();
    }

    @Override
    public int operations() {
        return 2;
    }

    /** Waking the threads must be a small part of a batch. */
    @Override
    public long batchNanos() {
        return 20_000_000;
    }

    @Override
    public Loop java() {
        Buf out = send.buf();
        return onEachThread(thread -> {
            Buf in = receive.buf().slice((long) thread * size, size);
            return iterations -> {
                for (long message = thread; message < (long) iterations * senders; message += threads) {
                    int tag = (int) (message % ((long) senders * receivers));
                    if (rank == 0) {
                        world.send(out, peer, tag);
                        world.recvNoStatus(in, peer, tag);
                    } else {
                        world.recvNoStatus(in, peer, tag);
                        world.send(out, peer, tag);
                    }
                }
            };
        });
    }

    @Override
    public Loop c() {
        return onEachThread(thread -> mpiTwin("latency_mt", thread, senders, receivers));
    }

    private Loop onEachThread(IntFunction<Loop> part) {
        List<Loop> parts = IntStream.range(0, threads).mapToObj(part).toList();
        return iterations -> {
            CompletableFuture<?>[] running = parts.stream()
                    .map(loop -> CompletableFuture.runAsync(() -> loop.run(iterations), pool))
                    .toArray(CompletableFuture<?>[]::new);
            CompletableFuture.allOf(running).join();
        };
    }

    @Override
    public int iterationsToVerify() {
        return receivers;
    }

    @Override
    public boolean verify(int round) {
        byte[] all = receive.read();
        byte[] expected = pattern(round, peer, size);
        return IntStream.range(0, threads)
                .allMatch(thread -> Arrays.equals(all, thread * size, (thread + 1) * size, expected, 0, size));
    }
}
