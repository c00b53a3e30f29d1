package io.gatun.samples;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import java.util.Arrays;
import java.util.Locale;

/**
 * Solves Poisson's equation on a square by conjugate gradients, in plain Java arrays. Each rank has a band of rows; a step
 * takes one halo exchange and two sums. {@code samples/src/main/c/conjugate-gradients.c} is the same in C.
 *
 * <p>Usage: {@code ConjugateGradients [POINTS_PER_SIDE [SOLVES]]}
 */
public final class ConjugateGradients {
    private static final double TOLERANCE = 1e-8;

    private ConjugateGradients() {}

    /** How a solve ended. {@code mean} is over all points of the solution. */
    public record Result(int iterations, double mean) {}

    /** Solves {@code -Δx = 1} on the unit square, with x = 0 on its edge, until the residual has shrunk by 1e-8. */
    public static Result solve(Comm comm, int n) {
        int rank = comm.rank();
        int size = comm.size();
        if (n < size) {
            throw new IllegalArgumentException(size + " ranks need at least " + size + " rows, not " + n);
        }
        int rows = n / size + (rank < n % size ? 1 : 0);
        int up = rank > 0 ? rank - 1 : Mpi.PROC_NULL;
        int down = rank < size - 1 ? rank + 1 : Mpi.PROC_NULL;

        // Each vector has a border of one point: the halo, or the edge of the square.
        double[][] x = new double[rows + 2][n + 2];
        double[][] r = new double[rows + 2][n + 2];
        double[][] p = new double[rows + 2][n + 2];
        double[][] ap = new double[rows + 2][n + 2];
        double b = 1.0 / (n + 1) / (n + 1);
        for (int i = 1; i <= rows; i++) {
            Arrays.fill(r[i], 1, n + 1, b);
            Arrays.fill(p[i], 1, n + 1, b);
        }

        double rr = b * b * n * n;
        double goal = TOLERANCE * TOLERANCE * rr;
        int iterations = 0;
        for (; rr > goal; iterations++) {
            comm.sendRecv(Buf.of(p[1]), up, 0, Buf.of(p[rows + 1]), down, 0);
            comm.sendRecv(Buf.of(p[rows]), down, 0, Buf.of(p[0]), up, 0);
            double alpha = rr / comm.allReduce(multiply(p, ap, rows, n), Op.SUM);
            double previous = rr;
            rr = comm.allReduce(advance(alpha, p, ap, x, r, rows, n), Op.SUM);
            turn(rr / previous, r, p, rows, n);
        }
        return new Result(iterations, comm.allReduce(sum(x), Op.SUM) / n / n);
    }

    // Each hot loop has a small method of its own, which the JIT compiles early and only once.

    /** Sets {@code ap = A p}, and returns this rank's part of {@code p · ap}. */
    private static double multiply(double[][] p, double[][] ap, int rows, int n) {
        double dot = 0;
        for (int i = 1; i <= rows; i++) {
            for (int j = 1; j <= n; j++) {
                ap[i][j] = 4 * p[i][j] - p[i][j - 1] - p[i][j + 1] - p[i - 1][j] - p[i + 1][j];
                dot += p[i][j] * ap[i][j];
            }
        }
        return dot;
    }

    /** Steps along p, and returns this rank's part of {@code r · r}. */
    private static double advance(
            double alpha, double[][] p, double[][] ap, double[][] x, double[][] r, int rows, int n) {
        double dot = 0;
        for (int i = 1; i <= rows; i++) {
            for (int j = 1; j <= n; j++) {
                x[i][j] += alpha * p[i][j];
                r[i][j] -= alpha * ap[i][j];
                dot += r[i][j] * r[i][j];
            }
        }
        return dot;
    }

    /** Sets the next direction. */
    private static void turn(double beta, double[][] r, double[][] p, int rows, int n) {
        for (int i = 1; i <= rows; i++) {
            for (int j = 1; j <= n; j++) {
                p[i][j] = r[i][j] + beta * p[i][j];
            }
        }
    }

    private static double sum(double[][] x) {
        double sum = 0;
        for (double[] row : x) {
            for (double value : row) {
                sum += value;
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 512;
        int solves = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Mpi.run(mpi -> {
            Comm world = mpi.world();
            for (int left = solves; left > 0; left--) {
                world.barrier();
                double start = Mpi.wtime();
                Result result = solve(world, n);
                double seconds = Mpi.wtime() - start;
                if (world.rank() == 0) {
                    System.out.printf(
                            Locale.ROOT, "%d iterations, mean %.9f, %.4f s%n", result.iterations, result.mean, seconds);
                }
                if (world.rank() == 0 && left == 1) {
                    if (!(Math.abs(result.mean - solve(mpi.self(), n).mean) < TOLERANCE)) {
                        throw new AssertionError("the solution differs from the serial result");
                    }
                    System.out.println("matches the serial result");
                }
            }
        });
    }
}
