package io.gatun.ucx.internal.message;

import io.gatun.ucx.AmType;
import io.gatun.ucx.internal.engine.Arrivals;
import io.gatun.ucx.internal.engine.Engine;
import io.gatun.ucx.raw.ucp_h;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a worker's active messages from UCX's callback until their handlers can run. Guarded by its gate. */
public final class Inbox implements Arrivals.Mailbox {

    private static final int MOST_KEPT = 256;
    private static final long DESCRIPTOR = ucp_h.UCP_AM_RECV_ATTR_FLAG_DATA() | ucp_h.UCP_AM_RECV_ATTR_FLAG_RNDV();

    final Set<Message> retained = new HashSet<>();

    private final Engine engine;
    private final @Nullable Consumer<? super Message>[] handlers = noHandlers();
    /** Reused in place. A message stays at the head while its handler runs. */
    private Message[] ring;

    private int head;
    private int count;
    private boolean closed;

    public Inbox(Engine engine) {
        this.engine = engine;
        this.ring = new Message[] {new Message(engine, this)};
        engine.arrivals.routeUsers(this);
    }

    @SuppressWarnings("unchecked") // The array never leaves this class.
    private static @Nullable Consumer<? super Message>[] noHandlers() {
        return (Consumer<? super Message>[]) new Consumer<?>[AmType.MAX_ID + 1];
    }

    public void setHandler(int id, @Nullable Consumer<? super Message> handler) {
        handlers[id] = handler;
    }

    private void removeFirst(Message message) {
        if (message.retained) {
            ring[head] = new Message(engine, this);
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
        Message[] old = ring;
        Message[] resized = new Message[size];
        for (int i = 0; i < Math.max(size, old.length); i++) {
            if (i >= size) {
                old[(head + i) & (old.length - 1)].discard();
            } else {
                resized[i] = i < old.length ? old[(head + i) & (old.length - 1)] : new Message(engine, this);
            }
        }
        ring = resized;
        head = 0;
    }

    private static IllegalStateException unhandled(Message message) {
        return new IllegalStateException("an active message with id " + message.id + " was dropped, as it has no"
                + " handler; call Worker.onMessage before the worker makes progress");
    }

    public void close() {
        closed = true;
        count = 0;
        retained.forEach(Message::discard);
        retained.clear();
        Arrays.stream(ring).forEach(Message::discard);
    }

    @Override
    public boolean arrive(int id, long header, long headerBytes, long data, long length, long attributes, long sender) {
        if (closed) {
            return false;
        } else if (count == ring.length) {
            resize(2 * count);
        }
        Message message = ring[(head + count) & (ring.length - 1)];
        boolean isDescriptor = (attributes & DESCRIPTOR) != 0;
        message.id = id;
        message.rendezvous = Arrivals.isRendezvous(attributes);
        message.namesSender = sender != 0;
        if (sender != 0) {
            // An endpoint that UCX made for itself can be destroyed by any progress, so users never get one.
            message.sender = engine.links.find(sender);
        }
        message.fill(header, (int) headerBytes, data, length, isDescriptor);
        count++;
        engine.sleeper.rouse();
        return isDescriptor;
    }

    @Override
    public int size() {
        return count;
    }

    @Override
    public int deliver() {
        int waiting = count;
        for (int i = 0; i < waiting && !closed; i++) {
            Message message = ring[head];
            Consumer<? super Message> handler = handlers[message.id];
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
        return waiting;
    }
}
