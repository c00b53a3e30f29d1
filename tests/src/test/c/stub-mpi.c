/* Stands in for an MPI library that cannot be installed. It has just what the loader asks before init.
 *   -DDESCRIPTION='"..."'  what MPI_Get_library_version says
 *   -DABI_VERSION=N        exports MPI_Abi_get_version, which answers N
 *   -DSTEAL_SIGNALS        replaces the JVM's handlers when loaded and in MPI_Init, as PSM and libfabric do
 *   -DNEEDS_HELPER         needs a function of another library */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int MPI_Get_library_version(char *text, int *length) {
    strcpy(text, DESCRIPTION);
    *length = strlen(text);
    return 0;
}

#ifdef ABI_VERSION
int MPI_Abi_get_version(int *major, int *minor) {
    *major = ABI_VERSION;
    *minor = ABI_VERSION < 0 ? -1 : 0;
    return 0;
}
#endif

#ifdef NEEDS_HELPER
int helper(void);
int MPI_Finalize(void) { return helper(); }
#endif

#ifdef STEAL_SIGNALS
static void die(int number) { _exit(100 + number); }

__attribute__((constructor)) int MPI_Init(void) {
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGHUP, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) signal(numbers[i], die);
    printf("native code sees UCX_ERROR_SIGNALS='%s' IPATH_NO_BACKTRACE=%s HFI_NO_BACKTRACE=%s\n",
           getenv("UCX_ERROR_SIGNALS"), getenv("IPATH_NO_BACKTRACE"), getenv("HFI_NO_BACKTRACE"));
    return fflush(stdout);
}
#endif
