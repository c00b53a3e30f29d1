package io.gatun.ucx;

import org.jspecify.annotations.Nullable;

/** Tagged receives, which belong to the worker, whichever object starts them. The caller holds the gate. */
final class Tags {
    private static final long SMALL_BYTES = 64 * 1024;

    private Tags() {}

    static Operation receive(
            Engine engine, UcxBuffer into, long tag, long mask, Operation operation, @Nullable Endpoint tiedTo) {
        engine.require(UcxFeature.TAG);
        // Older UCX gives no tag or length for a receive that ends at once, unless it has to return a request.
        long params = operation.begin(engine, OperationKind.TAG_RECV, into, RequestParams.ALWAYS_REQUEST);
        // A staged buffer is filled, and a large one should be free to go, as soon as the receive ends.
        operation.endsEarly = operation.reusable && into.plain && into.bytes <= SMALL_BYTES;
        return operation.posted(
                Ucp.tagRecv(engine.handle, operation.data.address, operation.data.count, tag, mask, params), tiedTo);
    }

    static @Nullable TagMessage probe(Engine engine, long tag, long mask, boolean claim) {
        engine.require(UcxFeature.TAG);
        long message = Ucp.tagProbe(engine.handle, tag, mask, claim ? 1 : 0, engine.params.info);
        return message == 0
                ? null
                : new TagMessage(engine, engine.params.tag(), engine.params.length(), claim ? message : 0);
    }
}
