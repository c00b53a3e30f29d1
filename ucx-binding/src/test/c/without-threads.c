/* In front of the real libucp, it makes UCX answer as one that was built without --enable-mt does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <ucp/api/ucp.h>

ucs_status_t ucp_lib_query(ucp_lib_attr_t *attr)
{
    attr->max_thread_level = UCS_THREAD_MODE_SERIALIZED;
    return UCS_OK;
}

/* Asking for a multi-threaded worker succeeds, and gives one that is not. */
ucs_status_t ucp_worker_create(ucp_context_h context, const ucp_worker_params_t *params, ucp_worker_h *worker)
{
    __typeof__(ucp_worker_create) *real = dlsym(RTLD_NEXT, "ucp_worker_create");
    ucp_worker_params_t lowered = *params;
    if (lowered.thread_mode == UCS_THREAD_MODE_MULTI) {
        lowered.thread_mode = UCS_THREAD_MODE_SINGLE;
    }
    return real(context, &lowered, worker);
}
