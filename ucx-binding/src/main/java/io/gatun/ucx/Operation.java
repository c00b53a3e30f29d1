package io.gatun.ucx;

import io.gatun.ucx.UcxException.Reason;
import io.gatun.ucx.raw.ucp_h;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A transfer in flight, and then its result. It ends exactly once, and needs no closing.
 *
 * <p>There are three ways to wait: {@link #await} or {@link #isDone}, a callback, and a future. Each call that starts
 * an operation makes a new one, unless it is given one from {@link Worker#newOperation} to reuse; then starting,
 * polling and calling back allocate nothing. A call that cannot start its operation throws.
 *
 * <p>The worker's {@link ThreadMode} says which threads may call. Once it has ended, any thread may read its results.
 */
public final class Operation {
    /** Where an atomic's result lies in its scratch memory, after the operand. */
    static final int REPLY_OFFSET = Long.BYTES;

    final Engine engine;
    // The rest is guarded by the engine's gate.
    Lease data = new Lease();
    OperationKind kind = OperationKind.FLUSH;
    /** Its place in the order of starting, which is the order of callbacks. */
    long sequence;
    /** UCX's request while it is in flight; otherwise 0. */
    long request;
    /** Its place in the engine's table. */
    int slot;
    /** Whether UCX calls back when it ends, so that nobody has to poll it. */
    boolean announced;
    /** Whether it is in the engine's list of those polled after each progress. */
    boolean watched;

    @Nullable
    Endpoint endpoint;
    /** The key that it uses, which must outlive it. */
    @Nullable
    RemoteMemory remote;
    /** The width of the value that an atomic fetches; otherwise 0. */
    int fetchBytes;

    /** Whether the user may see it end before its request and its memory are given back. */
    boolean endsEarly;
    /** Whether it came from {@link Worker#newOperation}, and so is likely to be started again. */
    boolean reusable;

    private @Nullable Lease header;
    private boolean pending;
    private boolean started;
    private long length;
    /** A tag, or an atomic's result. */
    private long value;

    private @Nullable UcxException failure;
    private @Nullable Consumer<? super Operation> callback;
    private @Nullable CompletableFuture<Operation> future;

    Operation(Engine engine) {
        this.engine = engine;
    }

    /** {@return whether it has ended, well or badly; this makes no progress, so call {@link Worker#progress} too} */
    public boolean isDone() {
        engine.gate.enter();
        try {
            return poll();
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Makes progress until it ends. It spins at first, and sleeps until an event after 1 ms with nothing to do.
     *
     * @return this operation
     * @throws UcxException if it failed, or if the thread is interrupted
     */
    public Operation await() {
        if ((pending && !spin()) || isExpected()) {
            awaitEnd(Long.MAX_VALUE);
        }
        requireSuccess();
        return this;
    }

    /**
     * As {@link #await()}, for a limited time.
     *
     * @return false if it is still in flight; it then goes on
     */
    public boolean await(Duration timeout) {
        boolean ended = awaitEnd(TimeUnit.NANOSECONDS.convert(timeout));
        if (ended) {
            requireSuccess();
        }
        return ended;
    }

    /**
     * Calls back once when it ends, well or badly. The callback runs in a later call that makes progress, after UCX's
     * own progress has returned, so it may use the worker freely. Callbacks never nest: those that become due while
     * one waits run after it. What it throws comes out of the call that made progress.
     *
     * @return this operation
     */
    public Operation whenDone(Consumer<? super Operation> callback) {
        engine.gate.enter();
        try {
            requireStarted();
            if (this.callback != null) {
                throw new IllegalStateException("this operation already has a callback; use future() for more");
            }
            boolean first = !isExpected();
            this.callback = callback;
            if (first) {
                engine.watch(this, pending);
            }
            return this;
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Returns a future that completes with this operation, or with its {@link UcxException}, when a {@linkplain
     * #whenDone callback} would run. Some thread must make progress meanwhile: {@code join} makes none. Canceling the
     * future leaves the operation alone.
     */
    public CompletableFuture<Operation> future() {
        engine.gate.enter();
        try {
            requireStarted();
            CompletableFuture<Operation> promised = future;
            if (promised == null) {
                boolean first = !isExpected();
                promised = new CompletableFuture<>();
                future = promised;
                if (first) {
                    engine.watch(this, pending);
                }
            }
            return promised;
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Asks UCX to cancel. It can do that only for a tagged receive that no message has matched, which then fails as
     * {@link Reason#CANCELED}. Anything else ends as it would have.
     */
    public void cancel() {
        engine.gate.enter();
        try {
            if (request != 0 && kind == OperationKind.TAG_RECV) {
                ucp_h.ucp_request_cancel(Native.pointer(engine.handle), Native.pointer(request));
                poll();
            }
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return why it failed, or null if it succeeded; it must have ended} */
    public @Nullable UcxException failure() {
        requireEnded();
        return failure;
    }

    /** {@return the number of bytes sent or received; it must have succeeded} */
    public long length() {
        requireSuccess();
        return length;
    }

    /** {@return the sender's tag; it must be a tagged receive that succeeded} */
    public long tag() {
        requireSuccess();
        if (kind != OperationKind.TAG_RECV) {
            throw new IllegalStateException(kind.description + " has no tag to read");
        }
        return value;
    }

    /** {@return what a fetching atomic found before it changed the value; 32 bits are sign-extended} */
    public long value() {
        requireSuccess();
        if (kind != OperationKind.ATOMIC || fetchBytes == 0) {
            throw new IllegalStateException("only getAndUpdate and compareAndExchange fetch a value");
        }
        return value;
    }

    // Starting: begin, then the native call, then posted. All under the gate.

    /** Takes the buffer, and returns the address of the request parameters, with {@code fields} among them. */
    long begin(Engine on, OperationKind kind, UcxBuffer buffer, int fields) {
        requireIdle(on);
        int all = fields | data.take(buffer, kind, on);
        length = buffer.bytes;
        return begin(kind, all);
    }

    /** As the other, for one with no buffer. The caller has checked {@link #requireIdle}. */
    long begin(OperationKind kind, int fields) {
        restart(kind);
        return engine.params.select(fields | engine.admit(this));
    }

    private void restart(OperationKind kind) {
        // A store of a reference costs a write barrier, and a reused operation rarely changes its kind.
        if (this.kind != kind) {
            this.kind = kind;
        }
        started = true;
        endsEarly = false;
        failure = null;
        sequence = engine.nextSequence();
    }

    /**
     * The short form of {@link #begin}, for the usual send: it only holds the memory, and leaves the bookkeeping to
     * {@link #sent}, which runs while the message travels. If it returns false, it has done nothing.
     */
    boolean beginPlainSend(Engine on, UcxBuffer buffer) {
        if (!buffer.plain || on != engine || pending || isExpected() || on.isCrowded()) {
            return false;
        }
        on.recentHold.cover(buffer);
        return true;
    }

    Operation sent(long result, UcxBuffer buffer, Endpoint on) {
        if (request != 0) {
            poll(); // Tidies up after a receive that ended early.
        }
        restart(OperationKind.SEND);
        length = buffer.bytes;
        if (result == 0) {
            return this;
        }
        engine.recentHold.handOver();
        announced = false;
        data.takeHeld(buffer);
        return posted(result, on);
    }

    /** Takes an active message's header after {@link #begin}, which it undoes if it throws. */
    Lease takeHeader(UcxBuffer buffer) {
        Lease lease = header == null ? new Lease() : header;
        try {
            lease.take(buffer, OperationKind.AM_HEADER, engine);
        } catch (RuntimeException | OutOfMemoryError e) {
            data.end(0);
            started = false;
            throw e;
        }
        if (header == null) {
            header = lease;
        }
        return lease;
    }

    /** Records what the native call returned: a request, success, or a failure, which it throws. */
    Operation posted(long result, @Nullable Endpoint on) {
        if (result == 0) {
            succeed();
        } else if (Statuses.isRequest(result)) {
            request = result;
            pending = true;
            if (on != null) {
                tieTo(on);
            }
            engine.track(this);
        } else {
            throw fail((int) result, on);
        }
        return this;
    }

    /** Records a transfer that Java did itself. The caller has checked {@link #requireIdle}. */
    Operation endedAtOnce(OperationKind kind, long bytes) {
        restart(kind);
        length = bytes;
        return this;
    }

    /** Makes this an operation with no request, which ends only through {@link #end} or {@link #settle}. */
    Operation standIn(OperationKind kind) {
        restart(kind);
        pending = true;
        return this;
    }

    /** Makes this idle operation, which no user sees, stand for a request that was started without it. */
    void adopt(OperationKind kind, long started) {
        standIn(kind).posted(started, null);
    }

    /** Keeps the memory of an operation that is about to fail, as this one's request may still read it. */
    void inherit(Operation from) {
        header = from.data;
        header.disown();
        from.data = new Lease();
    }

    private boolean isIdle(Engine on) {
        return on == engine && request == 0 && !pending && !isExpected();
    }

    void requireIdle(Engine on) {
        if (!isIdle(on)) {
            requireIdleSlowly(on);
        }
    }

    private void requireIdleSlowly(Engine on) {
        if (on != engine) {
            throw new IllegalArgumentException("this operation belongs to another worker");
        } else if (!poll() || isExpected()) {
            throw new IllegalStateException("this operation is still in use for " + kind.description
                    + "; wait until it has ended and its callback has run, or use another");
        } else if (failure != null) {
            throw failure; // Nobody has seen it yet, and reuse would hide it.
        }
    }

    void tieTo(Endpoint on) {
        endpoint = on;
        on.lifecycle.started(kind);
    }

    void setLength(long bytes) {
        length = bytes;
    }

    // Ending.

    /** Asks UCX, and returns whether it has ended. */
    boolean poll() {
        if (request == 0) {
            return !pending;
        }
        int status;
        if (kind == OperationKind.TAG_RECV) {
            status = Ucp.tagTest(request, engine.params.info);
        } else if (kind == OperationKind.STREAM_RECV) {
            status = Ucp.streamTest(request, engine.params.lengthAddress());
        } else {
            status = Ucp.checkStatus(request);
        }
        if (status == Statuses.IN_PROGRESS) {
            return false;
        }
        collect(status);
        return true;
    }

    /** Apart from {@link #poll}, where it would look rare to the compiler, which would then inline none of it. */
    private void collect(int status) {
        if (kind == OperationKind.TAG_RECV) {
            value = engine.params.tag();
            length = engine.params.length();
        } else if (kind == OperationKind.STREAM_RECV) {
            length = engine.params.length();
        }
        engine.forget(this);
        end(status);
    }

    /** Ends it once UCX has no more use for its memory. */
    void end(int status) {
        Endpoint on = endpoint;
        if (status == Statuses.OK) {
            succeed();
        } else {
            fail(status, on);
        }
        request = 0;
        if (on != null) {
            endpoint = null;
            on.lifecycle.ended(kind);
        }
        settle(failure);
    }

    /** Tells the user that it has ended. */
    void settle(@Nullable UcxException outcome) {
        if (outcome != null) {
            failure = outcome;
        }
        if (pending) {
            pending = false;
            if (isExpected()) {
                engine.due(this);
            }
        }
    }

    /**
     * Fails it although UCX has not ended it, and may never. An heir that nobody sees takes over the request, and
     * keeps the memory for as long as UCX could touch it.
     */
    void abandon(Endpoint on) {
        Operation heir = new Operation(engine);
        heir.kind = kind;
        heir.request = request;
        heir.pending = true;
        heir.announced = announced;
        heir.slot = slot;
        heir.data = data;
        heir.data.disown();
        heir.header = header;
        heir.remote = remote;
        engine.replace(heir);
        data = new Lease();
        header = null;
        remote = null;
        request = 0;
        endpoint = null;
        on.lifecycle.ended(kind);
        settle(explain(Statuses.CANCELED, on));
    }

    /** Whether a user may still be waiting for it, as none is for an heir. */
    boolean isAwaited() {
        return started && pending;
    }

    boolean isExpected() {
        return callback != null || future != null;
    }

    /** Runs the callback and completes the future. Either may start this operation again. */
    void deliver() {
        Consumer<? super Operation> call = callback;
        CompletableFuture<Operation> promised = future;
        callback = null;
        future = null;
        if (promised != null && failure != null) {
            promised.completeExceptionally(failure);
        } else if (promised != null) {
            promised.complete(this);
        }
        if (call != null) {
            call.accept(this);
        }
    }

    private void succeed() {
        if (kind == OperationKind.ATOMIC) {
            long reply = data.address + REPLY_OFFSET;
            value = fetchBytes == Integer.BYTES ? Native.getInt(reply) : Native.getLong(reply);
        }
        release(kind.writes ? length : 0);
    }

    private UcxException fail(int status, @Nullable Endpoint on) {
        if (kind != OperationKind.TAG_RECV || status != Statuses.CANCELED) {
            engine.context.transferCutOff = true;
        }
        UcxException explained = explain(status, on);
        failure = explained;
        release(0);
        return explained;
    }

    private void release(long received) {
        data.end(received);
        if (header != null) {
            header.end(0);
        }
        if (remote != null) {
            remote.ended();
            remote = null;
        }
    }

    private UcxException explain(int status, @Nullable Endpoint on) {
        if (status == ucp_h.UCS_ERR_MESSAGE_TRUNCATED()) {
            return Statuses.failure(
                    status,
                    kind.description,
                    ". The message was longer than the buffer's " + data.capacity()
                            + " bytes, and is gone; Worker.tagClaim gives a message's length first");
        } else if (status == Statuses.NO_REGION) {
            return Statuses.failure(
                    status,
                    kind == OperationKind.FLUSH ? "a put or update before this flush" : kind.description,
                    ". The peer has no such region open; it must keep a region until its peers have finished with it");
        } else if (on != null && kind == OperationKind.STREAM_RECV && on.lifecycle.closedFirst()) {
            return Statuses.failure(Statuses.CANCELED, kind.description, "");
        } else if (on != null && on.failureStatus() != Statuses.OK) {
            return Statuses.peerFailure(on.failureStatus(), kind.description, on.peer());
        }
        // Transports give all sorts of codes to what a local close cuts off.
        return Statuses.failure(
                on != null && on.lifecycle.isReleased() ? Statuses.CANCELED : status, kind.description, "");
    }

    // Waiting.

    /** The tight loop that ends most waits on a single-threaded worker. Returns whether it ended. */
    private boolean spin() {
        if (!engine.gate.isOwner()) {
            return false;
        }
        Engine engine = this.engine;
        int spins = Engine.SPINS_PER_LOOK;
        while (pending) {
            if (endsEarly ? pollEarly() : poll()) {
                break;
            }
            do {
                if (--spins == 0) {
                    return false;
                }
            } while (engine.progress() == 0 && pending);
        }
        return true;
    }

    /** As {@link #poll}, but leaves the tidying up to the next start or sweep, so that the caller's reply goes first. */
    private boolean pollEarly() {
        RequestParams params = engine.params;
        int status = Ucp.tagTest(request, params.info);
        if (status != Statuses.OK || isExpected()) {
            return status != Statuses.IN_PROGRESS && poll();
        }
        value = params.tag();
        length = params.length();
        pending = false;
        return true;
    }

    /** Returns whether it ended in time. */
    boolean awaitEnd(long nanos) {
        if (!started) {
            requireStarted();
        }
        long idleSince = 0;
        long deadline = 0;
        int idle = 0;
        for (int spins = 1; ; spins++) {
            engine.gate.enter();
            try {
                if (poll() && !(isExpected() && engine.canDeliver())) {
                    return true;
                }
                idle = engine.progress() == 0 ? idle + 1 : 0;
            } finally {
                engine.gate.exit();
            }
            // The clock costs as much as several polls, so a short wait never reads it.
            if ((spins & Engine.SPINS_PER_LOOK) == 0 || idle > Engine.SPINS_PER_LOOK) {
                long now = System.nanoTime();
                if (deadline == 0) {
                    deadline = (now + Math.max(nanos, 0)) | 1;
                }
                if (idle <= Engine.SPINS_PER_LOOK + 1) {
                    idleSince = now;
                }
                if (nanos != Long.MAX_VALUE && now - deadline >= 0) {
                    return isDone();
                }
                idle = Math.min(idle, Engine.SPINS_PER_LOOK + 2);
                rest(idle > Engine.SPINS_PER_LOOK ? now - idleSince : 0);
            }
        }
    }

    private void rest(long idleNanos) {
        if (Thread.currentThread().isInterrupted()) {
            throw new UcxException(Reason.INTERRUPTED, 0, "interrupted while waiting for " + kind.description);
        }
        engine.sleeper.rest(idleNanos);
    }

    private void requireStarted() {
        if (!started) {
            throw new IllegalStateException("this operation has not been started");
        }
    }

    private void requireEnded() {
        requireStarted();
        if (pending) {
            throw new IllegalStateException(kind.description + " has not ended yet; await it first");
        }
    }

    private void requireSuccess() {
        requireEnded();
        if (failure != null) {
            throw failure;
        }
    }
}
