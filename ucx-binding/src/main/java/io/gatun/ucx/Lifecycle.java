package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_h;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How an endpoint fails and closes, so that each of its operations ends. Guarded by the worker's gate.
 *
 * <p>UCX's own graceful close neither waits for rendezvous sends nor can be forced once it has begun. So a disconnect
 * first waits for the operations, then flushes, and only then hands the endpoint back.
 */
final class Lifecycle {
    /** How long UCX gets to end the operations of a dead or closed endpoint. It never ends a half-received message. */
    private static final long GRACE_NANOS = 1_000_000_000;
    /** A limit on reading what a peer sent before it went, as other peers may never fall silent. */
    private static final int MOST_DRAINS = 4096;

    private enum State {
        OPEN,
        DRAINING,
        FLUSHING,
        RELEASED
    }

    final Set<RemoteMemory> keys = new HashSet<>();

    private final Endpoint endpoint;
    private final Engine engine;
    private final boolean bySocket;
    private State state = State.OPEN;
    private int failureStatus = Statuses.OK;
    private int inFlight;
    /** These wait for the peer's next bytes, so a disconnect does not wait for them. */
    private int streamReceives;

    private boolean unsettled;
    private boolean mustCancel;
    private boolean mustReport;
    private long graceStart;
    private @Nullable Consumer<? super UcxException> handler;
    /** The flush or the native close in flight. */
    private @Nullable Operation stage;

    private @Nullable Operation disconnect;
    private boolean disconnected;

    Lifecycle(Endpoint endpoint, Engine engine, boolean bySocket) {
        this.endpoint = endpoint;
        this.engine = engine;
        this.bySocket = bySocket;
    }

    boolean isOpen() {
        return state == State.OPEN;
    }

    int failureStatus() {
        return failureStatus;
    }

    boolean hasHandler() {
        return handler != null;
    }

    void started(OperationKind kind) {
        inFlight++;
        if (kind == OperationKind.STREAM_RECV) {
            streamReceives++;
        }
        if (failureStatus != Statuses.OK) {
            unsettle();
        }
    }

    void ended(OperationKind kind) {
        inFlight--;
        if (kind == OperationKind.STREAM_RECV) {
            streamReceives--;
        }
    }

    void onFailure(Consumer<? super UcxException> newHandler) {
        handler = newHandler;
        if (mustReport) {
            unsettle();
        }
    }

    /** Inside UCX's callback, so it only takes note. */
    void failed(int status) {
        failureStatus = status;
        mustReport = true;
        endpoint.forbid();
        unsettle();
    }

    Operation disconnect() {
        if (disconnect == null) {
            disconnect = new Operation(engine).standIn(OperationKind.CLOSE);
            if (state == State.OPEN) {
                state = State.DRAINING;
                endpoint.forbid();
                unsettle();
            } else if (!unsettled || !engine.isOpen()) {
                finishDisconnect();
            }
        }
        return disconnect;
    }

    void abort() {
        if (state != State.RELEASED) {
            endpoint.forbid();
            cancelReceives();
            release(true);
        }
        finishDisconnect();
    }

    void finishDisconnect() {
        if (disconnect != null && !disconnected) {
            disconnected = true;
            disconnect.settle(null);
        }
    }

    /** Runs after a progress, and returns whether there is nothing more to do. */
    boolean step(long now) {
        boolean failed = failureStatus != Statuses.OK;
        if (mustCancel) {
            mustCancel = false;
            // The news of a close can overtake the peer's last messages, which travel on another lane.
            int drains = failed ? MOST_DRAINS : 0;
            while (drains > 0 && Ucp.progress(engine.handle) > 0) {
                drains--;
            }
            cancelReceives();
        }
        Consumer<? super UcxException> told = handler;
        if (mustReport && told != null && state == State.OPEN) {
            mustReport = false;
            engine.later(() -> told.accept(Statuses.peerFailure(failureStatus, "the connection", endpoint.peer())));
        }
        if (failed && (state == State.DRAINING || state == State.FLUSHING)) {
            release(true);
        } else if (state == State.DRAINING && inFlight == streamReceives) {
            state = State.FLUSHING;
            stage = control(OperationKind.FLUSH, 0);
        } else if (state == State.FLUSHING && isStageDone()) {
            // Without a socket, only a forced close frees the endpoint before its worker goes. All is delivered by now.
            release(!bySocket || (stage != null && stage.failure() != null));
        }
        if (state == State.DRAINING || state == State.FLUSHING) {
            return false;
        }
        if (inFlight > 0 && now - graceStart > GRACE_NANOS) {
            own().stream().filter(operation -> !operation.poll()).forEach(operation -> operation.abandon(endpoint));
        }
        // A peer that makes no progress never confirms a close; UCX then finishes it when the worker goes.
        if (inFlight > 0 || (!isStageDone() && now - graceStart <= GRACE_NANOS)) {
            return false;
        }
        if (state == State.RELEASED) {
            finishDisconnect();
        }
        unsettled = false;
        return true;
    }

    private boolean isStageDone() {
        return stage == null || stage.poll();
    }

    private void release(boolean force) {
        state = State.RELEASED;
        engine.connections.remove(endpoint);
        List.copyOf(keys).forEach(RemoteMemory::closeUnderGate);
        // UCX refuses a forced close without peer error handling.
        boolean forced = force && engine.context.options().peerErrors();
        stage = control(OperationKind.CLOSE, forced ? engine.params.flags(ucp_h.UCP_EP_CLOSE_FLAG_FORCE()) : 0);
        unsettle();
    }

    /** Starts the flush or the close. Null if it failed at once: the peer is gone, and there is nothing to wait for. */
    private @Nullable Operation control(OperationKind kind, int fields) {
        Operation operation = new Operation(engine);
        long params = operation.begin(kind, fields);
        long result = kind == OperationKind.FLUSH
                ? Ucp.flushEndpoint(endpoint.handle, params)
                : ucp_h.ucp_ep_close_nbx(Native.pointer(endpoint.handle), Native.pointer(params))
                        .address();
        return Statuses.isRequest(result) ? operation.posted(result, null) : null;
    }

    private void cancelReceives() {
        own().forEach(Operation::cancel);
    }

    private List<Operation> own() {
        return inFlight == 0 ? List.of() : engine.inFlight(operation -> operation.endpoint == endpoint);
    }

    private void unsettle() {
        mustCancel = true;
        graceStart = System.nanoTime();
        if (!unsettled) {
            unsettled = true;
            engine.connections.unsettle(endpoint);
        }
    }
}
