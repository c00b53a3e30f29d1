package io.gatun.samples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Solves Laplace's equation on a square whose top edge is held at 1, by Jacobi iteration. Each rank has a band of rows,
 * off the heap, and trades its outer rows with its neighbours at every step.
 *
 * <p>Usage: {@code Jacobi [POINTS_PER_SIDE]}
 */
public final class Jacobi {
    private static final double TOLERANCE = 1e-4;

    private Jacobi() {}

    /** Returns the n by n interior in row order on rank 0, and nothing elsewhere. */
    public static double[] solve(Comm comm, int n) {
        int rank = comm.rank();
        int size = comm.size();
        if (n < size) {
            throw new IllegalArgumentException(size + " ranks need at least " + size + " rows, not " + n);
        }
        int rows = n / size + (rank < n % size ? 1 : 0);
        int up = rank > 0 ? rank - 1 : Mpi.PROC_NULL;
        int down = rank < size - 1 ? rank + 1 : Mpi.PROC_NULL;
        long width = n + 2L;

        try (Arena arena = Arena.ofConfined()) {
            // Rows 0 and rows + 1 are the halo, or the edge of the square.
            MemorySegment u = arena.allocate(JAVA_DOUBLE, (rows + 2) * width);
            MemorySegment next = arena.allocate(JAVA_DOUBLE, (rows + 2) * width);
            for (long j = 0; rank == 0 && j < width; j++) {
                u.setAtIndex(JAVA_DOUBLE, j, 1);
                next.setAtIndex(JAVA_DOUBLE, j, 1);
            }
            double change;
            do {
                Buf band = Buf.of(u, Datatype.DOUBLE);
                comm.sendRecv(band.slice(width, width), up, 0, band.slice((rows + 1) * width, width), down, 0);
                comm.sendRecv(band.slice(rows * width, width), down, 0, band.slice(0, width), up, 0);
                change = comm.allReduce(sweep(u, next, rows, n), Op.MAX);
                MemorySegment old = u;
                u = next;
                next = old;
            } while (change > TOLERANCE);

            try (Datatype interior = Datatype.DOUBLE.vector(rows, n, width)) {
                Buf mine = Buf.of(u, Datatype.DOUBLE)
                        .slice(width + 1, rows * width)
                        .as(interior, 1);
                return comm.gatherv(mine, double[].class, 0).data();
            }
        }
    }

    /** Sets each point of {@code next} to the mean of its neighbours in {@code u}, and returns the largest change. */
    private static double sweep(MemorySegment u, MemorySegment next, int rows, int n) {
        long width = n + 2L;
        double change = 0;
        for (int i = 1; i <= rows; i++) {
            for (long at = i * width + 1; at <= i * width + n; at++) {
                double vertical = u.getAtIndex(JAVA_DOUBLE, at - width) + u.getAtIndex(JAVA_DOUBLE, at + width);
                double horizontal = u.getAtIndex(JAVA_DOUBLE, at - 1) + u.getAtIndex(JAVA_DOUBLE, at + 1);
                double mean = (vertical + horizontal) / 4;
                change = Math.max(change, Math.abs(mean - u.getAtIndex(JAVA_DOUBLE, at)));
                next.setAtIndex(JAVA_DOUBLE, at, mean);
            }
        }
        return change;
    }

    /** The same, with no MPI. */
    public static double[] solveSerially(int n) {
        double[][] u = new double[n + 2][n + 2];
        double[][] next = new double[n + 2][n + 2];
        Arrays.fill(u[0], 1);
        Arrays.fill(next[0], 1);
        double change;
        do {
            change = 0;
            for (int i = 1; i <= n; i++) {
                for (int j = 1; j <= n; j++) {
                    next[i][j] = ((u[i - 1][j] + u[i + 1][j]) + (u[i][j - 1] + u[i][j + 1])) / 4;
                    change = Math.max(change, Math.abs(next[i][j] - u[i][j]));
                }
            }
            double[][] old = u;
            u = next;
            next = old;
        } while (change > TOLERANCE);
        return Arrays.stream(u, 1, n + 1)
                .flatMapToDouble(row -> Arrays.stream(row, 1, n + 1))
                .toArray();
    }

    public static void main(String[] args) {
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 128;
        Mpi.run(mpi -> {
            Comm world = mpi.world();
            double start = Mpi.wtime();
            double[] solution = solve(world, n);
            double seconds = Mpi.wtime() - start;
            if (world.rank() == 0) {
                if (!Arrays.equals(solution, solveSerially(n))) {
                    throw new AssertionError("the solution differs from the serial result");
                }
                System.out.printf(
                        "%d x %d points on %d ranks of %s in %.2f s: matches the serial result%n",
                        n, n, world.size(), mpi.library(), seconds);
            }
        });
    }
}
