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
 * <p>UCX's own graceful close neither waits for rendezvous sends nor can be forced once it has begun. And the news of
 * it can overtake the last messages, which the peer's UCX then drops. So a disconnect waits for the operations, says
 * goodbye behind them, flushes, and only then hands the endpoint back. The goodbye is a rendezvous active message, which
 * ends when the peer has come that far; a peer that does not use Gatun answers it too, with a warning.
 */
final class Lifecycle {
    /** How long UCX gets to end the operations of a dead or closed endpoint. It never ends a half-received message. */
    private static final long GRACE_NANOS = 1_000_000_000;

    private enum State {
        OPEN,
        DRAINING,
        PARTING,
        FLUSHING,
        RELEASED
    }

    final Set<RemoteMemory> keys = new HashSet<>();

    final UnreadStream unread = new UnreadStream();
    /** Whether anything has been sent that the peer's UCX needs the connection for. */
    boolean needsAnswer;

    private final Endpoint endpoint;
    private final Engine engine;
    private final long born = System.nanoTime();
    private State state = State.OPEN;
    private int failureStatus = Statuses.OK;
    private boolean failedWhileOpen;
    private int inFlight;
    /** These wait for the peer's next bytes, so a disconnect does not wait for them. */
    private int streamReceives;

    private boolean unsettled;
    private boolean mustCancel;
    private boolean mustReport;
    private boolean peerParted;
    /** The descriptor of the peer's goodbye, until it is answered; otherwise 0. */
    private long goodbye;

    private long graceStart;
    private @Nullable Consumer<? super UcxException> handler;
    /** The goodbye, the flush or the native close in flight. */
    private @Nullable Operation stage;

    private @Nullable Operation disconnect;
    private boolean disconnected;

    Lifecycle(Endpoint endpoint, Engine engine) {
        this.endpoint = endpoint;
        this.engine = engine;
    }

    boolean isOpen() {
        return state == State.OPEN;
    }

    boolean isReleased() {
        return state == State.RELEASED;
    }

    /** Whether this side began to close before any failure. A peer that answers by closing too can finish first. */
    boolean closedFirst() {
        return state != State.OPEN && !failedWhileOpen;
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
        } else if (kind == OperationKind.SEND) {
            needsAnswer = true;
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
        if (failureStatus != Statuses.OK) {
            return;
        }
        engine.connections.countFailure();
        failureStatus = status;
        failedWhileOpen = state == State.OPEN;
        mustReport = true;
        endpoint.forbid();
        unsettle();
    }

    /** Inside UCX's callback too. The descriptor is 0 if the peer wants no answer. */
    void peerParted(long descriptor) {
        peerParted = true;
        goodbye = descriptor;
        unsettle();
    }

    /** The peer's process is gone. That is a goodbye that wants no answer, unless UCX has told of it already. */
    void peerEnded() {
        if (failureStatus == Statuses.OK && state != State.RELEASED) {
            peerParted(goodbye);
        }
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
        answerGoodbye();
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
        answerGoodbye();
        boolean failed = failureStatus != Statuses.OK;
        if (mustCancel) {
            mustCancel = false;
            // The news of a close can overtake the peer's last messages, which travel on another lane.
            if (failed) {
                engine.drain();
                failAccesses();
            }
            cancelReceives();
        }
        Consumer<? super UcxException> told = handler;
        if (mustReport && told != null && state == State.OPEN) {
            mustReport = false;
            engine.later(() -> told.accept(Statuses.peerFailure(failureStatus, "the connection", endpoint.peer())));
        }
        if (state != State.OPEN && state != State.RELEASED && !advance(failed)) {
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

    /** Takes a disconnect as far as it can go now, and returns whether the endpoint is back with UCX. */
    private boolean advance(boolean failed) {
        if (failed) {
            release(true);
        }
        if (state == State.DRAINING && inFlight == streamReceives) {
            state = State.PARTING;
            stage = sayGoodbye();
        }
        if (state == State.PARTING && isStageDone() && failureStatus == Statuses.OK) {
            state = State.FLUSHING;
            stage = startFlush();
        }
        if (state == State.FLUSHING && isStageDone()) {
            // Without a socket, only a forced close frees the endpoint before its worker goes. All is delivered by now.
            release(endpoint.origin != Endpoint.Origin.SOCKET || (stage != null && stage.failure() != null));
        }
        return state == State.RELEASED;
    }

    /** With nothing at stake it waits for no answer, and is said only where nothing else would tell the peer. */
    private @Nullable Operation sayGoodbye() {
        boolean onlyNews = endpoint.origin == Endpoint.Origin.ADDRESS
                && engine.context.options().peerErrors();
        needsAnswer |= endpoint.accesses != null && endpoint.accesses.needsFlush();
        if (endpoint.origin == Endpoint.Origin.FOREIGN_ADDRESS || !(needsAnswer || onlyNews)) {
            return null;
        }
        int protocol = needsAnswer ? ucp_h.UCP_AM_SEND_FLAG_RNDV() : ucp_h.UCP_AM_SEND_FLAG_EAGER();
        Operation send = new Operation(engine);
        long params = send.begin(OperationKind.CLOSE, engine.params.flags(protocol | ucp_h.UCP_AM_SEND_FLAG_REPLY()));
        long anyByte = engine.params.none;
        return tracked(send, Ucp.amSend(endpoint.handle, Inbox.GOODBYE, 0, 0, anyByte, 1, params));
    }

    private @Nullable Operation startFlush() {
        Operation flush = new Operation(engine);
        return tracked(flush, Ucp.flushEndpoint(endpoint.handle, flush.begin(OperationKind.FLUSH, 0)));
    }

    private void answerGoodbye() {
        if (peerParted && state != State.RELEASED) {
            if (engine.context.options().features().contains(UcxFeature.STREAM)) {
                unread.rescue(engine, endpoint.handle);
            }
            failed(ucp_h.UCS_ERR_CONNECTION_RESET());
        }
        peerParted = false;
        long descriptor = goodbye;
        if (descriptor != 0) {
            goodbye = 0;
            Ucp.amRelease(engine.handle, descriptor);
        }
    }

    private boolean isStageDone() {
        return stage == null || stage.poll();
    }

    private void release(boolean force) {
        boolean flushed = state == State.FLUSHING && isStageDone();
        state = State.RELEASED;
        engine.connections.remove(endpoint);
        failAccesses();
        List.copyOf(keys).forEach(RemoteMemory::closeUnderGate);
        // UCX refuses a forced close without peer error handling.
        boolean forced = force && engine.context.options().peerErrors();
        if (forced && !flushed) {
            prepareCutOff();
        }
        Operation close = new Operation(engine);
        long params =
                close.begin(OperationKind.CLOSE, forced ? engine.params.flags(ucp_h.UCP_EP_CLOSE_FLAG_FORCE()) : 0);
        stage = tracked(
                close,
                ucp_h.ucp_ep_close_nbx(Native.pointer(endpoint.handle), Native.pointer(params))
                        .address());
        unsettle();
    }

    /** Steps around the crashes that UCX has when it closes a TCP socket that is still in use. */
    private void prepareCutOff() {
        boolean bySocket = endpoint.origin == Endpoint.Origin.SOCKET;
        if (bySocket && failureStatus == Statuses.OK) {
            Handshakes.beforeAbort(engine, born, this::startFlush);
        } else if (!bySocket && engine.connections.fullSockets.shutDown(endpoint.handle)) {
            engine.drain();
        }
    }

    /** Null if the stage has ended at once. If it failed, the peer is gone, and there is nothing to wait for either. */
    private static @Nullable Operation tracked(Operation operation, long result) {
        return Statuses.isRequest(result) ? operation.posted(result, null) : null;
    }

    private void failAccesses() {
        if (endpoint.accesses != null) {
            endpoint.accesses.fail(Statuses.CANCELED);
        }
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
