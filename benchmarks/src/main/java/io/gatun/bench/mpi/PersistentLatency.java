package io.gatun.bench.mpi;

import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.PersistentRequest;

/** A ping-pong of persistent requests. */
public final class PersistentLatency extends Latency {
    public PersistentLatency(Setup setup) {
        super(setup);
    }

    @Override
    public Loop java() {
        PersistentRequest sending = world.sendInit(send.buf(), peer, TAG);
        PersistentRequest receiving = world.recvInit(receive.buf(), peer, TAG);
        atEnd(sending::close);
        atEnd(receiving::close);
        PersistentRequest first = rank == 0 ? sending : receiving;
        PersistentRequest second = rank == 0 ? receiving : sending;
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                first.start();
                first.awaitNoStatus();
                second.start();
                second.awaitNoStatus();
            }
        };
    }

    @Override
    public Loop c() {
        return statefulMpiTwin("persistent", arguments());
    }
}
