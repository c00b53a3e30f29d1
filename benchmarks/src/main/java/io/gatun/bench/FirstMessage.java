package io.gatun.bench;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;

/** The program whose start {@link Startup} times: rank 1 sends a number, and rank 0 says when it has it. */
public final class FirstMessage {
    static final String ARRIVED = "first message";

    private FirstMessage() {}

    public static void main(String[] args) {
        Mpi.run(mpi -> {
            Comm world = mpi.world();
            double[] value = new double[1];
            if (world.rank() == 1) {
                value[0] = 42;
                world.send(Buf.of(value), 0, 0);
            } else if (world.rank() == 0) {
                world.recv(Buf.of(value), 1, 0);
                System.out.println(value[0] == 42 ? ARRIVED : "wrong value");
            }
        });
    }
}
