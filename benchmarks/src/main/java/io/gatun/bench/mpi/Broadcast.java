package io.gatun.bench.mpi;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.Buf;
import java.util.Arrays;

/** Broadcasts from each rank in turn, since one root could run ahead of the others and hide the latency. */
public final class Broadcast extends Kernel {
    public Broadcast(Setup setup) {
        super(setup);
    }

    @Override
    public int operations() {
        return world.size();
    }

    @Override
    public Loop java() {
        Buf out = send.buf();
        Buf in = receive.buf();
        int ranks = world.size();
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                for (int root = 0; root < ranks; root++) {
                    world.bcast(root == rank ? out : in, root);
                }
            }
        };
    }

    @Override
    public Loop c() {
        return mpiTwin("bcast");
    }

    @Override
    public boolean verify(int round) {
        int last = world.size() - 1;
        return last == 0 || Arrays.equals(receive.read(), pattern(round, rank == last ? last - 1 : last, size));
    }
}
