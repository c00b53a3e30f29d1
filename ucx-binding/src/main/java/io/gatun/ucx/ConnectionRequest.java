package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_conn_request_attr_t;
import io.gatun.ucx.raw.ucp_ep_params_t;
import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;

/** A client that is waiting for a {@link Listener}'s answer. It can be handed to another thread, and answered once. */
public final class ConnectionRequest {
    private final Listener listener;
    private final MemorySegment handle;
    private final InetSocketAddress clientAddress;
    private final long clientId;

    ConnectionRequest(Listener listener, MemorySegment handle) {
        this.listener = listener;
        this.handle = handle;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = ucp_conn_request_attr_t.allocate(arena);
            ucp_conn_request_attr_t.field_mask(
                    attributes,
                    ucp_h.UCP_CONN_REQUEST_ATTR_FIELD_CLIENT_ADDR() | ucp_h.UCP_CONN_REQUEST_ATTR_FIELD_CLIENT_ID());
            Statuses.check(ucp_h.ucp_conn_request_query(handle, attributes), "reading a connection request");
            clientAddress = SocketAddresses.read(ucp_conn_request_attr_t.client_address(attributes));
            clientId = ucp_conn_request_attr_t.client_id(attributes);
        }
    }

    /** {@return the client's socket address} */
    public InetSocketAddress clientAddress() {
        return clientAddress;
    }

    /** {@return the id given to the client's {@link UcxContext#newWorker(ThreadMode, long)}, or 0} */
    public long clientId() {
        return clientId;
    }

    /** {@return an endpoint to the client, on the listener's worker} */
    public Endpoint accept() {
        return accept(listener.worker);
    }

    /** {@return an endpoint to the client on any worker of the listener's context, from a thread that may use it} */
    public Endpoint accept(Worker worker) {
        if (worker.context() != listener.worker.context()) {
            throw new IllegalArgumentException("only a worker of the listener's own context can accept its requests");
        }
        worker.engine.gate.enter();
        try (Arena arena = Arena.ofConfined()) {
            worker.engine.requireOpen();
            MemorySegment params = ucp_ep_params_t.allocate(arena);
            ucp_ep_params_t.conn_request(params, handle);
            synchronized (listener.answering) {
                if (!listener.unanswered.remove(this)) {
                    throw new IllegalStateException("this request was already answered, or its listener has closed");
                }
                return worker.engine.connections.connect(
                        params,
                        ucp_h.UCP_EP_PARAM_FIELD_CONN_REQUEST(),
                        "the peer at " + SocketAddresses.text(clientAddress),
                        Endpoint.Origin.SOCKET);
            }
        } finally {
            worker.engine.gate.exit();
        }
    }

    /** Turns the client away, unless it has its answer already. Any thread may call. */
    public void reject() {
        synchronized (listener.answering) {
            if (listener.unanswered.remove(this)) {
                Handshakes.beforeReject(listener.address(), clientAddress);
                Statuses.check(ucp_h.ucp_listener_reject(listener.handle, handle), "rejecting a connection");
            }
        }
    }
}
