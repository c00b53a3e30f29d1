/* A PMPI profiler that is linked to no MPI, so that it finds PMPI_Finalize only in a globally loaded one. */
#include <stdio.h>

int PMPI_Finalize(void);

int MPI_Finalize(void) {
    puts("the profiler saw MPI_Finalize");
    fflush(stdout);
    return PMPI_Finalize();
}
