package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.loader.MemoryKind;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An active message in the hands of its handler. The object is reused, and its data is dropped, when the handler
 * returns, unless the handler {@linkplain #retain retains} it. The worker's {@link ThreadMode} says which threads may
 * call.
 */
public final class ActiveMessage implements AutoCloseable {
    private static final byte[] NO_HEADER = {};

    private final Engine engine;
    int id;
    /** UCX's descriptor, until it is received or released; then 0. For an eager message it is the data itself. */
    long descriptor;

    long length;
    boolean rendezvous;
    boolean namesSender;

    @Nullable
    Endpoint sender;

    boolean valid;
    boolean retained;

    /** An eager descriptor that has been read. It is released after the handler, so that a reply goes out first. */
    private long spent;

    private byte[] header = NO_HEADER;
    private int headerLength;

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
        requireValid();
        return Arrays.copyOf(header, headerLength);
    }

    /** Copies its header to the start of a segment, allocating nothing. */
    public void copyHeaderTo(MemorySegment target) {
        requireValid();
        MemorySegment.copy(header, 0, target, JAVA_BYTE, 0, headerLength);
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
            if (!valid || descriptor == 0 || into.bytes < length) {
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
                drop();
            }
        } finally {
            engine.gate.exit();
        }
    }

    void setHeader(long address, int bytes) {
        headerLength = bytes;
        if (bytes > 0) {
            if (header.length < bytes) {
                header = new byte[bytes];
            }
            MemorySegment.copy(Native.ALL, JAVA_BYTE, address, header, 0, bytes);
        }
    }

    /** Gives UCX back whatever the message still holds. */
    void drop() {
        valid = false;
        sender = null;
        long held = descriptor | spent;
        descriptor = 0;
        spent = 0;
        if (held != 0) {
            Ucp.amRelease(engine.handle, held);
        }
    }

    private Operation copy(UcxBuffer into, Operation operation) {
        operation.requireIdle(engine);
        into.requireWritable();
        into.hold();
        into.copyFrom(descriptor, length);
        into.release();
        spent = descriptor;
        descriptor = 0;
        return operation.endedAtOnce(OperationKind.AM_RECV, length);
    }

    private Operation receiveThroughUcx(UcxBuffer into, Operation operation) {
        long params = operation.begin(engine, OperationKind.AM_RECV, into.plain ? into : into.slice(0, length), 0);
        operation.setLength(length);
        long data = descriptor;
        descriptor = 0;
        if (!rendezvous && !engine.context.report().version().isAtLeast(1, 14)) {
            spent = data; // Later versions release an eager descriptor themselves.
        }
        long result = Ucp.amRecv(engine.handle, data, operation.data.address, operation.data.count, params);
        return operation.posted(result, sender != null && sender.lifecycle.isOpen() ? sender : null);
    }

    private RuntimeException refusal(UcxBuffer into) {
        requireValid();
        return descriptor == 0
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
