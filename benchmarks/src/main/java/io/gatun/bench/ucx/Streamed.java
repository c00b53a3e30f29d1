package io.gatun.bench.ucx;

import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.ucx.Operation;

/** A byte stream: a ping-pong, or a window and a reply. */
public final class Streamed extends UcxKernel {
    public Streamed(Setup setup, boolean windowed) {
        super(setup, windowed);
    }

    @Override
    public Loop java() {
        return windowed ? this::bandwidth : this::latency;
    }

    private void latency(int iterations) {
        Operation operation = operations[0];
        for (int i = 0; i < iterations; i++) {
            if (rank == 0) {
                endpoint.streamSend(out, operation).await();
                endpoint.streamRecvAll(in, operation).await();
            } else {
                endpoint.streamRecvAll(in, operation).await();
                endpoint.streamSend(out, operation).await();
            }
        }
    }

    private void bandwidth(int iterations) {
        for (int i = 0; i < iterations; i++) {
            for (Operation operation : operations) {
                if (rank == 0) {
                    endpoint.streamSend(out, operation);
                } else {
                    endpoint.streamRecvAll(in, operation);
                }
            }
            awaitAll();
            reply();
        }
    }

    @Override
    public Loop c() {
        return twin("stream", ucxArguments(0, 0));
    }
}
