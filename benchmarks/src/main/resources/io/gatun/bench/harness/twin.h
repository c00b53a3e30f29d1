/* What every twin starts with. Compiler.java puts this file, and abi.h for MPI, in front of the source. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Filled in by Kernel.java. */
struct kernel {
    char *send, *receive;
    int64_t size, rank, peer, ranks, window;
    int64_t extra[8]; /* each twin's own */
};

/* Defines a loop. It works on a copy of the arguments, which the compiler can keep in registers. */
#define TWIN(name)                                                                             \
    static inline void name##_loop(const struct kernel k, struct kernel *kept, int iterations); \
    void twin_##name(struct kernel *k, int iterations) { name##_loop(*k, k, iterations); }      \
    static inline void name##_loop(const struct kernel k, struct kernel *kept, int iterations)

#define REPEAT for (int iteration = 0; iteration < iterations; iteration++)

__attribute__((noreturn, cold, unused)) static void fail(const char *call, int code) {
    fprintf(stderr, "gatun: in the C twin, %s failed with code %d\n", call, code);
    _Exit(1);
}
