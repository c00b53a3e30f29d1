package io.gatun.bench.jmh;

import io.gatun.ucx.Endpoint;
import io.gatun.ucx.Operation;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.UcxContext;
import io.gatun.ucx.Worker;
import java.lang.foreign.Arena;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Calls on eight bytes, from a worker to itself. */
@State(Scope.Thread)
public class UcxCalls {
    private final UcxContext context = UcxContext.open();
    private final Worker worker = context.newWorker();
    private final Endpoint endpoint = worker.connect(worker.address());
    private final Arena arena = context.arena();
    private final UcxBuffer out = UcxBuffer.of(arena.allocate(Long.BYTES));
    private final UcxBuffer in = UcxBuffer.of(arena.allocate(Long.BYTES));
    private final Operation sending = worker.newOperation();
    private final Operation receiving = worker.newOperation();

    public UcxCalls() {}

    @TearDown
    public void end() {
        arena.close();
        context.close();
    }

    @Benchmark
    public int progress() {
        return worker.progress();
    }

    @Benchmark
    public long tagSendRecv() {
        worker.tagRecv(in, 1, Worker.EXACT_TAG, receiving);
        endpoint.tagSend(out, 1, sending).await();
        return receiving.await().length();
    }
}
