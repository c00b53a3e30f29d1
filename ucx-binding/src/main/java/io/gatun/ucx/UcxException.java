package io.gatun.ucx;

/** A failure that UCX reported, or something that the loaded UCX cannot do. Misuse throws the JDK's own exceptions. */
public final class UcxException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The failures that a program may want to tell apart. */
    public enum Reason {
        /** The peer closed the connection, died, or never answered. */
        PEER_FAILED,
        /** The listener rejected the connection. */
        REJECTED,
        /** No transport leads to the peer. */
        UNREACHABLE,
        /** The operation was canceled, or its endpoint or worker was closed under it. */
        CANCELED,
        /** The message was longer than the buffer. */
        TRUNCATED,
        /** The waiting thread was interrupted. The operation goes on. */
        INTERRUPTED,
        /** This UCX lacks it: by its version, its build, its settings or this node's hardware. */
        UNSUPPORTED,
        /** Anything else; see {@link UcxException#status}. */
        OTHER
    }

    /** The kind of failure. */
    private final Reason reason;

    /** UCX's code. */
    private final int status;

    UcxException(Reason reason, int status, String message) {
        super(message);
        this.reason = reason;
        this.status = status;
    }

    static UcxException unsupported(String message) {
        return new UcxException(Reason.UNSUPPORTED, 0, message);
    }

    /** {@return the kind of failure} */
    public Reason reason() {
        return reason;
    }

    /** {@return UCX's negative {@code ucs_status_t}, or 0 if Gatun itself raised this} */
    public int status() {
        return status;
    }
}
