package io.gatun.bench.ucx;

import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.ucx.AmType;
import io.gatun.ucx.Operation;
import io.gatun.ucx.UcxBuffer;
import java.lang.foreign.MemorySegment;

/** Active messages whose handler receives them into a buffer: a ping-pong, or a window and a reply. */
public final class ActiveMessages extends UcxKernel {
    /** The twin has id 2. */
    private static final AmType TYPE = AmType.of(1);

    /** Messages that the handler has taken, and that the loop has yet to count. */
    private int arrived;

    public ActiveMessages(Setup setup, boolean windowed) {
        super(setup, windowed);
    }

    @Override
    public Loop java() {
        worker.onMessage(TYPE, message -> message.receive(in, operations[arrived++]));
        return windowed ? this::bandwidth : latency(worker.newOperation());
    }

    private Loop latency(Operation sending) {
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                if (rank == 0) {
                    endpoint.amSend(TYPE, UcxBuffer.EMPTY, out, sending).await();
                    receiveAll();
                } else {
                    receiveAll();
                    endpoint.amSend(TYPE, UcxBuffer.EMPTY, out, sending).await();
                }
            }
        };
    }

    private void bandwidth(int iterations) {
        for (int i = 0; i < iterations; i++) {
            if (rank == 0) {
                for (Operation operation : operations) {
                    endpoint.amSend(TYPE, UcxBuffer.EMPTY, out, operation);
                }
                awaitAll();
            } else {
                receiveAll();
            }
            reply();
        }
    }

    private void receiveAll() {
        while (arrived < operations.length) {
            worker.progress();
        }
        arrived = 0;
        awaitAll();
    }

    @Override
    public Loop c() {
        MemorySegment arguments = ucxArguments(0, 0);
        setup.job().ucxTwin().bind("am_open", arguments).run(0);
        return twin("am", arguments);
    }
}
