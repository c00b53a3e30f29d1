package example;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;

/** Integrates 4 / (1 + x²) from 0 to 1. Each rank sums every size-th strip. */
public final class Pi {
    static double integrate(Comm comm, int strips) {
        double sum = 0;
        for (int i = comm.rank(); i < strips; i += comm.size()) {
            double x = (i + 0.5) / strips;
            sum += 4 / (1 + x * x);
        }
        return comm.allReduce(sum, Op.SUM) / strips;
    }

    public static void main(String[] args) {
        // Two ranks, unless a launcher such as mpirun has started this.
        Mpi.run(2, mpi -> {
            Comm world = mpi.world();
            double pi = integrate(world, 1_000_000);
            if (world.rank() == 0) {
                System.out.println("pi on " + world.size() + " ranks: " + pi);
            }
        });
    }
}
