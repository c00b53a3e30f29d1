/* mpi.h, if it has the ABI of the library that Java loaded. */
#include <mpi.h>

#if defined(MPI_ABI_VERSION) && !defined(MPICH_NUMVERSION) && !defined(OPEN_MPI)
#define HEADER_STANDARD
#endif
#if (defined(LOADED_OPEN_MPI) && !defined(OPEN_MPI)) || (defined(LOADED_MPICH) && !defined(MPICH_NUMVERSION)) || \
    (defined(LOADED_STANDARD) && !defined(HEADER_STANDARD))
#error "this mpi.h belongs to another MPI"
#endif

#define CHECK(call)                                                      \
    do {                                                                 \
        int code = (call);                                               \
        if (__builtin_expect(code != MPI_SUCCESS, 0)) fail(#call, code); \
    } while (0)
