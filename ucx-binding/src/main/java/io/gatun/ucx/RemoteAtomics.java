package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_h;

/**
 * Atomic operations on a {@link RemoteMemory}'s values of one width, in the machine's byte order. Offsets are in bytes,
 * and the value's address must be a multiple of its width. They are atomic with respect to each other, but not to the
 * owner's own loads and stores, and the owner should serve them all with one worker.
 */
public final class RemoteAtomics {
    private final RemoteMemory memory;
    private final Engine engine;
    private final int width;

    RemoteAtomics(RemoteMemory memory, int width) {
        this.memory = memory;
        this.engine = memory.endpoint.engine;
        this.width = width;
    }

    /** {@return an update that fetches nothing; as for a put, {@link Endpoint#flush} delivers it} */
    public Operation update(AtomicOp op, long offset, long operand) {
        return update(op, offset, operand, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #update(AtomicOp, long, long)}} */
    public Operation update(AtomicOp op, long offset, long operand, Operation reused) {
        // UCX has no swap that does not fetch.
        return start(op.nativeValue(), offset, operand, 0, op == AtomicOp.SWAP, reused);
    }

    /**
     * Starts an update whose {@link Operation#value} is the value before it. Where the loaded UCX gets a fetching AND, OR
     * or XOR wrong, as Debian 12's does, this does it by compare-and-exchange, and waits for it to end.
     */
    public Operation getAndUpdate(AtomicOp op, long offset, long operand) {
        return getAndUpdate(op, offset, operand, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #getAndUpdate(AtomicOp, long, long)}} */
    public Operation getAndUpdate(AtomicOp op, long offset, long operand, Operation reused) {
        if (op == AtomicOp.ADD || op == AtomicOp.SWAP || memory.isQueued() || BitwiseFetch.WORKS) {
            return start(op.nativeValue(), offset, operand, 0, true, reused);
        }
        requireFits(operand);
        long expected;
        long found = 0;
        do {
            expected = found;
            long replacement = switch (op) {
                case AND -> expected & operand;
                case OR -> expected | operand;
                default -> expected ^ operand;
            };
            found = compareAndExchange(
                            offset, expected, width == Integer.BYTES ? (int) replacement : replacement, reused)
                    .await()
                    .value();
        } while (found != expected);
        return reused;
    }

    Operation fetchNatively(AtomicOp op, long offset, long operand) {
        return start(op.nativeValue(), offset, operand, 0, true, new Operation(engine));
    }

    /** {@return a change to {@code replacement} if the value is {@code expected}; its value is the one it found} */
    public Operation compareAndExchange(long offset, long expected, long replacement) {
        return compareAndExchange(offset, expected, replacement, new Operation(engine));
    }

    /** {@return {@code reused}, started as by {@link #compareAndExchange(long, long, long)}} */
    public Operation compareAndExchange(long offset, long expected, long replacement, Operation reused) {
        return start(ucp_h.UCP_ATOMIC_OP_CSWAP(), offset, expected, replacement, true, reused);
    }

    /** UCX takes a compare-and-swap's replacement in the place where it returns the result. */
    private Operation start(int op, long offset, long operand, long reply, boolean fetches, Operation operation) {
        engine.gate.enter();
        try {
            long target = memory.locate(UcxFeature.ATOMIC, offset, width, true);
            if ((target & (width - 1)) != 0) {
                throw new IllegalArgumentException(
                        "the value at offset " + offset + " is not aligned to its " + width + " bytes");
            }
            requireFits(operand);
            requireFits(reply);
            operation.requireIdle(engine);
            if (!memory.isQueued()) {
                memory.awaitFence();
            }
            operation.data.takeScratch(2 * Long.BYTES);
            long scratch = operation.data.address;
            // Both supported processors are little-endian, so a 32-bit value is the start of its long.
            Native.setLong(scratch, operand);
            Native.setLong(scratch + Operation.REPLY_OFFSET, reply);
            operation.fetchBytes = fetches ? width : 0;
            operation.setLength(width);
            if (memory.isQueued()) {
                return memory.enqueue(operation, OperationKind.ATOMIC, op, offset, width);
            }
            // Without a request, UCX reports an update as ended while it is still queued and needs the key.
            int fields = engine.params.datatype(RequestParams.contiguousType(width))
                    | (fetches ? engine.params.reply(scratch + Operation.REPLY_OFFSET) : RequestParams.ALWAYS_REQUEST);
            long params = operation.begin(OperationKind.ATOMIC, fields);
            return memory.posted(
                    operation, Ucp.atomic(memory.endpoint.handle, op, scratch, 1, target, memory.handle, params));
        } finally {
            engine.gate.exit();
        }
    }

    private void requireFits(long value) {
        if (width == Integer.BYTES && value != (int) value && value >>> Integer.SIZE != 0) {
            throw new IllegalArgumentException(value + " does not fit in 32 bits; use RemoteMemory.longs()");
        }
    }
}
