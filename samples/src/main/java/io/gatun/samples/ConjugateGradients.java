package io.gatun.samples;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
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
            for (int j = 1; j <= n; j++) {
                r[i][j] = b;
                p[i][j] = b;
            }
        }

        double rr = b * b * n * n;
        double goal = TOLERANCE * TOLERANCE * rr;
        int iterations = 0;
        for (; rr > goal; iterations++) {
            comm.sendRecv(Buf.of(p[1]), up, 0, Buf.of(p[rows + 1]), down, 0);
            comm.sendRecv(Buf.of(p[rows]), down, 0, Buf.of(p[0]), up, 0);
            double pap = 0;
            for (int i = 1; i <= rows; i++) {
                pap += multiply(p[i - 1], p[i], p[i + 1], ap[i], n);
            }
            double alpha = rr / comm.allReduce(pap, Op.SUM);
            double squares = 0;
            for (int i = 1; i <= rows; i++) {
                squares += advance(alpha, p[i], ap[i], x[i], r[i], n);
            }
            double previous = rr;
            rr = comm.allReduce(squares, Op.SUM);
            for (int i = 1; i <= rows; i++) {
                turn(rr / previous, r[i], p[i], n);
            }
        }

        double sum = 0;
        for (int i = 1; i <= rows; i++) {
            for (int j = 1; j <= n; j++) {
                sum += x[i][j];
            }
        }
        return new Result(iterations, comm.allReduce(sum, Op.SUM) / n / n);
    }

    /** One row of {@code ap = A p}. Returns its part of {@code p · ap}. */
    private static double multiply(double[] above, double[] p, double[] below, double[] ap, int n) {
        double dot = 0;
        for (int j = 1; j <= n; j++) {
            ap[j] = 4 * p[j] - p[j - 1] - p[j + 1] - above[j] - below[j];
            dot += p[j] * ap[j];
        }
        return dot;
    }

    /** One row of the step along p. Returns its part of {@code r · r}. */
    private static double advance(double alpha, double[] p, double[] ap, double[] x, double[] r, int n) {
        double dot = 0;
        for (int j = 1; j <= n; j++) {
            x[j] += alpha * p[j];
            r[j] -= alpha * ap[j];
            dot += r[j] * r[j];
        }
        return dot;
    }

    /** One row of the next direction. */
    private static void turn(double beta, double[] r, double[] p, int n) {
        for (int j = 1; j <= n; j++) {
            p[j] = r[j] + beta * p[j];
        }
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
