/* Everything that Gatun binds of an MPI library. */
#ifdef GATUN_STANDARD_ABI
#include <mpi_abi.h>
#else
#include <mpi.h>
#endif

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
