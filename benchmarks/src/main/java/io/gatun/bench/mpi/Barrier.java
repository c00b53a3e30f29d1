package io.gatun.bench.mpi;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;

/** One barrier after another. */
public final class Barrier extends Kernel {
    public Barrier(Setup setup) {
        super(setup);
    }

    @Override
    public Loop java() {
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                world.barrier();
            }
        };
    }

    @Override
    public Loop c() {
        return mpiTwin("barrier");
    }
}
