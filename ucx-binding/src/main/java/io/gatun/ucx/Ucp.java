package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/**
 * The UCP functions that run for each message, taking plain addresses. Each nested class links on first use.
 *
 * <p>A function is critical only if it touches nothing but its request: it cannot wait, and cannot call back.
 */
final class Ucp {
    private static final Linker.Option CRITICAL = Linker.Option.critical(false);
    private static final MethodHandle PROGRESS =
            Native.downcall(ucp_h.ucp_worker_progress$address(), ucp_h.ucp_worker_progress$descriptor());
    private static final MethodHandle CHECK_STATUS = Native.downcall(
            ucp_h.ucp_request_check_status$address(), ucp_h.ucp_request_check_status$descriptor(), CRITICAL);
    private static final MethodHandle FREE =
            Native.downcall(ucp_h.ucp_request_free$address(), ucp_h.ucp_request_free$descriptor(), CRITICAL);

    private Ucp() {}

    private static final class Tag {
        static final MethodHandle TAG_SEND =
                Native.downcall(ucp_h.ucp_tag_send_nbx$address(), ucp_h.ucp_tag_send_nbx$descriptor());
        static final MethodHandle TAG_RECV =
                Native.downcall(ucp_h.ucp_tag_recv_nbx$address(), ucp_h.ucp_tag_recv_nbx$descriptor());
        static final MethodHandle TAG_TEST = Native.downcall(
                ucp_h.ucp_tag_recv_request_test$address(), ucp_h.ucp_tag_recv_request_test$descriptor(), CRITICAL);
    }

    private static final class SyncTag {
        static final MethodHandle TAG_SEND_SYNC =
                Native.downcall(ucp_h.ucp_tag_send_sync_nbx$address(), ucp_h.ucp_tag_send_sync_nbx$descriptor());
    }

    private static final class Probe {
        static final MethodHandle TAG_PROBE =
                Native.downcall(ucp_h.ucp_tag_probe_nb$address(), ucp_h.ucp_tag_probe_nb$descriptor());
        static final MethodHandle TAG_RECV_CLAIMED =
                Native.downcall(ucp_h.ucp_tag_msg_recv_nbx$address(), ucp_h.ucp_tag_msg_recv_nbx$descriptor());
    }

    private static final class Stream {
        static final MethodHandle STREAM_SEND =
                Native.downcall(ucp_h.ucp_stream_send_nbx$address(), ucp_h.ucp_stream_send_nbx$descriptor());
        static final MethodHandle STREAM_RECV =
                Native.downcall(ucp_h.ucp_stream_recv_nbx$address(), ucp_h.ucp_stream_recv_nbx$descriptor());
        static final MethodHandle STREAM_TEST = Native.downcall(
                ucp_h.ucp_stream_recv_request_test$address(),
                ucp_h.ucp_stream_recv_request_test$descriptor(),
                CRITICAL);
    }

    private static final class Am {
        static final MethodHandle AM_SEND =
                Native.downcall(ucp_h.ucp_am_send_nbx$address(), ucp_h.ucp_am_send_nbx$descriptor());
        static final MethodHandle AM_RECV =
                Native.downcall(ucp_h.ucp_am_recv_data_nbx$address(), ucp_h.ucp_am_recv_data_nbx$descriptor());
        static final MethodHandle AM_RELEASE =
                Native.downcall(ucp_h.ucp_am_data_release$address(), ucp_h.ucp_am_data_release$descriptor());
    }

    private static final class Rma {
        static final MethodHandle PUT = Native.downcall(ucp_h.ucp_put_nbx$address(), ucp_h.ucp_put_nbx$descriptor());
        static final MethodHandle GET = Native.downcall(ucp_h.ucp_get_nbx$address(), ucp_h.ucp_get_nbx$descriptor());
        static final MethodHandle ATOMIC =
                Native.downcall(ucp_h.ucp_atomic_op_nbx$address(), ucp_h.ucp_atomic_op_nbx$descriptor());
    }

    private static final class Flush {
        static final MethodHandle FLUSH_ENDPOINT =
                Native.downcall(ucp_h.ucp_ep_flush_nbx$address(), ucp_h.ucp_ep_flush_nbx$descriptor());
        static final MethodHandle FLUSH_WORKER =
                Native.downcall(ucp_h.ucp_worker_flush_nbx$address(), ucp_h.ucp_worker_flush_nbx$descriptor());
    }

    private static final class Sleep {
        static final MethodHandle ARM =
                Native.downcall(ucp_h.ucp_worker_arm$address(), ucp_h.ucp_worker_arm$descriptor());
    }

    private static final class Locked {
        static final MethodHandle FREE_LOCKED =
                Native.downcall(ucp_h.ucp_request_free$address(), ucp_h.ucp_request_free$descriptor());
    }

    static int progress(long worker) {
        try {
            return (int) PROGRESS.invokeExact(worker);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static byte checkStatus(long request) {
        try {
            return (byte) CHECK_STATUS.invokeExact(request);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static void free(long request) {
        try {
            FREE.invokeExact(request);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long tagSend(long endpoint, long buffer, long count, long tag, long params) {
        try {
            return (long) Tag.TAG_SEND.invokeExact(endpoint, buffer, count, tag, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long tagRecv(long worker, long buffer, long count, long tag, long mask, long params) {
        try {
            return (long) Tag.TAG_RECV.invokeExact(worker, buffer, count, tag, mask, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static byte tagTest(long request, long info) {
        try {
            return (byte) Tag.TAG_TEST.invokeExact(request, info);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long tagSendSync(long endpoint, long buffer, long count, long tag, long params) {
        try {
            return (long) SyncTag.TAG_SEND_SYNC.invokeExact(endpoint, buffer, count, tag, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long tagProbe(long worker, long tag, long mask, int remove, long info) {
        try {
            return (long) Probe.TAG_PROBE.invokeExact(worker, tag, mask, remove, info);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long tagRecvClaimed(long worker, long buffer, long count, long message, long params) {
        try {
            return (long) Probe.TAG_RECV_CLAIMED.invokeExact(worker, buffer, count, message, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long streamSend(long endpoint, long buffer, long count, long params) {
        try {
            return (long) Stream.STREAM_SEND.invokeExact(endpoint, buffer, count, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long streamRecv(long endpoint, long buffer, long count, long length, long params) {
        try {
            return (long) Stream.STREAM_RECV.invokeExact(endpoint, buffer, count, length, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static byte streamTest(long request, long length) {
        try {
            return (byte) Stream.STREAM_TEST.invokeExact(request, length);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long amSend(long endpoint, int id, long header, long headerBytes, long buffer, long count, long params) {
        try {
            return (long) Am.AM_SEND.invokeExact(endpoint, id, header, headerBytes, buffer, count, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long amRecv(long worker, long data, long buffer, long count, long params) {
        try {
            return (long) Am.AM_RECV.invokeExact(worker, data, buffer, count, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static void amRelease(long worker, long data) {
        try {
            Am.AM_RELEASE.invokeExact(worker, data);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long put(long endpoint, long buffer, long count, long address, long key, long params) {
        try {
            return (long) Rma.PUT.invokeExact(endpoint, buffer, count, address, key, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long get(long endpoint, long buffer, long count, long address, long key, long params) {
        try {
            return (long) Rma.GET.invokeExact(endpoint, buffer, count, address, key, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long atomic(long endpoint, int op, long operand, long count, long address, long key, long params) {
        try {
            return (long) Rma.ATOMIC.invokeExact(endpoint, op, operand, count, address, key, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long flushEndpoint(long endpoint, long params) {
        try {
            return (long) Flush.FLUSH_ENDPOINT.invokeExact(endpoint, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static long flushWorker(long worker, long params) {
        try {
            return (long) Flush.FLUSH_WORKER.invokeExact(worker, params);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    static byte arm(long worker) {
        try {
            return (byte) Sleep.ARM.invokeExact(worker);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }

    /** For a multi-threaded worker, where freeing takes a lock and so may wait. */
    static void freeLocked(long request) {
        try {
            Locked.FREE_LOCKED.invokeExact(request);
        } catch (Throwable e) {
            throw Native.unchecked(e);
        }
    }
}
