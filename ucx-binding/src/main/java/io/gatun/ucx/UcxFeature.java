package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_h;

/** A family of operations. UCX chooses transports that can serve all the features of a context. */
public enum UcxFeature {
    /** Tagged messages. */
    TAG,
    /** Byte streams. */
    STREAM,
    /** Active messages. */
    ACTIVE_MESSAGE,
    /** Put and get. */
    REMOTE_MEMORY,
    /**
     * Atomic operations on 32 and 64 bits. From 1.16, UCX has no atomics that handle peer errors, so the
     * context must be opened {@linkplain UcxOptions#withPeerErrors without them}.
     */
    ATOMIC,
    /** Sleeping until an event. */
    WAKEUP;

    /** For a set of features in an {@code int}, which a hot path can test at once. */
    @SuppressWarnings("EnumOrdinal") // The bits never leave the process.
    int bit() {
        return 1 << ordinal();
    }

    long nativeBits() {
        return switch (this) {
            case TAG -> ucp_h.UCP_FEATURE_TAG();
            case STREAM -> ucp_h.UCP_FEATURE_STREAM();
            case ACTIVE_MESSAGE -> ucp_h.UCP_FEATURE_AM();
            case REMOTE_MEMORY -> ucp_h.UCP_FEATURE_RMA();
            case ATOMIC -> ucp_h.UCP_FEATURE_AMO32() | ucp_h.UCP_FEATURE_AMO64();
            case WAKEUP -> ucp_h.UCP_FEATURE_WAKEUP();
        };
    }

    IllegalStateException missing() {
        return new IllegalStateException(
                "the context was opened without UcxFeature." + this + "; add it with UcxOptions.with");
    }
}
