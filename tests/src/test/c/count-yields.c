/* Preloaded into MPICH's ranks, to count each thread's polls of UCX and its yields. */
#define _GNU_SOURCE
#include <dlfcn.h>

static __thread long polls, yields;

unsigned ucp_worker_progress(void *worker) {
    static unsigned (*progress)(void *);
    if (!progress) {
        progress = dlsym(dlopen("libucp.so.0", RTLD_NOW | RTLD_NOLOAD), "ucp_worker_progress");
    }
    polls++;
    return progress(worker);
}

int sched_yield(void) {
    yields++;
    return 0;
}

/* Since the last call. */
long polls_per_yield(void) {
    long ratio = yields == 0 ? -1 : (polls + yields / 2) / yields;
    polls = yields = 0;
    return ratio;
}
