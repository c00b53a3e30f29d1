package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.loader.MemoryKind;
import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * A peer's {@link MemoryRegion}, from {@link Endpoint#open}. Offsets are in bytes, and are checked against its bounds.
 * The worker's {@link ThreadMode} says which threads may call.
 *
 * <p>The peer's processor takes no part over RDMA, or on one host for memory from {@link UcxContext#allocate}.
 * Otherwise its worker must make progress. If it has closed the region by then, a get fails, and a put fails the next
 * flush.
 */
public final class RemoteMemory implements AutoCloseable {
    final Endpoint endpoint;
    final long handle;

    private final Engine engine;
    /** The region's id if its accesses go by the endpoint's {@link AccessQueue}; otherwise 0. */
    private final long queuedAs;

    /** Where the region is mapped in this process; otherwise 0. */
    private final long mapped;

    private final long address;
    private final long bytes;
    private final boolean readOnly;
    private final RemoteAtomics longs;
    private final RemoteAtomics ints;
    private int inFlight;
    private boolean closed;

    RemoteMemory(Endpoint endpoint, RegionKey key, Reach reach) {
        this.endpoint = endpoint;
        this.engine = endpoint.engine;
        this.address = key.address;
        this.bytes = key.byteSize();
        this.readOnly = key.isReadOnly();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment output = arena.allocate(ADDRESS);
            int status = ucp_h.ucp_ep_rkey_unpack(
                    Native.pointer(endpoint.handle), arena.allocateFrom(JAVA_BYTE, key.packed), output);
            if (status != Statuses.OK) {
                throw Statuses.failure(
                        status, "opening " + key, ". The region must be open, and belong to " + endpoint.peer());
            }
            handle = Native.pointerIn(output).address();
            mapped = reach == Reach.MAPPED && key.region != 0 ? mapping(key, output) : 0;
            queuedAs = mapped != 0 || reach == Reach.ALL ? 0 : key.region;
        }
        longs = new RemoteAtomics(this, Long.BYTES);
        ints = new RemoteAtomics(this, Integer.BYTES);
        engine.connections.keys.add(this);
        endpoint.lifecycle.keys.add(this);
    }

    private long mapping(RegionKey key, MemorySegment output) {
        if (ucp_h.ucp_rkey_ptr(Native.pointer(handle), address, output) != Statuses.OK) {
            return 0;
        }
        long pointer = Native.pointerIn(output).address();
        // To a worker's own region UCX gives the memory itself, which a close would free.
        return pointer == address && MemoryRegion.isIdOfThisProcess(key.region) ? 0 : pointer;
    }

    /** {@return the region's length in bytes} */
    public long byteSize() {
        return bytes;
    }

    /** {@return a write to the region, which ends when {@code data} can be reused; {@link Endpoint#flush} delivers it} */
    public Operation put(UcxBuffer data, long offset) {
        return put(data, offset, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #put(UcxBuffer, long)}} */
    public Operation put(UcxBuffer data, long offset, Operation reused) {
        engine.gate.enter();
        try {
            long target = locate(UcxFeature.REMOTE_MEMORY, offset, data.bytes, true);
            if (isQueued(data)) {
                return enqueue(reused, OperationKind.PUT, AccessWire.PUT, data, offset);
            }
            awaitFence();
            if (mapped != 0 && data.kind == MemoryKind.HOST) {
                return copy(reused, OperationKind.PUT, data, mapped + offset);
            }
            long params = reused.begin(engine, OperationKind.PUT, data, 0);
            return posted(reused, Ucp.put(endpoint.handle, reused.data.address, data.bytes, target, handle, params));
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return a read from the region, which ends when {@code into} is full} */
    public Operation get(UcxBuffer into, long offset) {
        return get(into, offset, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #get(UcxBuffer, long)}} */
    public Operation get(UcxBuffer into, long offset, Operation reused) {
        engine.gate.enter();
        try {
            long source = locate(UcxFeature.REMOTE_MEMORY, offset, into.bytes, false);
            if (isQueued(into)) {
                return enqueue(reused, OperationKind.GET, AccessWire.GET, into, offset);
            }
            awaitFence();
            if (mapped != 0 && into.kind == MemoryKind.HOST) {
                return copy(reused, OperationKind.GET, into, mapped + offset);
            }
            long params = reused.begin(engine, OperationKind.GET, into, 0);
            return posted(reused, Ucp.get(endpoint.handle, reused.data.address, into.bytes, source, handle, params));
        } finally {
            engine.gate.exit();
        }
    }

    /** {@return the atomic operations on its 64-bit values} */
    public RemoteAtomics longs() {
        return longs;
    }

    /** {@return the atomic operations on its 32-bit values} */
    public RemoteAtomics ints() {
        return ints;
    }

    /** {@return the {@code ucp_rkey_h}, for {@link io.gatun.ucx.raw}; it is valid until this or its endpoint closes} */
    public MemorySegment handle() {
        engine.gate.enter();
        try {
            requireOpen();
            return Native.pointer(handle);
        } finally {
            engine.gate.exit();
        }
    }

    /** Releases the key, once the operations that use it have ended. Twice is harmless. */
    @Override
    public void close() {
        engine.gate.enter();
        try {
            closeUnderGate();
        } finally {
            engine.gate.exit();
        }
    }

    /** Checks an access, and returns its address in the peer. */
    long locate(UcxFeature feature, long offset, long length, boolean writes) {
        endpoint.require(feature);
        if (closed || offset < 0 || length > bytes - offset || (writes && readOnly)) {
            requireOpen();
            throw writes && readOnly
                    ? new IllegalArgumentException("the remote region is read-only; only get can use it")
                    : new IndexOutOfBoundsException(length + " bytes at offset " + offset
                            + " lie outside the remote region of " + bytes + " bytes");
        }
        return address + offset;
    }

    /** UCX 1.22 would have the owner serve a long access, in two copies, although the memory is mapped. */
    private Operation copy(Operation operation, OperationKind kind, UcxBuffer buffer, long at) {
        operation.requireIdle(engine);
        if (kind == OperationKind.GET) {
            buffer.requireWritable();
        }
        buffer.hold();
        try {
            // The fences keep the compiler from merging the accesses of a loop that polls, or moving them.
            if (kind == OperationKind.GET) {
                buffer.copyFrom(at, buffer.bytes);
                VarHandle.acquireFence();
            } else {
                buffer.copyTo(at);
                VarHandle.releaseFence();
            }
        } finally {
            buffer.release();
        }
        return operation.endedAtOnce(kind, buffer.bytes);
    }

    boolean isQueued() {
        return queuedAs != 0;
    }

    /** Only UCX can copy to and from a GPU. */
    private boolean isQueued(UcxBuffer buffer) {
        return queuedAs != 0 && buffer.kind == MemoryKind.HOST;
    }

    private Operation enqueue(Operation operation, OperationKind kind, int action, UcxBuffer buffer, long offset) {
        operation.requireIdle(engine);
        operation.data.take(buffer, kind, engine);
        operation.setLength(buffer.bytes);
        return enqueue(operation, kind, action, offset, buffer.bytes);
    }

    Operation enqueue(Operation operation, OperationKind kind, int action, long offset, long length) {
        return endpoint.accessQueue().start(operation, kind, action, queuedAs, offset, length);
    }

    /** Before an access that goes UCX's way. */
    void awaitFence() {
        AccessQueue queue = endpoint.accesses;
        if (queue != null) {
            queue.awaitFence();
        }
    }

    Operation posted(Operation operation, long result) {
        if (Statuses.isRequest(result)) {
            inFlight++;
            operation.remote = this;
        }
        return operation.posted(result, endpoint);
    }

    void ended() {
        if (--inFlight == 0 && closed) {
            destroy();
        }
    }

    void closeUnderGate() {
        closed = true;
        endpoint.lifecycle.keys.remove(this);
        if (inFlight == 0) {
            destroy();
        }
    }

    void destroy() {
        closed = true;
        if (engine.connections.keys.remove(this)) {
            ucp_h.ucp_rkey_destroy(Native.pointer(handle));
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the remote memory is closed");
        }
    }
}
