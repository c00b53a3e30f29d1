package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.ucx.raw.ucp_ep_params_t;
import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An engine of communication, with its own endpoints and queues. Nothing arrives, and no callback runs, except inside
 * a call that makes progress: {@link #progress} or {@link Operation#await}.
 *
 * <p>Its {@link ThreadMode} says which threads may call it and all that belongs to it; any thread may {@link #wake} it.
 */
public final class Worker implements AutoCloseable {
    /** The mask that matches one tag alone. */
    public static final long EXACT_TAG = -1;

    /** The mask that matches every tag. */
    public static final long ANY_TAG = 0;

    /** The last flush has only acknowledgements to send, and may never end if a peer has died. */
    private static final long LAST_FLUSH_NANOS = 500_000_000;

    final Engine engine;
    private final boolean hasClientId;
    private volatile boolean closed;

    Worker(Engine engine, boolean hasClientId) {
        this.engine = engine;
        this.hasClientId = hasClientId;
    }

    // Progress.

    /**
     * Moves communication on, and runs the callbacks that are due. It never waits, and allocates nothing.
     *
     * @return a count of the work done; 0 if there was none
     */
    public int progress() {
        engine.gate.enter();
        try {
            engine.requireOpen();
            return engine.progress();
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * As {@link #progress()}, but sleeps while there is nothing to do, using no processor.
     *
     * @return a count of the work done; 0 after the timeout, a {@link #wake}, an interrupt (whose flag stays set) or a
     *     close by another thread
     */
    public int progress(Duration timeout) {
        long nanos = TimeUnit.NANOSECONDS.convert(timeout);
        long start = System.nanoTime();
        for (boolean first = true; ; first = false) {
            engine.gate.enter();
            try {
                if (!first && !engine.isOpen()) {
                    return 0;
                }
                engine.require(UcxFeature.WAKEUP);
                int work = engine.progress();
                if (work > 0) {
                    return work;
                }
            } finally {
                engine.gate.exit();
            }
            long waited = System.nanoTime() - start;
            if (engine.sleeper.takeWake()
                    || waited >= nanos
                    || Thread.currentThread().isInterrupted()) {
                return 0;
            }
            int swept = engine.sleeper.sleep(nanos - waited);
            if (swept > 0) {
                return swept;
            }
        }
    }

    /** Ends the sleep of one thread in {@link #progress(Duration)}, or else the next one. Any thread may call. */
    public void wake() {
        engine.sleeper.wake();
    }

    /** {@return an operation that has not started, to pass to one call after another} */
    public Operation newOperation() {
        Operation operation = new Operation(engine);
        operation.reusable = true;
        return operation;
    }

    // Connecting.

    /** {@return what a peer needs to {@link #connect(WorkerAddress)} to this worker} */
    public WorkerAddress address() {
        engine.gate.enter();
        try {
            engine.requireOpen();
            return new WorkerAddress(Queries.address(engine.handle), false, PeerProcess.current());
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Connects to a worker, which need do nothing but make progress. When two workers connect to each other, their
     * n-th endpoints become the two ends of one connection; streams and {@link ActiveMessage#sender} need that.
     */
    public Endpoint connect(WorkerAddress address) {
        engine.gate.enter();
        try (Arena arena = Arena.ofConfined()) {
            engine.requireOpen();
            MemorySegment params = ucp_ep_params_t.allocate(arena);
            ucp_ep_params_t.address(params, arena.allocateFrom(JAVA_BYTE, address.toNative()));
            // Asked first: a peer that has died by then makes the connection fail.
            PeerProcess process = address.process;
            PeerProcess watched = process != null && engine.context.options().peerErrors() && process.isRunningHere()
                    ? process
                    : null;
            Endpoint endpoint = engine.connections.connect(
                    params,
                    ucp_h.UCP_EP_PARAM_FIELD_REMOTE_ADDRESS(),
                    "the peer at " + address,
                    address.foreign ? Endpoint.Origin.FOREIGN_ADDRESS : Endpoint.Origin.ADDRESS);
            if (watched != null) {
                PeerWatch.add(endpoint, watched);
            }
            return endpoint;
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Connects to a {@link Listener}. It returns at once, and sends can start at once. A refusal shows as a failure of
     * the endpoint; {@code flush().await()} waits for the answer.
     */
    public Endpoint connect(InetSocketAddress listener) {
        return connectSocket(listener, null);
    }

    /** {@return an endpoint as from {@link #connect(InetSocketAddress)}, whose connection starts from a local address} */
    public Endpoint connect(InetSocketAddress listener, InetSocketAddress local) {
        return connectSocket(listener, local);
    }

    private Endpoint connectSocket(InetSocketAddress listener, @Nullable InetSocketAddress local) {
        engine.gate.enter();
        try (Arena arena = Arena.ofConfined()) {
            engine.requireOpen();
            MemorySegment params = ucp_ep_params_t.allocate(arena);
            long fields = ucp_h.UCP_EP_PARAM_FIELD_SOCK_ADDR() | ucp_h.UCP_EP_PARAM_FIELD_FLAGS();
            SocketAddresses.write(listener, ucp_ep_params_t.sockaddr(params), arena);
            if (local != null) {
                fields |= ucp_h.UCP_EP_PARAM_FIELD_LOCAL_SOCK_ADDR();
                SocketAddresses.write(local, ucp_ep_params_t.local_sockaddr(params), arena);
            }
            ucp_ep_params_t.flags(
                    params,
                    ucp_h.UCP_EP_PARAMS_FLAGS_CLIENT_SERVER()
                            | (hasClientId ? ucp_h.UCP_EP_PARAMS_FLAGS_SEND_CLIENT_ID() : 0));
            return engine.connections.connect(
                    params, fields, "the peer at " + SocketAddresses.text(listener), Endpoint.Origin.SOCKET);
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Listens for connections. The handler runs from progress, and may keep a request to answer it later. If it throws
     * before answering, the request is rejected.
     *
     * @param address port 0 picks a free one
     */
    public Listener listen(InetSocketAddress address, Consumer<? super ConnectionRequest> handler) {
        engine.gate.enter();
        try {
            engine.requireOpen();
            return new Listener(this, address, handler);
        } finally {
            engine.gate.exit();
        }
    }

    // Receiving.

    /**
     * Receives the first message, from any peer, whose tag equals {@code tag} in the bits of {@code mask}.
     *
     * <p>One peer's death does not end it; {@link Endpoint#tagRecv} does that. It fails only when all of the worker's
     * endpoints have failed, none has a {@linkplain Endpoint#onFailure handler}, and there is no listener.
     */
    public Operation tagRecv(UcxBuffer into, long tag, long mask) {
        return tagRecv(into, tag, mask, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #tagRecv(UcxBuffer, long, long)}} */
    public Operation tagRecv(UcxBuffer into, long tag, long mask, Operation reused) {
        engine.gate.enter();
        try {
            return Tags.receive(engine, into, tag, mask, reused, null);
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return the first matching message that progress has brought in, which stays there to be received} */
    public Optional<TagMessage> tagProbe(long tag, long mask) {
        return probe(tag, mask, false);
    }

    /** {@return a message as from {@link #tagProbe}, which now only its {@link TagMessage#receive} can receive} */
    public Optional<TagMessage> tagClaim(long tag, long mask) {
        return probe(tag, mask, true);
    }

    private Optional<TagMessage> probe(long tag, long mask, boolean claim) {
        engine.gate.enter();
        try {
            return Optional.ofNullable(Tags.probe(engine, tag, mask, claim));
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Sets the handler for the active messages with this type's id, or removes it if null. It runs as a {@linkplain
     * Operation#whenDone callback} does. A message with no handler is dropped, and progress throws.
     */
    public void onMessage(AmType type, @Nullable Consumer<? super ActiveMessage> handler) {
        engine.gate.enter();
        try {
            engine.require(UcxFeature.ACTIVE_MESSAGE);
            engine.inbox.setHandler(type.id(), handler);
        } finally {
            engine.gate.exit();
        }
    }

    // Ordering.

    /** Makes the puts and atomics started so far take effect, at each peer, before those started later. */
    public void fence() {
        engine.gate.enter();
        try {
            engine.requireOpen();
            engine.accesses.fences++;
            Statuses.check(ucp_h.ucp_worker_fence(Native.pointer(engine.handle)), "a fence");
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return an operation that ends once every peer has every earlier put and atomic} */
    public Operation flush() {
        engine.gate.enter();
        try {
            engine.requireOpen();
            Operation operation = new Operation(engine);
            operation.posted(Ucp.flushWorker(engine.handle, operation.begin(OperationKind.FLUSH, 0)), null);
            return engine.accesses.flush(operation);
        } finally {
            engine.gate.exit();
        }
    }

    // What it uses.

    /** {@return the context that made it, whose transports it uses} */
    public UcxContext context() {
        return engine.context;
    }

    /** {@return its thread mode, which UCX has confirmed} */
    public ThreadMode threadMode() {
        return engine.gate.mode;
    }

    /** {@return the longest header of an active message} */
    public long maxAmHeaderBytes() {
        return engine.inbox.maxHeaderBytes;
    }

    /** {@return UCX's own account of the worker, for people to read} */
    public String describe() {
        engine.gate.enter();
        try {
            engine.requireOpen();
            return Queries.printed(stream -> ucp_h.ucp_worker_print_info(Native.pointer(engine.handle), stream));
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return the {@code ucp_worker_h}, for {@link io.gatun.ucx.raw}; it is valid until the worker closes} */
    public MemorySegment handle() {
        engine.gate.enter();
        try {
            engine.requireOpen();
            return Native.pointer(engine.handle);
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Closes its listeners and, gracefully, its endpoints, waiting for peers for at most the {@linkplain
     * UcxOptions#linger linger time} in all. Operations still in flight then fail as canceled, and their callbacks
     * run. Twice is harmless. Any thread may close the worker of a thread that has ended.
     */
    @Override
    public void close() {
        close(engine.context.lingerDeadline());
    }

    /** Takes every endpoint a step towards its graceful close, and returns whether none is left. */
    boolean disconnectStep() {
        if (closed) {
            return true;
        }
        engine.gate.enterToClose();
        try {
            if (engine.isOpen()) {
                engine.connections.endpoints().forEach(Endpoint::disconnect);
                engine.drain();
                engine.progressQuietly();
            }
            return engine.connections.endpoints().isEmpty();
        } finally {
            engine.gate.exit();
        }
    }

    void close(long deadline) {
        if (closed) {
            return;
        }
        engine.gate.enterToClose();
        try {
            if (engine.isOpen()) {
                disconnectAll(deadline);
                engine.destroy();
                closed = true;
                engine.context.forget(this);
                engine.deliverLast();
            }
        } finally {
            engine.gate.exit();
        }
    }

    private void disconnectAll(long deadline) {
        List.copyOf(engine.connections.listeners).forEach(Listener::close);
        List<Endpoint> endpoints = engine.connections.endpoints();
        for (Operation closing : endpoints.stream().map(Endpoint::disconnect).toList()) {
            engine.progressQuietly(closing, deadline);
        }
        endpoints.forEach(Endpoint::abort);
        // UCX's own endpoints may still owe a peer the acknowledgement that ends its send.
        Operation flush = new Operation(engine);
        long result = Ucp.flushWorker(engine.handle, flush.begin(OperationKind.FLUSH, 0));
        if (Statuses.isRequest(result)) {
            engine.progressQuietly(flush.posted(result, null), System.nanoTime() + LAST_FLUSH_NANOS);
        }
    }
}
