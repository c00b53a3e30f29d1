package io.gatun.bench.ucx;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.bench.harness.UcxLink;
import io.gatun.ucx.Endpoint;
import io.gatun.ucx.Operation;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.Worker;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** A benchmark over the job's UCX connection. The C twin uses the same worker and endpoint. */
abstract class UcxKernel extends Kernel {
    private static final long SIGNAL_TAG = 3;

    final UcxLink link;
    final Worker worker;
    final Endpoint endpoint;
    final UcxBuffer out;
    final UcxBuffer in;
    /** Whether rank 0 keeps a window of operations in flight. Otherwise there is one at a time. */
    final boolean windowed;
    /** One for each operation in flight. */
    final Operation[] operations;

    private final Operation signal;

    UcxKernel(Setup setup, boolean windowed) {
        super(setup);
        this.windowed = windowed;
        link = setup.link();
        worker = link.worker();
        endpoint = link.endpoint();
        out = send.ucx();
        in = receive.ucx();
        operations = Stream.generate(worker::newOperation)
                .limit(windowed ? window : 1)
                .toArray(Operation[]::new);
        signal = worker.newOperation();
    }

    @Override
    public int operations() {
        return windowed ? window : 2;
    }

    @Override
    public boolean verify(int round) {
        return (windowed && rank == 0) || super.verify(round);
    }

    @Override
    public final void sync() {
        link.sync();
    }

    final void awaitAll() {
        for (Operation operation : operations) {
            operation.await();
        }
    }

    /** Ends a window: rank 0 waits for an empty message from rank 1. */
    final void reply() {
        if (rank == 1) {
            endpoint.tagSend(UcxBuffer.EMPTY, SIGNAL_TAG, signal).await();
        } else {
            worker.tagRecv(UcxBuffer.EMPTY, SIGNAL_TAG, Worker.EXACT_TAG, signal)
                    .await();
        }
    }

    /** Returns the twin's {@code struct kernel}, with the worker, the endpoint, and a remote address and its key. */
    final MemorySegment ucxArguments(long address, long key) {
        return arguments(worker.handle().address(), endpoint.handle().address(), address, key);
    }

    /** Returns the latency or the bandwidth function of a family in {@code ucx.c}. */
    final Loop twin(String family, MemorySegment arguments) {
        return setup.job().ucxTwin().bind(family + (windowed ? "_bw" : "_latency"), arguments);
    }
}
