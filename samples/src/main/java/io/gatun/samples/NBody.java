package io.gatun.samples;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Moves bodies under gravity. They are records, which travel as C structs: each rank moves its share, and all gather the
 * result. A lambda sums their momentum.
 *
 * <p>Usage: {@code NBody [BODIES [STEPS]]}
 */
public final class NBody {
    private static final double STEP = 1e-3;
    private static final double SOFTENING = 1e-4;

    private NBody() {}

    /** A vector in space. */
    public record Vec(double x, double y, double z) {
        static final Vec ZERO = new Vec(0, 0, 0);

        Vec plus(Vec other) {
            return new Vec(x + other.x, y + other.y, z + other.z);
        }

        Vec times(double factor) {
            return new Vec(x * factor, y * factor, z * factor);
        }

        public double length() {
            return Math.sqrt(x * x + y * y + z * z);
        }
    }

    /** A point mass. */
    public record Body(Vec position, Vec velocity, double mass) {
        Body movedBy(Body[] all) {
            Vec pull = Vec.ZERO;
            for (Body other : all) {
                Vec apart = other.position.plus(position.times(-1));
                double distance = apart.length() + SOFTENING;
                pull = pull.plus(apart.times(other.mass / (distance * distance * distance)));
            }
            Vec faster = velocity.plus(pull.times(STEP));
            return new Body(position.plus(faster.times(STEP)), faster, mass);
        }
    }

    /** Returns bodies at rest in the unit cube, the same on every rank. */
    public static Body[] cloud(int count) {
        SplittableRandom random = new SplittableRandom(1);
        Body[] bodies = new Body[count];
        Arrays.setAll(bodies, _ -> {
            Vec position = new Vec(random.nextDouble(), random.nextDouble(), random.nextDouble());
            return new Body(position, Vec.ZERO, random.nextDouble() / count);
        });
        return bodies;
    }

    private static Body[] share(Comm comm, Body[] all) {
        long count = all.length;
        return Arrays.copyOfRange(
                all, (int) (count * comm.rank() / comm.size()), (int) (count * (comm.rank() + 1) / comm.size()));
    }

    private static Body[] move(Body[] some, Body[] all) {
        return Arrays.stream(some).map(body -> body.movedBy(all)).toArray(Body[]::new);
    }

    /** Returns all the bodies after some steps, on every rank. */
    public static Body[] simulate(Comm comm, Body[] start, int steps) {
        Body[] all = start.clone();
        for (int step = 0; step < steps; step++) {
            comm.allGatherv(Buf.of(move(share(comm, all), all)), Buf.of(all));
        }
        return all;
    }

    /** The same, with no MPI. */
    public static Body[] simulateSerially(Body[] start, int steps) {
        Body[] all = start;
        for (int step = 0; step < steps; step++) {
            all = move(all, all);
        }
        return all;
    }

    /** Returns the total momentum, which stays at zero but for rounding. */
    public static Vec momentum(Comm comm, Body[] all) {
        Vec[] sum = {Vec.ZERO};
        for (Body body : share(comm, all)) {
            sum[0] = sum[0].plus(body.velocity.times(body.mass));
        }
        try (Op plus = Op.ofRecords(Vec.class, Vec::plus, true)) {
            comm.allReduce(Buf.IN_PLACE, Buf.of(sum), plus);
        }
        return sum[0];
    }

    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 500;
        int steps = args.length > 1 ? Integer.parseInt(args[1]) : 100;
        Mpi.run(mpi -> {
            Comm world = mpi.world();
            Body[] bodies = simulate(world, cloud(count), steps);
            Vec momentum = momentum(world, bodies);
            if (world.rank() == 0) {
                if (!Arrays.equals(bodies, simulateSerially(cloud(count), steps))) {
                    throw new AssertionError("the bodies differ from the serial result");
                }
                System.out.printf(
                        "%d bodies, %d steps, momentum %.1e: matches the serial result%n",
                        count, steps, momentum.length());
            }
        });
    }
}
