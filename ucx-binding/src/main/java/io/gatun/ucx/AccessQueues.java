package io.gatun.ucx;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a worker's {@link AccessQueue}s going, and spans them with its fences and flushes. Guarded by its gate. */
final class AccessQueues {
    final AccessWire wire;
    /** How many there have been. */
    long fences;

    private final Engine engine;
    private final List<AccessQueue> scheduled = new ArrayList<>();
    private final List<Flush> flushes = new ArrayList<>();

    AccessQueues(Engine engine) {
        this.engine = engine;
        this.wire = new AccessWire(engine, AccessWire.REQUEST_ID);
    }

    /** Inside UCX's callback. */
    void answered(long header, long data, long dataBytes) {
        Endpoint endpoint = engine.connections.find(Native.getLong(header + AccessWire.ENDPOINT));
        AccessQueue queue = endpoint == null ? null : endpoint.accesses;
        if (queue != null && queue.id == Native.getLong(header + AccessWire.QUEUE)) {
            queue.answered(header, data, dataBytes);
        }
    }

    /** Has the queue advanced after this progress, or the next. */
    void schedule(AccessQueue queue) {
        if (!queue.scheduled) {
            queue.scheduled = true;
            scheduled.add(queue);
            engine.needAttention();
        }
    }

    boolean isBusy() {
        return !scheduled.isEmpty() || !flushes.isEmpty();
    }

    /** Returns how many steps it took. */
    int advance() {
        int steps = 0;
        for (int i = scheduled.size() - 1; i >= 0; i--) {
            AccessQueue queue = scheduled.get(i);
            steps += queue.advance();
            if (!queue.isSending()) {
                queue.scheduled = false;
                scheduled.set(i, scheduled.getLast());
                scheduled.removeLast();
            }
        }
        return !flushes.isEmpty() && flushes.removeIf(Flush::tryToEnd) ? steps + 1 : steps;
    }

    /** Extends UCX's flush of the worker to the queues. */
    Operation flush(Operation ofUcx) {
        List<Operation> parts = new ArrayList<>();
        for (Endpoint endpoint : engine.connections.endpoints()) {
            AccessQueue queue = endpoint.accesses;
            if (queue != null && queue.needsFlush() && endpoint.failureStatus() == Statuses.OK) {
                parts.add(queue.flush(new Operation(engine)));
            }
        }
        if (parts.isEmpty()) {
            return ofUcx;
        }
        Operation whole = new Operation(engine).standIn(OperationKind.FLUSH);
        flushes.add(new Flush(whole, ofUcx, parts));
        engine.needAttention();
        return whole;
    }

    /** Once every other operation has ended. */
    void close() {
        flushes.removeIf(Flush::tryToEnd);
        scheduled.clear();
        wire.close();
    }

    private static final class Flush {
        private final Operation whole;
        private final Operation ofUcx;
        private final List<Operation> parts;
        private @Nullable UcxException failure;

        Flush(Operation whole, Operation ofUcx, List<Operation> parts) {
            this.whole = whole;
            this.ofUcx = ofUcx;
            this.parts = parts;
        }

        boolean tryToEnd() {
            while (!parts.isEmpty() && parts.getLast().poll()) {
                UcxException outcome = parts.removeLast().failure();
                // As in UCX, an endpoint's failure is its own to report.
                if (outcome != null && outcome.status() == Statuses.NO_REGION) {
                    failure = outcome;
                }
            }
            if (!parts.isEmpty() || !ofUcx.poll()) {
                return false;
            }
            whole.settle(failure == null ? ofUcx.failure() : failure);
            return true;
        }
    }
}
