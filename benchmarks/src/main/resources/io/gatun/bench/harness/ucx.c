/* The twins of the classes in io.gatun.bench.ucx. */
#include <ucp/api/ucp.h>

enum { TAG = 1, AM_ID = 2, SIGNAL_TAG = 3 };

#define WORKER ((ucp_worker_h)k.extra[0])
#define ENDPOINT ((ucp_ep_h)k.extra[1])
#define REMOTE_ADDRESS ((uint64_t)k.extra[2])
#define REMOTE_KEY ((ucp_rkey_h)k.extra[3])
#define EXACT ((ucp_tag_t)-1)

static const ucp_request_param_t plain;
static const ucp_request_param_t whole = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                          .flags = UCP_STREAM_RECV_FLAG_WAITALL};

static inline void await(ucp_worker_h worker, ucs_status_ptr_t request) {
    if (request == NULL) return;
    ucs_status_t status = UCS_PTR_STATUS(request);
    if (UCS_PTR_IS_PTR(request)) {
        while ((status = ucp_request_check_status(request)) == UCS_INPROGRESS) ucp_worker_progress(worker);
        ucp_request_free(request);
    }
    if (status != UCS_OK) fail("a UCX operation", status);
}

/* Ends a window. */
static inline void reply(const struct kernel k) {
    await(WORKER, k.rank == 1 ? ucp_tag_send_nbx(ENDPOINT, NULL, 0, SIGNAL_TAG, &plain)
                              : ucp_tag_recv_nbx(WORKER, NULL, 0, SIGNAL_TAG, EXACT, &plain));
}

#define PING_PONG(send, receive) \
    REPEAT {                     \
        if (k.rank == 0) {       \
            send;                \
            receive;             \
        } else {                 \
            receive;             \
            send;                \
        }                        \
    }

/* Starts an operation count times, does something else, and then waits for them all. */
#define WINDOW(count, start, between)                                 \
    do {                                                              \
        ucs_status_ptr_t requests[count];                             \
        for (int i = 0; i < (count); i++) requests[i] = (start);      \
        between;                                                      \
        for (int i = 0; i < (count); i++) await(WORKER, requests[i]); \
    } while (0)

#define TAG_SEND ucp_tag_send_nbx(ENDPOINT, k.send, k.size, TAG, &plain)
#define TAG_RECEIVE ucp_tag_recv_nbx(WORKER, k.receive, k.size, TAG, EXACT, &plain)

TWIN(tag_latency) {
    PING_PONG(await(WORKER, TAG_SEND), await(WORKER, TAG_RECEIVE))
}

TWIN(tag_bw) {
    REPEAT {
        WINDOW(k.window, k.rank == 0 ? TAG_SEND : TAG_RECEIVE, );
        reply(k);
    }
}

#define STREAM_SEND ucp_stream_send_nbx(ENDPOINT, k.send, k.size, &plain)
#define STREAM_RECEIVE ucp_stream_recv_nbx(ENDPOINT, k.receive, k.size, &length, &whole)

TWIN(stream_latency) {
    size_t length;
    PING_PONG(await(WORKER, STREAM_SEND), await(WORKER, STREAM_RECEIVE))
}

TWIN(stream_bw) {
    size_t length;
    REPEAT {
        WINDOW(k.window, k.rank == 0 ? STREAM_SEND : STREAM_RECEIVE, );
        reply(k);
    }
}

/* Active messages that are in the receive buffer, and that the loop has yet to count. */
static int64_t arrived;

static void on_data(void *request, ucs_status_t status, size_t length, void *unused) {
    if (status != UCS_OK) fail("ucp_am_recv_data_nbx", status);
    arrived++;
    if (request != NULL) ucp_request_free(request);
}

static ucs_status_t on_message(void *argument, const void *header, size_t header_length, void *data, size_t length,
                               const ucp_am_recv_param_t *message) {
    const struct kernel *k = argument;
    if (!(message->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV)) {
        memcpy(k->receive, data, length);
        arrived++;
        return UCS_OK;
    }
    ucp_request_param_t notify = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK, .cb.recv_am = on_data};
    ucs_status_ptr_t request = ucp_am_recv_data_nbx((ucp_worker_h)k->extra[0], data, k->receive, length, &notify);
    if (!UCS_PTR_IS_PTR(request)) on_data(NULL, UCS_PTR_STATUS(request), length, NULL);
    return UCS_INPROGRESS;
}

TWIN(am_open) {
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                      UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = AM_ID, .flags = UCP_AM_FLAG_WHOLE_MSG, .cb = on_message, .arg = kept};
    ucs_status_t status = ucp_worker_set_am_recv_handler(WORKER, &handler);
    if (status != UCS_OK) fail("ucp_worker_set_am_recv_handler", status);
}

static inline void am_receive(ucp_worker_h worker, int64_t count) {
    while (arrived < count) ucp_worker_progress(worker);
    arrived = 0;
}

#define AM_SEND ucp_am_send_nbx(ENDPOINT, AM_ID, NULL, 0, k.send, k.size, &plain)

TWIN(am_latency) {
    PING_PONG(await(WORKER, AM_SEND), am_receive(WORKER, 1))
}

TWIN(am_bw) {
    REPEAT {
        if (k.rank == 0) WINDOW(k.window, AM_SEND, );
        else am_receive(WORKER, k.window);
        reply(k);
    }
}

/* Only rank 0 runs the rest. */

#define PUT ucp_put_nbx(ENDPOINT, k.send, k.size, REMOTE_ADDRESS, REMOTE_KEY, &plain)
#define GET ucp_get_nbx(ENDPOINT, k.receive, k.size, REMOTE_ADDRESS, REMOTE_KEY, &plain)
#define FLUSH await(WORKER, ucp_ep_flush_nbx(ENDPOINT, &plain))

TWIN(put_latency) {
    REPEAT WINDOW(1, PUT, FLUSH);
}

TWIN(put_bw) {
    REPEAT WINDOW(k.window, PUT, FLUSH);
}

TWIN(get_latency) {
    REPEAT await(WORKER, GET);
}

TWIN(get_bw) {
    REPEAT WINDOW(k.window, GET, );
}

TWIN(atomic_latency) {
    uint64_t one = 1;
    ucp_request_param_t fetch = {.op_attr_mask = UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER,
                                 .datatype = ucp_dt_make_contig(sizeof one), .reply_buffer = k.receive};
    REPEAT await(WORKER, ucp_atomic_op_nbx(ENDPOINT, UCP_ATOMIC_OP_ADD, &one, 1, REMOTE_ADDRESS, REMOTE_KEY, &fetch));
}
