/* Rank 1 of a job whose rank 0 is Java. The argument is the size in bytes of the large message. */
#include <assert.h>
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct particle {
    int id;
    double mass;
};

int main(int argc, char **argv) {
    int granted;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);

    int64_t plain[3];
    MPI_Recv(plain, 3, MPI_INT64_T, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 3; i++) plain[i] *= 2;
    MPI_Send(plain, 3, MPI_INT64_T, 0, 8, MPI_COMM_WORLD);

    double spread[6] = {0};
    MPI_Datatype strided;
    MPI_Type_vector(2, 1, 5, MPI_DOUBLE, &strided);
    MPI_Type_commit(&strided);
    MPI_Recv(spread, 1, strided, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(spread[0] == 1 && spread[1] == 0 && spread[5] == 4);
    MPI_Bcast(spread, 1, strided, 1, MPI_COMM_WORLD);

    struct particle particles[] = {{1, 0.5}, {2, 1.5}};
    MPI_Datatype particle;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){offsetof(struct particle, id), offsetof(struct particle, mass)},
                           (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &particle);
    MPI_Type_commit(&particle);
    MPI_Send(particles, 2, particle, 0, 0, MPI_COMM_WORLD);

    int sum = 2;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    assert(sum == 42);

    size_t words = strtoull(argv[1], NULL, 10) / 8;
    uint64_t *large = malloc(8 * words);
    MPI_Datatype word;
    MPI_Type_contiguous(8, MPI_INT8_T, &word);
    MPI_Type_commit(&word);
    MPI_Recv(large, (int)words, word, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < words; i++) assert(large[i] == i * 0x9E3779B97F4A7C15u);
    MPI_Send(large, (int)words, word, 0, 0, MPI_COMM_WORLD);

    MPI_Type_free(&strided);
    MPI_Type_free(&particle);
    MPI_Type_free(&word);
    MPI_Finalize();
    puts("C is content");
    return 0;
}
