package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

/**
 * Whether the loaded UCX gets a fetching AND, OR and XOR right. Debian 12's is miscompiled: on shared memory it ignores
 * the operand and reports success. No version tells that, so it is tried once, when it first matters.
 */
final class BitwiseFetch {
    static final boolean WORKS = tryIt();

    private BitwiseFetch() {}

    /** The self transport runs the same code as shared memory, and needs no peer. */
    private static boolean tryIt() {
        UcxOptions options = UcxOptions.defaults()
                .withFeatures(UcxFeature.ATOMIC)
                .withPeerErrors(false)
                .with("TLS", "self");
        try (UcxContext context = UcxContext.openSilently(options)) {
            Worker worker = context.newWorker();
            MemoryRegion region = context.allocate(2 * Long.BYTES);
            RemoteMemory remote = worker.connect(worker.address()).open(region.key());
            return works(remote.longs(), 0, region) && works(remote.ints(), Long.BYTES, region);
        } catch (UcxException _) {
            return false; // The other way is always right.
        }
    }

    private static boolean works(RemoteAtomics atomics, long offset, MemoryRegion region) {
        atomics.fetchNatively(AtomicOp.OR, offset, 0b0111).await();
        atomics.fetchNatively(AtomicOp.XOR, offset, 0b1100).await();
        atomics.fetchNatively(AtomicOp.AND, offset, 0b1110).await();
        return region.segment().get(JAVA_LONG, offset) == 0b1010;
    }
}
