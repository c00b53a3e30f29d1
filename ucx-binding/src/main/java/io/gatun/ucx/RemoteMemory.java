package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * A peer's {@link MemoryRegion}, from {@link Endpoint#open}. Offsets are in bytes, and are checked against its bounds.
 * The worker's {@link ThreadMode} says which threads may call.
 *
 * <p>The peer's processor takes no part over RDMA, or on one host for memory from {@link UcxContext#allocate}.
 * Otherwise its worker must make progress.
 */
public final class RemoteMemory implements AutoCloseable {
    final Endpoint endpoint;
    final long handle;

    private final Engine engine;
    private final long address;
    private final long bytes;
    private final boolean readOnly;
    private final RemoteAtomics longs;
    private final RemoteAtomics ints;
    private int inFlight;
    private boolean closed;

    RemoteMemory(Endpoint endpoint, RegionKey key) {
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
        }
        longs = new RemoteAtomics(this, Long.BYTES);
        ints = new RemoteAtomics(this, Integer.BYTES);
        engine.connections.keys.add(this);
        endpoint.lifecycle.keys.add(this);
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
