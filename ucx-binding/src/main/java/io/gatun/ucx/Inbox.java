package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_am_handler_param_t;
import io.gatun.ucx.raw.ucp_am_recv_callback_t;
import io.gatun.ucx.raw.ucp_am_recv_param;
import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a worker's active messages from UCX's callback until their handlers can run. Guarded by its gate. */
final class Inbox {
    /** The id of the message with which an endpoint closes. */
    static final int GOODBYE = AmType.MAX_ID + 1;

    private static final int MOST_KEPT = 256;
    private static final long DESCRIPTOR = ucp_h.UCP_AM_RECV_ATTR_FLAG_DATA() | ucp_h.UCP_AM_RECV_ATTR_FLAG_RNDV();
    private static final long ATTRIBUTES = ucp_am_recv_param.recv_attr$offset();
    private static final long SENDER = ucp_am_recv_param.reply_ep$offset();

    final long maxHeaderBytes;
    final Set<ActiveMessage> retained = new HashSet<>();

    private final Engine engine;
    private final @Nullable Consumer<? super ActiveMessage>[] handlers = noHandlers();
    /** Reused in place. A message stays at the head while its handler runs. */
    private ActiveMessage[] ring;

    private int head;
    private int count;
    private boolean closed;

    Inbox(Engine engine) {
        this.engine = engine;
        this.ring = new ActiveMessage[] {new ActiveMessage(engine)};
        this.maxHeaderBytes = Queries.maxAmHeaderBytes(engine.handle);
        registerEveryId();
    }

    @SuppressWarnings("unchecked") // The array never leaves this class.
    private static @Nullable Consumer<? super ActiveMessage>[] noHandlers() {
        return (Consumer<? super ActiveMessage>[]) new Consumer<?>[AmType.MAX_ID + 1];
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
        for (int id = AccessWire.ANSWER_ID; id >= 0; id--) {
            Native.setInt(params.address() + ucp_am_handler_param_t.id$offset(), id);
            Native.setLong(params.address() + ucp_am_handler_param_t.arg$offset(), id);
            Statuses.check(ucp_h.ucp_worker_set_am_recv_handler(worker, params), "setting an active-message handler");
        }
    }

    void setHandler(int id, @Nullable Consumer<? super ActiveMessage> handler) {
        handlers[id] = handler;
    }

    /** The number of messages that are waiting for their handlers. */
    int size() {
        return count;
    }

    /** Called by UCX. Only a descriptor outlives the call, and only if the answer is "in progress". */
    byte arrive(long id, long header, long headerBytes, long data, long length, long params) {
        try {
            if (closed) {
                return (byte) Statuses.OK;
            } else if (id > AmType.MAX_ID) {
                return (byte) arriveForGatun(id, header, headerBytes, data, length, params);
            }
            if (count == ring.length) {
                resize(2 * count);
            }
            ActiveMessage message = ring[(head + count) & (ring.length - 1)];
            long attributes = Native.getLong(params + ATTRIBUTES);
            boolean isDescriptor = (attributes & DESCRIPTOR) != 0;
            message.id = (int) id;
            message.rendezvous = (attributes & ucp_h.UCP_AM_RECV_ATTR_FLAG_RNDV()) != 0;
            message.namesSender = (attributes & ucp_h.UCP_AM_RECV_ATTR_FIELD_REPLY_EP()) != 0;
            if (message.namesSender) {
                // An endpoint that UCX made for itself can be destroyed by any progress, so users never get one.
                message.sender = engine.connections.find(Native.getLong(params + SENDER));
            }
            message.fill(header, (int) headerBytes, data, length, isDescriptor);
            count++;
            engine.sleeper.rouse();
            return (byte) (isDescriptor ? Statuses.IN_PROGRESS : Statuses.OK);
        } catch (Throwable e) {
            engine.upcallFailed(e);
            return (byte) Statuses.OK;
        }
    }

    private int arriveForGatun(long id, long header, long headerBytes, long data, long length, long params) {
        if (id == GOODBYE) {
            return peerParted(data, params);
        }
        long attributes = Native.getLong(params + ATTRIBUTES);
        // Anything else is from a C program that uses these ids for its own ends.
        if (headerBytes == AccessWire.HEADER_BYTES && (attributes & ucp_h.UCP_AM_RECV_ATTR_FLAG_RNDV()) == 0) {
            if (id == AccessWire.ANSWER_ID) {
                engine.accesses.answered(header, data, length);
            } else if ((attributes & ucp_h.UCP_AM_RECV_ATTR_FIELD_REPLY_EP()) != 0) {
                engine.server.serve(Native.getLong(params + SENDER), header, data, length);
            }
        }
        return Statuses.OK;
    }

    /** The answer waits until the endpoint has saved its unread bytes. With no endpoint, UCX answers at once. */
    private int peerParted(long data, long params) {
        Endpoint endpoint = engine.connections.find(Native.getLong(params + SENDER));
        boolean wantsAnswer = (Native.getLong(params + ATTRIBUTES) & ucp_h.UCP_AM_RECV_ATTR_FLAG_RNDV()) != 0;
        if (endpoint == null) {
            return Statuses.OK;
        }
        endpoint.lifecycle.peerParted(wantsAnswer ? data : 0);
        return wantsAnswer ? Statuses.IN_PROGRESS : Statuses.OK;
    }

    /** Runs the handlers of the messages that are here now, and returns how many. */
    int deliver() {
        int waiting = count;
        for (int i = 0; i < waiting && !closed; i++) {
            handleFirst();
        }
        return waiting;
    }

    private void handleFirst() {
        ActiveMessage message = ring[head];
        Consumer<? super ActiveMessage> handler = handlers[message.id];
        message.valid = true;
        try {
            if (handler == null) {
                throw unhandled(message);
            }
            handler.accept(message);
        } finally {
            if (!closed) {
                removeFirst(message);
            }
        }
    }

    private void removeFirst(ActiveMessage message) {
        if (message.retained) {
            ring[head] = new ActiveMessage(engine);
        }
        head = (head + 1) & (ring.length - 1);
        count--;
        if (!message.retained) {
            message.drop();
        }
        if (count == 0) {
            head = 0; // The same few objects then serve, and stay in the cache.
            if (ring.length > MOST_KEPT) {
                resize(MOST_KEPT);
            }
        }
    }

    /** The size is a power of two. */
    private void resize(int size) {
        ActiveMessage[] old = ring;
        ActiveMessage[] resized = new ActiveMessage[size];
        for (int i = 0; i < Math.max(size, old.length); i++) {
            if (i >= size) {
                old[(head + i) & (old.length - 1)].discard();
            } else {
                resized[i] = i < old.length ? old[(head + i) & (old.length - 1)] : new ActiveMessage(engine);
            }
        }
        ring = resized;
        head = 0;
    }

    private static IllegalStateException unhandled(ActiveMessage message) {
        return new IllegalStateException("an active message with id " + message.id + " was dropped, as it has no"
                + " handler; call Worker.onMessage before the worker makes progress");
    }

    void close() {
        closed = true;
        count = 0;
        retained.forEach(ActiveMessage::discard);
        retained.clear();
        Arrays.stream(ring).forEach(ActiveMessage::discard);
    }
}
