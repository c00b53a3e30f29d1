/* Preloaded, it spoils the last byte of every 64-byte message that MPI_Recv gets as bytes. */
#include <mpi.h>

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Status *status) {
    int result = PMPI_Recv(buffer, count, type, source, tag, comm, status);
    if (count == 64) ((char *)buffer)[63] ^= 2;
    return result;
}
