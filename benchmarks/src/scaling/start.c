/* Starts, reduces once, and prints the mean proportional set size of the ranks in MiB. Start.java is its twin. */
#include <mpi.h>
#include <stdio.h>

int main(void) {
    int rank, size;
    long kibibytes = 0;
    char line[256];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    FILE *memory = fopen("/proc/self/smaps_rollup", "r");
    while (fgets(line, sizeof line, memory) && sscanf(line, "Pss: %ld", &kibibytes) != 1) {}
    MPI_Allreduce(MPI_IN_PLACE, &kibibytes, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%ld\n", kibibytes / size / 1024);
    return MPI_Finalize();
}
