package io.gatun.ucx;

/** A tagged message that has arrived, as {@link Worker#tagProbe} or {@link Worker#tagClaim} found it. */
public final class TagMessage {
    private final Engine engine;
    private final long tag;
    private final long length;
    /** UCX's handle while it is claimed and not yet received; otherwise 0. */
    private long handle;

    TagMessage(Engine engine, long tag, long length, long handle) {
        this.engine = engine;
        this.tag = tag;
        this.length = length;
        this.handle = handle;
    }

    /** {@return the sender's tag} */
    public long tag() {
        return tag;
    }

    /** {@return its length in bytes} */
    public long length() {
        return length;
    }

    /**
     * Receives a claimed message, once.
     *
     * @throws IllegalArgumentException if the buffer is too short; the message stays claimed
     */
    public Operation receive(UcxBuffer into) {
        engine.gate.enter();
        try {
            engine.requireOpen();
            if (handle == 0) {
                throw new IllegalStateException("only a message from tagClaim can be received, and only once");
            } else if (into.bytes < length) {
                throw new IllegalArgumentException(
                        "the message has " + length + " bytes, but the buffer holds " + into.bytes);
            }
            Operation operation = new Operation(engine);
            long params = operation.begin(
                    engine, OperationKind.TAG_RECV, into.slice(0, length), RequestParams.ALWAYS_REQUEST);
            long message = handle;
            handle = 0;
            return operation.posted(
                    Ucp.tagRecvClaimed(engine.handle, operation.data.address, operation.data.count, message, params),
                    null);
        } finally {
            engine.gate.exit();
        }
    }

    @Override
    public String toString() {
        return "TagMessage[tag 0x" + Long.toHexString(tag) + ", " + length + " bytes]";
    }
}
