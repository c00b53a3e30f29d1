package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_h;

/** Which threads may use a worker and all that belongs to it. A call that the mode forbids throws. */
public enum ThreadMode {
    /** Only the thread that made the worker. The fastest. */
    SINGLE,
    /** Any thread, one at a time. A call that overlaps another thread's throws. */
    SERIALIZED,
    /** Any thread at any time; calls take a lock. Needs a UCX built with {@code --enable-mt}. */
    MULTIPLE;

    int nativeValue() {
        return switch (this) {
            case SINGLE -> ucp_h.UCS_THREAD_MODE_SINGLE();
            case SERIALIZED -> ucp_h.UCS_THREAD_MODE_SERIALIZED();
            case MULTIPLE -> ucp_h.UCS_THREAD_MODE_MULTI();
        };
    }
}
