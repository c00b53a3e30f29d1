package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;

import io.gatun.ucx.raw.ucp_ep_params_t;
import io.gatun.ucx.raw.ucp_err_handler;
import io.gatun.ucx.raw.ucp_err_handler_cb_t;
import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A worker's endpoints, listeners and unpacked keys. Guarded by its gate. */
final class Connections {
    final Set<Listener> listeners = new HashSet<>();
    final Set<RemoteMemory> keys = new HashSet<>();

    final FullSockets fullSockets = new FullSockets();

    private final Engine engine;
    private final Map<Handle, Endpoint> endpoints = new HashMap<>();
    private final Handle probe = new Handle(0);
    /** Endpoints that are failing or closing, and need a step after each progress. */
    private final List<Endpoint> unsettled = new ArrayList<>();

    /** Endpoints whose peer's process has ended. Any thread may add. */
    private final Set<Endpoint> bereaved = ConcurrentHashMap.newKeySet();

    private MemorySegment failureStub = MemorySegment.NULL;
    private int failedCount;

    Connections(Engine engine) {
        this.engine = engine;
    }

    /** Makes an endpoint from parameters whose {@code fields} say where it leads. */
    Endpoint connect(MemorySegment params, long fields, String peer, Endpoint.Origin origin) {
        if (failureStub.address() == 0) {
            failureStub = Native.upcall(this, "failed", ucp_err_handler_cb_t.descriptor(), engine.arena);
        }
        ucp_ep_params_t.field_mask(
                params, fields | ucp_h.UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE() | ucp_h.UCP_EP_PARAM_FIELD_ERR_HANDLER());
        ucp_ep_params_t.err_mode(
                params,
                engine.context.options().peerErrors()
                        ? ucp_h.UCP_ERR_HANDLING_MODE_PEER()
                        : ucp_h.UCP_ERR_HANDLING_MODE_NONE());
        ucp_err_handler.cb(ucp_ep_params_t.err_handler(params), failureStub);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment output = arena.allocate(ADDRESS);
            int status = ucp_h.ucp_ep_create(Native.pointer(engine.handle), params, output);
            if (status == ucp_h.UCS_ERR_UNREACHABLE()) {
                throw Statuses.peerFailure(status, "connecting", peer);
            }
            Statuses.check(status, "connecting to " + peer);
            Endpoint endpoint = new Endpoint(engine, Native.pointerIn(output).address(), peer, origin);
            endpoints.put(new Handle(endpoint.handle), endpoint);
            engine.sleeper.rouse();
            return endpoint;
        }
    }

    @Nullable
    Endpoint find(long handle) {
        probe.address = handle;
        return endpoints.get(probe);
    }

    /** Called by UCX. */
    void failed(long unusedArgument, long handle, byte status) {
        try {
            Endpoint endpoint = find(handle);
            if (endpoint != null) {
                endpoint.lifecycle.failed(status);
            }
        } catch (Throwable e) {
            engine.upcallFailed(e);
        }
    }

    /** Any thread: the endpoint's peer has ended. */
    void bereave(Endpoint endpoint) {
        bereaved.add(endpoint);
        engine.alert();
    }

    /** Fails the endpoints of peers that have ended, once all that those sent has come in. */
    void mourn() {
        if (bereaved.isEmpty()) {
            return;
        }
        List<Endpoint> known = List.copyOf(bereaved);
        engine.drain();
        for (Endpoint endpoint : known) {
            PeerWatch.remove(endpoint);
            bereaved.remove(endpoint);
            endpoint.lifecycle.peerEnded();
        }
    }

    void countFailure() {
        failedCount++;
    }

    /** The endpoint's handle is about to go back to UCX. */
    void remove(Endpoint endpoint) {
        endpoints.remove(new Handle(endpoint.handle));
        PeerWatch.remove(endpoint);
        if (endpoint.failureStatus() != Statuses.OK) {
            failedCount--;
        }
    }

    List<Endpoint> endpoints() {
        return List.copyOf(endpoints.values());
    }

    void unsettle(Endpoint endpoint) {
        unsettled.add(endpoint);
        engine.needAttention();
    }

    boolean isUnsettled() {
        return !unsettled.isEmpty();
    }

    /** Takes each failing or closing endpoint a step further, and returns how much that ended. */
    int settle() {
        int work = engine.sweep();
        long now = System.nanoTime();
        // A step can make progress, which can add to the list.
        for (int i = unsettled.size() - 1; i >= 0; i--) {
            if (unsettled.get(i).lifecycle.step(now)) {
                unsettled.set(i, unsettled.getLast());
                unsettled.removeLast();
                work++;
            }
        }
        return work;
    }

    /**
     * UCX never tells a worker's tagged receives of a failure. When every peer has failed, nobody is listening for
     * more, and no handler has taken charge, they would wait for ever; so they fail with one of those peers.
     */
    void adoptOrphans() {
        if (failedCount == 0 || failedCount < endpoints.size() || !listeners.isEmpty()) {
            return;
        }
        List<Endpoint> failed = endpoints();
        if (failed.stream().noneMatch(endpoint -> endpoint.lifecycle.hasHandler())) {
            engine.inFlight(op -> op.endpoint == null && op.kind == OperationKind.TAG_RECV && op.isAwaited())
                    .forEach(orphan -> orphan.tieTo(failed.getFirst()));
        }
    }

    /** Keys live in the worker's memory, so they go before it, in use or not. */
    void destroyKeys() {
        List.copyOf(keys).forEach(RemoteMemory::destroy);
    }

    void workerDestroyed() {
        unsettled.forEach(endpoint -> endpoint.lifecycle.finishDisconnect());
        unsettled.clear();
    }

    /** A key that can be reused for a look-up, which a boxed {@code long} cannot. */
    private static final class Handle {
        long address;

        Handle(long address) {
            this.address = address;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Handle handle && handle.address == address;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(address >>> 6);
        }
    }
}
