package io.gatun.bench.mpi;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Request;

/** Both ranks send a window of nonblocking messages at once. */
public final class TwoWayBandwidth extends Kernel {
    private static final int TAG = 2;

    public TwoWayBandwidth(Setup setup) {
        super(setup);
    }

    @Override
    public int operations() {
        return 2 * window;
    }

    @Override
    public Loop java() {
        Request[] requests = new Request[2 * window];
        Buf out = send.buf();
        Buf in = receive.buf();
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                for (int k = 0; k < window; k++) {
                    requests[k] = world.iRecv(in, peer, TAG);
                }
                for (int k = 0; k < window; k++) {
                    requests[window + k] = world.iSend(out, peer, TAG);
                }
                Request.awaitAll(requests);
            }
        };
    }

    @Override
    public Loop c() {
        return mpiTwin("bibw");
    }
}
