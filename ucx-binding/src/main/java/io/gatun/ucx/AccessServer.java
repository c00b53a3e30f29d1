package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.ucx.raw.ucp_h;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The owner's end of the {@link AccessWire}. It answers inside UCX's callback, as the sender's endpoint may be one
 * that UCX made for itself, which any later progress can destroy. Guarded by the worker's gate.
 */
final class AccessServer {
    private static final int MOST_REMEMBERED = 256;

    private final Engine engine;
    private final AccessWire wire;
    /** The latest answers that had to wait. Their memory goes back sooner from here than by the engine's sweep. */
    private final ArrayDeque<Operation> waiting = new ArrayDeque<>();

    private Operation idle;
    private @Nullable MemoryRegion recent;
    // The endpoint and the header of the request that is being served.
    private long sender;
    private long request;

    AccessServer(Engine engine) {
        this.engine = engine;
        this.wire = new AccessWire(engine, AccessWire.ANSWER_ID);
        this.idle = new Operation(engine);
    }

    void serve(long sender, long header, long data, long dataBytes) {
        while (!waiting.isEmpty() && (waiting.getFirst().poll() || waiting.size() > MOST_REMEMBERED)) {
            waiting.removeFirst();
        }
        this.sender = sender;
        this.request = header;
        int action = Native.getInt(header + AccessWire.ACTION);
        int ticket = Native.getInt(header + AccessWire.TICKET);
        long offset = Native.getLong(header + AccessWire.OFFSET);
        int length = Native.getInt(header + AccessWire.LENGTH);
        if (action == AccessWire.PING) {
            answer(ticket, Statuses.OK, 0, 0);
        } else if (action == AccessWire.GET) {
            int piece = Math.max(Native.getInt(header + AccessWire.PIECE), 1);
            for (int left = length; left > 0; left -= piece) {
                read(ticket++, offset + length - left, Math.min(left, piece));
            }
        } else {
            write(ticket, action, offset, length, data, dataBytes);
        }
    }

    void close() {
        wire.close();
    }

    private void read(int ticket, long offset, int length) {
        UcxBuffer memory = holdOrRefuse(ticket, offset, length);
        if (memory == null) {
            return;
        }
        Operation answering = null;
        try {
            answering = answer(ticket, Statuses.OK, memory.address + offset, length);
        } finally {
            if (answering == null) {
                memory.release();
            } else {
                answering.data.takeHeld(memory);
            }
        }
    }

    private void write(int ticket, int action, long offset, int length, long data, long dataBytes) {
        UcxBuffer memory = holdOrRefuse(ticket, offset, length);
        if (memory == null) {
            return;
        }
        try {
            long target = memory.address + offset;
            if (memory.readOnly || dataBytes != (action == AccessWire.PUT ? length : 2 * Long.BYTES)) {
                answer(ticket, Statuses.NO_REGION, 0, 0);
            } else if (action == AccessWire.PUT) {
                Native.copy(data, target, length);
            } else {
                long found = Atomics.apply(
                        action, target, length, Native.getLong(data), Native.getLong(data + Operation.REPLY_OFFSET));
                if (ticket != AccessWire.UNASKED) {
                    long value = wire.header() + AccessWire.VALUE;
                    Native.setLong(value, found);
                    answer(ticket, Statuses.OK, value, length);
                }
            }
        } finally {
            memory.release();
        }
    }

    /** Returns the request's region, held, if it is open and has those bytes. */
    private @Nullable UcxBuffer holdOrRefuse(int ticket, long offset, int length) {
        long id = Native.getLong(request + AccessWire.REGION);
        if (recent == null || recent.id != id) {
            recent = engine.context.region(id);
        }
        if (recent != null && offset >= 0 && length >= 0 && length <= recent.byteSize() - offset) {
            try {
                recent.buffer().hold();
                return recent.buffer();
            } catch (IllegalStateException _) {
                recent = null; // It has closed.
            }
        }
        answer(ticket, Statuses.NO_REGION, 0, 0);
        return null;
    }

    /** Returns the send if it is still in flight. One that fails has lost its peer, and nobody is left to tell. */
    private @Nullable Operation answer(int ticket, int outcome, long data, int bytes) {
        if (sender == 0) {
            return null;
        }
        long header = wire.header();
        Native.copy(request, header, AccessWire.HEADER_BYTES);
        Native.setInt(header + AccessWire.ACTION, outcome);
        Native.setInt(header + AccessWire.TICKET, ticket);
        Operation send = idle;
        int status = wire.send(sender, data, bytes, send);
        if (status == Statuses.IN_PROGRESS) {
            waiting.add(send);
            idle = new Operation(engine);
            return send;
        } else if (status != Statuses.OK) {
            sender = 0; // UCX may have destroyed it.
        }
        return null;
    }

    /** The processor's own, as UCX uses for shared memory, so the two ways can meet on one value. */
    private static final class Atomics {
        private static final VarHandle LONGS = JAVA_LONG.varHandle();
        private static final VarHandle INTS = JAVA_INT.varHandle();

        /** Returns the value before the change. */
        static long apply(int op, long address, int width, long operand, long replacement) {
            while (true) {
                if (width == Long.BYTES) {
                    long found = (long) LONGS.getVolatile(Native.ALL, address);
                    if (LONGS.compareAndSet(Native.ALL, address, found, next(op, found, operand, replacement))) {
                        return found;
                    }
                } else {
                    int found = (int) INTS.getVolatile(Native.ALL, address);
                    int narrow = (int) operand; // Sign-extended as the value is, for the comparison.
                    int next = (int) next(op, found, narrow, replacement);
                    if (INTS.compareAndSet(Native.ALL, address, found, next)) {
                        return found;
                    }
                }
            }
        }

        private static long next(int op, long found, long operand, long replacement) {
            if (op == ucp_h.UCP_ATOMIC_OP_ADD()) {
                return found + operand;
            } else if (op == ucp_h.UCP_ATOMIC_OP_AND()) {
                return found & operand;
            } else if (op == ucp_h.UCP_ATOMIC_OP_OR()) {
                return found | operand;
            } else if (op == ucp_h.UCP_ATOMIC_OP_XOR()) {
                return found ^ operand;
            } else if (op == ucp_h.UCP_ATOMIC_OP_SWAP()) {
                return operand;
            }
            return found == operand ? replacement : found;
        }
    }
}
