package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_am_handler_param_t;
import io.gatun.ucx.raw.ucp_am_recv_callback_t;
import io.gatun.ucx.raw.ucp_am_recv_param;
import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a worker's active messages from UCX's callback until their handlers can run. Guarded by its gate. */
final class Inbox {
    private static final int MOST_SPARES = 256;
    private static final long ATTRIBUTES = ucp_am_recv_param.recv_attr$offset();
    private static final long SENDER = ucp_am_recv_param.reply_ep$offset();

    final long maxHeaderBytes;
    final Set<ActiveMessage> retained = new HashSet<>();

    private final Engine engine;
    private final List<@Nullable Consumer<? super ActiveMessage>> handlers =
            new ArrayList<>(Collections.nCopies(AmType.MAX_ID + 1, null));
    private final ArrayDeque<ActiveMessage> arrived = new ArrayDeque<>();
    private final ArrayDeque<ActiveMessage> spares = new ArrayDeque<>();
    private @Nullable ActiveMessage current;

    Inbox(Engine engine) {
        this.engine = engine;
        boolean enabled = (engine.context.featureBits & UcxFeature.ACTIVE_MESSAGE.bit()) != 0;
        this.maxHeaderBytes = enabled ? Queries.maxAmHeaderBytes(engine.handle) : 0;
        if (enabled) {
            registerEveryId();
        }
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
        ucp_am_handler_param_t.flags(params, ucp_h.UCP_AM_FLAG_WHOLE_MSG() | ucp_h.UCP_AM_FLAG_PERSISTENT_DATA());
        ucp_am_handler_param_t.cb(
                params, Native.upcall(this, "arrive", ucp_am_recv_callback_t.descriptor(), engine.arena));
        MemorySegment worker = Native.pointer(engine.handle);
        for (int id = AmType.MAX_ID; id >= 0; id--) {
            Native.setInt(params.address() + ucp_am_handler_param_t.id$offset(), id);
            Native.setLong(params.address() + ucp_am_handler_param_t.arg$offset(), id);
            Statuses.check(ucp_h.ucp_worker_set_am_recv_handler(worker, params), "setting an active-message handler");
        }
    }

    void setHandler(int id, @Nullable Consumer<? super ActiveMessage> handler) {
        handlers.set(id, handler);
    }

    int size() {
        return arrived.size();
    }

    /** Called by UCX. The header is valid only here; the descriptor is kept by answering "in progress". */
    byte arrive(long id, long header, long headerBytes, long data, long length, long params) {
        try {
            if (!engine.isOpen()) {
                return (byte) Statuses.OK;
            }
            ActiveMessage message = spares.pollLast();
            if (message == null) {
                message = new ActiveMessage(engine);
            }
            long attributes = Native.getLong(params + ATTRIBUTES);
            message.id = (int) id;
            message.setHeader(header, (int) headerBytes);
            message.descriptor = data;
            message.length = length;
            message.rendezvous = (attributes & ucp_h.UCP_AM_RECV_ATTR_FLAG_RNDV()) != 0;
            message.namesSender = (attributes & ucp_h.UCP_AM_RECV_ATTR_FIELD_REPLY_EP()) != 0;
            if (message.namesSender) {
                // An endpoint that UCX made for itself can be destroyed by any progress, so users never get one.
                message.sender = engine.connections.find(Native.getLong(params + SENDER));
            }
            engine.needAttention();
            arrived.add(message);
            return (byte) Statuses.IN_PROGRESS;
        } catch (Throwable e) {
            engine.upcallFailed(e);
            return (byte) Statuses.OK;
        }
    }

    /** Runs the handlers of the messages that are here now, and returns how many. */
    int deliver() {
        int delivered = 0;
        for (int waiting = arrived.size(); delivered < waiting && !arrived.isEmpty(); delivered++) {
            handle(arrived.remove());
        }
        return delivered;
    }

    private void handle(ActiveMessage message) {
        Consumer<? super ActiveMessage> handler = handlers.get(message.id);
        message.valid = true;
        current = message;
        try {
            if (handler == null) {
                throw unhandled(message);
            }
            handler.accept(message);
        } finally {
            current = null;
            if (!message.retained) {
                message.drop();
                if (spares.size() < MOST_SPARES) {
                    spares.addLast(message);
                }
            }
        }
    }

    private static IllegalStateException unhandled(ActiveMessage message) {
        return new IllegalStateException("an active message with id " + message.id + " was dropped, as it has no"
                + " handler; call Worker.onMessage before the worker makes progress");
    }

    void close() {
        if (current != null) {
            current.drop();
        }
        retained.forEach(ActiveMessage::drop);
        retained.clear();
        arrived.forEach(ActiveMessage::drop);
        arrived.clear();
    }
}
