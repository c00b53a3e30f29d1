package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;

import io.gatun.ucx.raw.ucp_h;
import io.gatun.ucx.raw.ucp_listener_attr_t;
import io.gatun.ucx.raw.ucp_listener_conn_callback_t;
import io.gatun.ucx.raw.ucp_listener_conn_handler;
import io.gatun.ucx.raw.ucp_listener_params_t;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Takes connections on a socket address, from {@link Worker#listen}. Data then takes the best transport. */
public final class Listener implements AutoCloseable {
    final Worker worker;
    final MemorySegment handle;
    /** Whoever removes a request answers it, holding {@link #answering} so that the listener outlives the answer. */
    final Set<ConnectionRequest> unanswered = ConcurrentHashMap.newKeySet();
    /** Never taken in UCX's callback, which holds a lock that an answer needs. */
    final Object answering = new Object();

    private final Arena stub = Arena.ofShared();
    private final Consumer<? super ConnectionRequest> handler;
    private final InetSocketAddress address;

    Listener(Worker worker, InetSocketAddress wanted, Consumer<? super ConnectionRequest> handler) {
        this.worker = worker;
        this.handler = handler;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment params = ucp_listener_params_t.allocate(arena);
            ucp_listener_params_t.field_mask(
                    params, ucp_h.UCP_LISTENER_PARAM_FIELD_SOCK_ADDR() | ucp_h.UCP_LISTENER_PARAM_FIELD_CONN_HANDLER());
            SocketAddresses.write(wanted, ucp_listener_params_t.sockaddr(params), arena);
            ucp_listener_conn_handler.cb(
                    ucp_listener_params_t.conn_handler(params),
                    Native.upcall(this, "arrive", ucp_listener_conn_callback_t.descriptor(), stub));
            MemorySegment output = arena.allocate(ADDRESS);
            int status = ucp_h.ucp_listener_create(Native.pointer(worker.engine.handle), params, output);
            if (status != Statuses.OK) {
                stub.close();
                throw Statuses.failure(
                        status,
                        "listening on " + SocketAddresses.text(wanted),
                        status == ucp_h.UCS_ERR_BUSY()
                                ? ". The port is in use; choose another, or 0 for any"
                                : ". The address must be one of this host's");
            }
            handle = Native.pointerIn(output);
            worker.engine.connections.listeners.add(this);

            MemorySegment attributes = ucp_listener_attr_t.allocate(arena);
            ucp_listener_attr_t.field_mask(attributes, ucp_h.UCP_LISTENER_ATTR_FIELD_SOCKADDR());
            Statuses.check(ucp_h.ucp_listener_query(handle, attributes), "reading the listener's address");
            address = SocketAddresses.read(ucp_listener_attr_t.sockaddr(attributes));
        }
    }

    /** {@return where it listens, with the port that was picked} */
    public InetSocketAddress address() {
        return address;
    }

    /** Stops listening, and rejects the requests that have no answer yet. Endpoints stay open. Twice is harmless. */
    @Override
    public void close() {
        worker.engine.gate.enter();
        try {
            if (worker.engine.connections.listeners.remove(this)) {
                Handshakes.beforeListenerClose(worker.engine, address);
                synchronized (answering) {
                    unanswered.forEach(ConnectionRequest::reject);
                    ucp_h.ucp_listener_destroy(handle);
                }
                stub.close();
            }
        } finally {
            worker.engine.gate.exit();
        }
    }

    /** Called by UCX. */
    void arrive(long requestHandle, long unusedArgument) {
        try {
            ConnectionRequest request = new ConnectionRequest(this, Native.pointer(requestHandle));
            unanswered.add(request);
            worker.engine.later(() -> offer(request));
        } catch (Throwable e) {
            worker.engine.upcallFailed(e);
        }
    }

    private void offer(ConnectionRequest request) {
        try {
            if (unanswered.contains(request)) {
                handler.accept(request);
            }
        } catch (RuntimeException | Error e) {
            request.reject();
            throw e;
        }
    }
}
