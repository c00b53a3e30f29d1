package io.gatun.ucx.internal.engine;

import io.gatun.ucx.AmType;
import io.gatun.ucx.raw.ucp_am_handler_param_t;
import io.gatun.ucx.raw.ucp_am_recv_callback_t;
import io.gatun.ucx.raw.ucp_am_recv_param;
import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Passes a worker's active messages from UCX's callback to the chapter that their id belongs to. */
public final class Arrivals {
    // The ids that Gatun adds on the wire.
    /** An endpoint closes. */
    public static final int GOODBYE = AmType.MAX_ID + 1;
    /** A put, get or atomic, for its region's owner. */
    public static final int ACCESS = GOODBYE + 1;
    /** The owner's answer. */
    public static final int ANSWER = GOODBYE + 2;
    /** A channel's reader has made room, or its writer has finished. */
    public static final int CHANNEL = GOODBYE + 3;
    /** Proves that a new connection carries messages. */
    public static final int PING = GOODBYE + 4;

    private static final long ATTRIBUTES = ucp_am_recv_param.recv_attr$offset();
    private static final long SENDER = ucp_am_recv_param.reply_ep$offset();

    /** Runs inside UCX's callback. Only a descriptor outlives that, and only if the answer is true. */
    public interface Receiver {
        /** The sender is an endpoint's handle, or 0 if the message names none. */
        boolean arrive(int id, long header, long headerBytes, long data, long length, long attributes, long sender);
    }

    /** Takes the users' ids. */
    public interface Mailbox extends Receiver {
        /** Returns the number of messages that are waiting for their handlers. */
        int size();

        /** Runs the handlers of the messages that are here now, and returns how many. */
        int deliver();
    }

    public final long maxHeaderBytes;

    private final Engine engine;
    private final @Nullable Receiver[] own = new Receiver[PING - AmType.MAX_ID];

    @Nullable
    Mailbox users;

    Arrivals(Engine engine) {
        this.engine = engine;
        this.maxHeaderBytes = Queries.maxAmHeaderBytes(engine.handle);
        registerEveryId();
    }

    /** Whether a message's data is still with its sender. */
    public static boolean isRendezvous(long attributes) {
        return (attributes & ucp_h.UCP_AM_RECV_ATTR_FLAG_RNDV()) != 0;
    }

    public void route(int id, Receiver receiver) {
        own[id - GOODBYE] = receiver;
    }

    public void routeUsers(Mailbox mailbox) {
        users = mailbox;
    }

    int waiting() {
        return users == null ? 0 : users.size();
    }

    /** Older UCX indexes its table of handlers unchecked, so a message with an id that has none would crash it. */
    private void registerEveryId() {
        MemorySegment params = ucp_am_handler_param_t.allocate(engine.arena);
        ucp_am_handler_param_t.field_mask(
                params,
                ucp_h.UCP_AM_HANDLER_PARAM_FIELD_ID()
                        | ucp_h.UCP_AM_HANDLER_PARAM_FIELD_FLAGS()
                        | ucp_h.UCP_AM_HANDLER_PARAM_FIELD_CB()
                        | ucp_h.UCP_AM_HANDLER_PARAM_FIELD_ARG());
        // Only UCX can copy to a GPU, and only from a descriptor. Otherwise Java's own copy of a short message is
        // faster.
        int alwaysDescriptors = engine.context.takesDeviceMemory() ? ucp_h.UCP_AM_FLAG_PERSISTENT_DATA() : 0;
        ucp_am_handler_param_t.flags(params, ucp_h.UCP_AM_FLAG_WHOLE_MSG() | alwaysDescriptors);
        ucp_am_handler_param_t.cb(
                params, Native.upcall(this, "arrive", ucp_am_recv_callback_t.descriptor(), engine.arena));
        MemorySegment worker = Native.pointer(engine.handle);
        for (int id = PING; id >= 0; id--) {
            Native.setInt(params.address() + ucp_am_handler_param_t.id$offset(), id);
            Native.setLong(params.address() + ucp_am_handler_param_t.arg$offset(), id);
            Statuses.check(ucp_h.ucp_worker_set_am_recv_handler(worker, params), "setting an active-message handler");
        }
    }

    /** Called by UCX. */
    byte arrive(long id, long header, long headerBytes, long data, long length, long params) {
        try {
            long attributes = Native.getLong(params + ATTRIBUTES);
            long sender =
                    (attributes & ucp_h.UCP_AM_RECV_ATTR_FIELD_REPLY_EP()) == 0 ? 0 : Native.getLong(params + SENDER);
            boolean kept;
            // Two calls, so that the compiler sees one class at the first.
            if (id <= AmType.MAX_ID) {
                kept = users != null && users.arrive((int) id, header, headerBytes, data, length, attributes, sender);
            } else {
                Receiver receiver = own[(int) id - GOODBYE];
                kept = receiver != null
                        && engine.isOpen()
                        && receiver.arrive((int) id, header, headerBytes, data, length, attributes, sender);
            }
            return (byte) (kept ? Statuses.IN_PROGRESS : Statuses.OK);
        } catch (Throwable e) {
            engine.upcallFailed(e);
            return (byte) Statuses.OK;
        }
    }
}
