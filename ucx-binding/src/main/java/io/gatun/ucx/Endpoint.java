package io.gatun.ucx;

import io.gatun.loader.MemoryKind;
import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection from a {@link Worker} to a peer. The worker's {@link ThreadMode} says which threads may call.
 *
 * <p>No call waits for the peer, unless it says so. A send has ended when its buffer can be reused, which may be before
 * the peer has it; see {@link #flush}. When the peer dies or closes, every operation of the endpoint fails, and
 * starting another throws.
 */
public final class Endpoint implements AutoCloseable {
    /** What an endpoint was made from. */
    enum Origin {
        SOCKET,
        ADDRESS,
        /** The address of a worker that may not be Gatun's. */
        FOREIGN_ADDRESS
    }

    final Engine engine;
    final long handle;
    final Lifecycle lifecycle;
    final Origin origin;
    /** Null until a region is opened that needs it. */
    @Nullable
    AccessQueue accesses;

    private final String peer;
    /** The bits of the features that can be used; none once it has failed or begun to close. */
    private int usable;

    private volatile boolean hasLanes;
    private @Nullable Reach reach;

    Endpoint(Engine engine, long handle, String peer, Origin origin) {
        this.engine = engine;
        this.handle = handle;
        this.peer = peer;
        this.origin = origin;
        this.hasLanes = origin != Origin.SOCKET;
        this.usable = engine.context.featureBits;
        this.lifecycle = new Lifecycle(this, engine);
    }

    // Tagged messages.

    /** {@return the send of a tagged message} */
    public Operation tagSend(UcxBuffer data, long tag) {
        return tagSend(data, tag, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #tagSend(UcxBuffer, long)}} */
    public Operation tagSend(UcxBuffer data, long tag, Operation reused) {
        engine.gate.enter();
        try {
            require(UcxFeature.TAG);
            if (reused.beginPlainSend(engine, data)) {
                return reused.sent(Ucp.tagSend(handle, data.address, data.bytes, tag, engine.params.none), data, this);
            }
            long params = reused.begin(engine, OperationKind.SEND, data, 0);
            return reused.posted(Ucp.tagSend(handle, reused.data.address, reused.data.count, tag, params), this);
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return the send of a tagged message, which ends only once the peer has matched it with a receive} */
    public Operation tagSendSync(UcxBuffer data, long tag) {
        return tagSendSync(data, tag, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #tagSendSync(UcxBuffer, long)}} */
    public Operation tagSendSync(UcxBuffer data, long tag, Operation reused) {
        engine.gate.enter();
        try {
            require(UcxFeature.TAG);
            long params = reused.begin(engine, OperationKind.SEND, data, 0);
            return reused.posted(Ucp.tagSendSync(handle, reused.data.address, reused.data.count, tag, params), this);
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * As {@link Worker#tagRecv(UcxBuffer, long, long)}, but the receive fails when this endpoint fails or closes.
     * Messages that the peer sent before it failed can still be received. UCX matches by tag alone, so use tags that
     * no other peer sends.
     */
    public Operation tagRecv(UcxBuffer into, long tag, long mask) {
        return tagRecv(into, tag, mask, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #tagRecv(UcxBuffer, long, long)}} */
    public Operation tagRecv(UcxBuffer into, long tag, long mask, Operation reused) {
        engine.gate.enter();
        try {
            if (usable == 0) {
                requireOpen();
            }
            return Tags.receive(engine, into, tag, mask, reused, this);
        } finally {
            engine.gate.exit();
        }
    }

    // Streams.

    /** {@return the send of bytes on this connection's stream, which keeps their order but not their boundaries} */
    public Operation streamSend(UcxBuffer data) {
        return streamSend(data, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #streamSend(UcxBuffer)}} */
    public Operation streamSend(UcxBuffer data, Operation reused) {
        engine.gate.enter();
        try {
            require(UcxFeature.STREAM);
            lifecycle.needsAnswer = true;
            long params = reused.begin(engine, OperationKind.SEND, data, 0);
            return reused.posted(
                    data.bytes == 0 ? 0 : Ucp.streamSend(handle, reused.data.address, reused.data.count, params), this);
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Receives the stream's next bytes: at least one, and at most a buffer full. What the peer sent before a
     * graceful close can still be received; past that, a receive fails as {@link UcxException.Reason#PEER_FAILED}.
     */
    public Operation streamRecv(UcxBuffer into) {
        return streamRecv(into, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #streamRecv(UcxBuffer)}} */
    public Operation streamRecv(UcxBuffer into, Operation reused) {
        return streamRecv(into, 0, reused);
    }

    /** {@return a receive like {@link #streamRecv(UcxBuffer)} that ends only when the buffer is full} */
    public Operation streamRecvAll(UcxBuffer into) {
        return streamRecvAll(into, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #streamRecvAll(UcxBuffer)}} */
    public Operation streamRecvAll(UcxBuffer into, Operation reused) {
        return streamRecv(into, ucp_h.UCP_STREAM_RECV_FLAG_WAITALL(), reused);
    }

    private Operation streamRecv(UcxBuffer into, int flags, Operation reused) {
        engine.gate.enter();
        try {
            if (usable == 0
                    && lifecycle.isOpen()
                    && into.kind == MemoryKind.HOST
                    && lifecycle.unread.bytes() >= (flags == 0 ? 1 : into.bytes)) {
                reused.requireIdle(engine);
                return reused.endedAtOnce(OperationKind.STREAM_RECV, lifecycle.unread.moveTo(into));
            }
            require(UcxFeature.STREAM);
            long params = reused.begin(engine, OperationKind.STREAM_RECV, into, engine.params.flags(flags));
            if (into.bytes == 0) {
                return reused.posted(0, this);
            }
            long result = Ucp.streamRecv(
                    handle, reused.data.address, reused.data.count, engine.params.lengthAddress(), params);
            reused.setLength(engine.params.length());
            return reused.posted(result, this);
        } finally {
            engine.gate.exit();
        }
    }

    // Active messages.

    /** {@return the send of an active message with no header} */
    public Operation amSend(AmType type, UcxBuffer data) {
        return amSend(type, UcxBuffer.EMPTY, data, new Operation(engine));
    }

    /** {@return the send of an active message, with a header of at most {@link Worker#maxAmHeaderBytes}} */
    public Operation amSend(AmType type, UcxBuffer header, UcxBuffer data) {
        return amSend(type, header, data, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #amSend(AmType, UcxBuffer, UcxBuffer)}} */
    public Operation amSend(AmType type, UcxBuffer header, UcxBuffer data, Operation reused) {
        engine.gate.enter();
        try {
            require(UcxFeature.ACTIVE_MESSAGE);
            lifecycle.needsAnswer = true;
            int flags = type.flags(data);
            if (flags == 0 && header.bytes == 0 && reused.beginPlainSend(engine, data)) {
                return reused.sent(
                        Ucp.amSend(handle, type.id(), 0, 0, data.address, data.bytes, engine.params.none), data, this);
            }
            if (header.bytes > engine.inbox.maxHeaderBytes || header.kind != MemoryKind.HOST) {
                throw new IllegalArgumentException("an active message's header is host memory of at most "
                        + engine.inbox.maxHeaderBytes + " bytes on this worker, not " + header
                        + "; move the rest to its data");
            }
            long params = reused.begin(engine, OperationKind.SEND, data, flags == 0 ? 0 : engine.params.flags(flags));
            long headerAddress = header.bytes == 0 ? 0 : reused.takeHeader(header).address;
            return reused.posted(
                    Ucp.amSend(
                            handle,
                            type.id(),
                            headerAddress,
                            header.bytes,
                            reused.data.address,
                            reused.data.count,
                            params),
                    this);
        } finally {
            engine.gate.exit();
        }
    }

    // Remote memory.

    /**
     * Opens a region of the peer's memory for put, get and atomics. It closes with this endpoint, if not before. The
     * first call on an endpoint that was made through a listener waits for a {@link #flush}.
     *
     * @param key from {@link MemoryRegion#key} in the context that this endpoint leads to
     */
    public RemoteMemory open(RegionKey key) {
        if (!hasLanes) {
            flush().await(); // UCX crashes on a key that was unpacked before the endpoint had its lanes.
            hasLanes = true;
        }
        engine.gate.enter();
        try {
            requireHealthy();
            return new RemoteMemory(this, key, reach());
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return an operation that ends once the connection is made and the peer has every earlier put and atomic} */
    public Operation flush() {
        return flush(new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #flush()}} */
    public Operation flush(Operation reused) {
        engine.gate.enter();
        try {
            requireHealthy();
            if (accesses != null && accesses.needsFlush()) {
                reused.requireIdle(engine);
                return accesses.flush(reused);
            }
            long params = reused.begin(engine, OperationKind.FLUSH, UcxBuffer.EMPTY, 0);
            return reused.posted(Ucp.flushEndpoint(handle, params), this);
        } finally {
            engine.gate.exit();
        }
    }

    // What it uses.

    /**
     * {@return the transports of its lanes, which are final once a {@link #flush} has ended}
     *
     * @throws UcxException before UCX 1.14, where {@link #describe} tells the same as text
     */
    public List<Transport> transports() {
        engine.context.report().version().require(1, 14, "Endpoint.transports()");
        engine.gate.enter();
        try {
            requireHealthy();
            return Queries.transports(handle);
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return UCX's own account of its lanes and protocols, for people to read} */
    public String describe() {
        engine.gate.enter();
        try {
            requireHealthy();
            return Queries.printed(stream -> ucp_h.ucp_ep_print_info(Native.pointer(handle), stream));
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return this end's socket address; it must have been connected through a listener} */
    public InetSocketAddress localAddress() {
        return socketAddress(true);
    }

    /** {@return the peer's socket address; it must have been connected through a listener} */
    public InetSocketAddress remoteAddress() {
        return socketAddress(false);
    }

    private InetSocketAddress socketAddress(boolean local) {
        engine.gate.enter();
        try {
            requireHealthy();
            if (origin != Origin.SOCKET) {
                throw new IllegalStateException("an endpoint made from a worker address has no socket address");
            }
            return Queries.socketAddress(handle, local);
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return the {@code ucp_ep_h}, for {@link io.gatun.ucx.raw}; it is valid until the endpoint begins to close} */
    public MemorySegment handle() {
        engine.gate.enter();
        try {
            requireOpen();
            return Native.pointer(handle);
        } finally {
            engine.gate.exit();
        }
    }

    // Failing and closing.

    /**
     * Calls back once, from progress, when the peer closes, dies or cannot be reached; also if that has happened
     * already. The endpoint must still be closed.
     *
     * @return this endpoint
     */
    public Endpoint onFailure(Consumer<? super UcxException> handler) {
        engine.gate.enter();
        try {
            requireOpen();
            lifecycle.onFailure(handler);
            return this;
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return why the connection has failed, or null if progress has seen no failure} */
    public @Nullable UcxException failure() {
        engine.gate.enter();
        try {
            return failureStatus() == Statuses.OK
                    ? null
                    : Statuses.peerFailure(failureStatus(), "the connection", peer);
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Begins a graceful close: waiting receives are canceled, and sends are finished and delivered. The operation never
     * fails. It ends when the endpoint is closed, which is never if a live peer makes no progress, or leaves a large send unreceived; {@link
     * #abort} then ends it. A second call returns the same operation.
     */
    public Operation disconnect() {
        engine.gate.enter();
        try {
            return lifecycle.disconnect();
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Closes at once. Operations in flight fail as canceled, and data on its way may be lost. A peer that was connected
     * by its worker address may learn of it only when this process ends. Twice is harmless.
     */
    public void abort() {
        engine.gate.enter();
        try {
            lifecycle.abort();
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Closes as by {@link #disconnect}, and waits for that; after the {@linkplain UcxOptions#linger linger time} it
     * {@linkplain #abort aborts}. Meanwhile it keeps the worker to itself, and callbacks wait. Twice is harmless.
     */
    @Override
    public void close() {
        engine.gate.enter();
        try {
            Operation closing = lifecycle.disconnect();
            if (engine.isOpen()) {
                engine.progressQuietly(closing, engine.context.lingerDeadline());
            }
            lifecycle.abort();
        } finally {
            engine.gate.exit();
        }
    }

    @Override
    public String toString() {
        return "Endpoint[" + peer + "]";
    }

    void require(UcxFeature feature) {
        if ((usable & feature.bit()) == 0) {
            requireHealthy();
            throw feature.missing();
        }
    }

    private void requireHealthy() {
        if (usable == 0) {
            requireOpen();
            throw Statuses.peerFailure(failureStatus(), "the connection", peer);
        }
    }

    private void requireOpen() {
        if (!lifecycle.isOpen()) {
            throw new IllegalStateException("the endpoint to " + peer + " is closed");
        }
    }

    private Reach reach() {
        if (reach == null) {
            reach = Reach.of(this);
        }
        return reach;
    }

    AccessQueue accessQueue() {
        if (accesses == null) {
            accesses = new AccessQueue(this, reach(), engine.accesses);
        }
        return accesses;
    }

    void forbid() {
        usable = 0;
    }

    int failureStatus() {
        return lifecycle.failureStatus();
    }

    String peer() {
        return peer;
    }
}
