package io.gatun.bench.ucx;

import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.ucx.Operation;
import io.gatun.ucx.Worker;

/** Tagged messages: a ping-pong, or a window and a reply. */
public final class Tagged extends UcxKernel {
    private static final long TAG = 1;

    public Tagged(Setup setup, boolean windowed) {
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
                endpoint.tagSend(out, TAG, operation).await();
                worker.tagRecv(in, TAG, Worker.EXACT_TAG, operation).await();
            } else {
                worker.tagRecv(in, TAG, Worker.EXACT_TAG, operation).await();
                endpoint.tagSend(out, TAG, operation).await();
            }
        }
    }

    private void bandwidth(int iterations) {
        for (int i = 0; i < iterations; i++) {
            for (Operation operation : operations) {
                if (rank == 0) {
                    endpoint.tagSend(out, TAG, operation);
                } else {
                    worker.tagRecv(in, TAG, Worker.EXACT_TAG, operation);
                }
            }
            awaitAll();
            reply();
        }
    }

    @Override
    public Loop c() {
        return twin("tag", ucxArguments(0, 0));
    }
}
