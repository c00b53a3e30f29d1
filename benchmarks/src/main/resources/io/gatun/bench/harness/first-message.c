/* The twin of FirstMessage.java. */
int main(int argc, char **argv) {
    int level, rank;
    double value = 0;
    CHECK(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level));
    CHECK(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    if (rank == 1) {
        value = 42;
        CHECK(MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD));
    } else if (rank == 0) {
        CHECK(MPI_Recv(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        puts(value == 42 ? "first message" : "wrong value");
        fflush(stdout);
    }
    return MPI_Finalize();
}
