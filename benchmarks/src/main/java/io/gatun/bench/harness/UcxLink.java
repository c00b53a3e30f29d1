package io.gatun.bench.harness;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Request;
import io.gatun.ucx.Endpoint;
import io.gatun.ucx.Operation;
import io.gatun.ucx.UcxContext;
import io.gatun.ucx.UcxOptions;
import io.gatun.ucx.Worker;
import io.gatun.ucx.WorkerAddress;

/** A UCX connection between two ranks. MPI only carries the addresses. */
public record UcxLink(Comm world, UcxContext context, Worker worker, Endpoint endpoint) {
    static UcxLink open(Comm world, UcxOptions options) {
        UcxContext context = Ranks.together(world, () -> UcxContext.open(options));
        Worker worker = context.newWorker();
        byte[] other = Ranks.allGather(world, worker.address().toBytes()).get(1 - world.rank());
        UcxLink link = new UcxLink(world, context, worker, worker.connect(WorkerAddress.fromBytes(other)));
        link.endpoint.flush().await();
        link.sync();
        return link;
    }

    /** A barrier that keeps the worker going, since the other rank may need it to finish. */
    public void sync() {
        barrier(world, worker::progress);
    }

    /** Waits for every rank, and calls {@code progress} meanwhile. */
    public static void barrier(Comm world, Runnable progress) {
        Request barrier = world.iBarrier();
        while (!barrier.test()) {
            progress.run();
        }
    }

    void end() {
        Operation closing = endpoint.disconnect();
        while (!closing.isDone()) {
            worker.progress();
        }
        sync();
        context.close();
    }
}
