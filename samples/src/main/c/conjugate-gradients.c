/* ConjugateGradients.java in C, step for step. Usage: conjugate-gradients [POINTS_PER_SIDE [SOLVES]] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static const double TOLERANCE = 1e-8;

static double total(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

static double multiply(const double *above, const double *p, const double *below, double *restrict ap, int n) {
    double dot = 0;
    for (int j = 1; j <= n; j++) {
        ap[j] = 4 * p[j] - p[j - 1] - p[j + 1] - above[j] - below[j];
        dot += p[j] * ap[j];
    }
    return dot;
}

static double advance(double alpha, const double *p, const double *ap, double *restrict x, double *restrict r, int n) {
    double dot = 0;
    for (int j = 1; j <= n; j++) {
        x[j] += alpha * p[j];
        r[j] -= alpha * ap[j];
        dot += r[j] * r[j];
    }
    return dot;
}

static void turn(double beta, const double *r, double *restrict p, int n) {
    for (int j = 1; j <= n; j++) {
        p[j] = r[j] + beta * p[j];
    }
}

/* Returns the number of iterations. */
static int solve(int rank, int size, int n, double *mean) {
    int rows = n / size + (rank < n % size);
    int up = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int down = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;

    double (*vectors)[rows + 2][n + 2] = calloc(4, sizeof *vectors);
    if (!vectors) {
        perror("calloc");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    double (*x)[n + 2] = vectors[0], (*r)[n + 2] = vectors[1], (*p)[n + 2] = vectors[2], (*ap)[n + 2] = vectors[3];
    double b = 1.0 / (n + 1) / (n + 1);
    for (int i = 1; i <= rows; i++) {
        for (int j = 1; j <= n; j++) {
            r[i][j] = p[i][j] = b;
        }
    }

    double rr = b * b * n * n, goal = TOLERANCE * TOLERANCE * rr;
    int iterations = 0;
    for (; rr > goal; iterations++) {
        MPI_Sendrecv(p[1], n + 2, MPI_DOUBLE, up, 0, p[rows + 1], n + 2, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(p[rows], n + 2, MPI_DOUBLE, down, 0, p[0], n + 2, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        double pap = 0;
        for (int i = 1; i <= rows; i++) {
            pap += multiply(p[i - 1], p[i], p[i + 1], ap[i], n);
        }
        double alpha = rr / total(pap), squares = 0;
        for (int i = 1; i <= rows; i++) {
            squares += advance(alpha, p[i], ap[i], x[i], r[i], n);
        }
        double previous = rr;
        rr = total(squares);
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
    *mean = total(sum) / n / n;
    free(vectors);
    return iterations;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 512, solves = argc > 2 ? atoi(argv[2]) : 1, rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (n < size) {
        fprintf(stderr, "%d ranks need at least %d rows, not %d\n", size, size, n);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (int left = solves; left > 0; left--) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime(), mean;
        int iterations = solve(rank, size, n, &mean);
        if (rank == 0) {
            printf("%d iterations, mean %.9f, %.4f s\n", iterations, mean, MPI_Wtime() - start);
        }
    }
    MPI_Finalize();
}
