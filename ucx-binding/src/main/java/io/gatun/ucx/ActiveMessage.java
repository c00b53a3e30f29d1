package io.gatun.ucx;

import io.gatun.loader.MemoryKind;
import io.gatun.loader.internal.memory.StagingPool;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An active message in the hands of its handler. The object is reused, and its data is dropped, when the handler
 * returns, unless the handler {@linkplain #retain retains} it. The worker's {@link ThreadMode} says which threads may
 * call.
 */
public final class ActiveMessage implements AutoCloseable {
    /** A message keeps this much space for the next one. */
    private static final long MOST_KEPT_BYTES = 1024;

    private final Engine engine;
    int id;
    boolean rendezvous;
    boolean namesSender;

    @Nullable
    Endpoint sender;

    boolean valid;
    boolean retained;

    /** UCX's descriptor while this holds one; otherwise 0. */
    private long descriptor;
    /** Where an eager message's data lies. */
    private long data;

    private long length;
    private int headerLength;
    private boolean received;
    /** The header, and then any data that UCX would not keep. */
    private StagingPool.@Nullable Block copies;

    private long copiesAddress;
    private long copiesBytes;

    ActiveMessage(Engine engine) {
        this.engine = engine;
    }

    /** {@return the id of its {@link AmType}} */
    public int id() {
        requireValid();
        return id;
    }

    /** {@return the length of its data in bytes} */
    public long length() {
        requireValid();
        return length;
    }

    /** {@return whether its data is still with the sender, so that {@link #receive} does not end at once} */
    public boolean isRendezvous() {
        requireValid();
        return rendezvous;
    }

    /** {@return the length of its header in bytes} */
    public int headerLength() {
        requireValid();
        return headerLength;
    }

    /** {@return a copy of its header} */
    public byte[] header() {
        byte[] header = new byte[headerLength()];
        copyHeaderTo(MemorySegment.ofArray(header));
        return header;
    }

    /** Copies its header to the start of a segment, allocating nothing. */
    public void copyHeaderTo(MemorySegment target) {
        engine.gate.enter();
        try {
            requireValid();
            MemorySegment.copy(Native.ALL, copiesAddress, target, 0, headerLength);
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * {@return this worker's endpoint to the sender}
     *
     * @throws IllegalStateException if the type was not {@link AmType#withSender}, or there is no such endpoint
     */
    public Endpoint sender() {
        requireValid();
        if (sender == null) {
            throw new IllegalStateException(
                    namesSender
                            ? "this worker has no open endpoint to the sender; connect to its address too, or accept it"
                                    + " through a listener"
                            : "the message does not name its sender; send it as AmType.withSender()");
        }
        return sender;
    }

    /**
     * Receives its data, once. For an eager message the operation has already ended. The operation goes on after the
     * handler returns.
     *
     * @throws IllegalArgumentException if the buffer is too short; the message can still be received
     */
    public Operation receive(UcxBuffer into) {
        return receive(into, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #receive(UcxBuffer)}} */
    public Operation receive(UcxBuffer into, Operation reused) {
        engine.gate.enter();
        try {
            if (!valid || received || into.bytes < length) {
                throw refusal(into);
            }
            return rendezvous || into.kind != MemoryKind.HOST ? receiveThroughUcx(into, reused) : copy(into, reused);
        } finally {
            engine.gate.exit();
        }
    }

    /**
     * Keeps the message after its handler returns, to receive it later. It must then be closed.
     *
     * @return this message
     */
    public ActiveMessage retain() {
        engine.gate.enter();
        try {
            requireValid();
            retained = true;
            engine.inbox.retained.add(this);
            return this;
        } finally {
            engine.gate.exit();
        }
    }

    /** Ends a retained message, dropping its data unless that was received. Twice is harmless. */
    @Override
    public void close() {
        engine.gate.enter();
        try {
            if (retained) {
                engine.inbox.retained.remove(this);
                discard();
            }
        } finally {
            engine.gate.exit();
        }
    }

    /** Takes a message from inside UCX's callback. */
    void fill(long header, int headerBytes, long payload, long payloadBytes, boolean isDescriptor) {
        long needed = headerBytes + (isDescriptor ? 0 : payloadBytes);
        if (needed > copiesBytes) {
            makeRoom(needed);
        }
        if (headerBytes > 0) {
            Native.copy(header, copiesAddress, headerBytes);
        }
        if (isDescriptor) {
            descriptor = payload;
            data = payload;
        } else {
            data = copiesAddress + headerBytes;
            Native.copy(payload, data, payloadBytes);
        }
        headerLength = headerBytes;
        length = payloadBytes;
        received = false;
    }

    /** Gives UCX back whatever the message still holds, so that it can be filled again. */
    void drop() {
        valid = false;
        sender = null;
        if (copiesBytes > MOST_KEPT_BYTES) {
            makeRoom(0);
        }
        long held = descriptor;
        if (held != 0) {
            descriptor = 0;
            Ucp.amRelease(engine.handle, held);
        }
    }

    /** Drops it for good. */
    void discard() {
        drop();
        makeRoom(0);
    }

    private void makeRoom(long bytes) {
        StagingPool.Block block = bytes == 0 ? null : StagingPool.acquire(bytes);
        if (copies != null) {
            copies.release();
        }
        copies = block;
        copiesAddress = block == null ? 0 : block.segment().address();
        copiesBytes = block == null ? 0 : block.segment().byteSize();
    }

    private Operation copy(UcxBuffer into, Operation operation) {
        operation.requireIdle(engine);
        into.requireWritable();
        if (into.plain) {
            engine.recentHold.cover(into);
            Native.copy(data, into.address, length);
        } else {
            into.hold();
            into.copyFrom(data, length);
            into.release();
        }
        received = true;
        return operation.endedAtOnce(OperationKind.AM_RECV, length);
    }

    /** A context that can take device memory gets a descriptor with every message, and any other throws here. */
    private Operation receiveThroughUcx(UcxBuffer into, Operation operation) {
        long params = operation.begin(engine, OperationKind.AM_RECV, into.plain ? into : into.slice(0, length), 0);
        operation.setLength(length);
        received = true;
        long held = descriptor;
        // UCX releases the descriptor itself, except for an eager one before 1.14.
        if (rendezvous || engine.context.report().version().isAtLeast(1, 14)) {
            descriptor = 0;
        }
        long result = Ucp.amRecv(engine.handle, held, operation.data.address, operation.data.count, params);
        return operation.posted(result, sender != null && sender.lifecycle.isOpen() ? sender : null);
    }

    private RuntimeException refusal(UcxBuffer into) {
        requireValid();
        return received
                ? new IllegalStateException("the message's data has already been received")
                : new IllegalArgumentException(
                        "the message has " + length + " bytes, but the buffer holds " + into.bytes);
    }

    private void requireValid() {
        if (!valid) {
            throw new IllegalStateException(
                    "this active message is closed, or its handler has returned; retain() it to use it later");
        }
    }
}
