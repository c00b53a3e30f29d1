package io.gatun.ucx.peers;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.sun.management.ThreadMXBean;
import io.gatun.ucx.Endpoint;
import io.gatun.ucx.MemoryRegion;
import io.gatun.ucx.Operation;
import io.gatun.ucx.RegionKey;
import io.gatun.ucx.RemoteMemory;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.UcxException.Reason;
import io.gatun.ucx.Worker;
import io.gatun.ucx.WorkerAddress;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Remote memory that neither a card nor a mapping reaches, so that its owner's worker serves each access. */
class ServedAccessTest extends OnEachLink {
    private static final int BYTES = 3_000_000;

    @BeforeEach
    void requireNoCard() {
        assumeFalse(link.isRdma(), "UCX itself serves remote memory over " + link);
    }

    private static MemoryRegion registered(Side side, int bytes) {
        return side.context.register(UcxBuffer.of(side.arena.allocate(bytes, 8)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2"})
    void fencedAccessesTakeEffectInTheOrderOfStarting(String eagerRails) throws Exception {
        pair.run(side -> {
            side.reopen(side.link.options().with("MAX_EAGER_RAILS", eagerRails));
            Endpoint peer = side.connect();
            side.share(registered(side, BYTES));
            RemoteMemory remote = side.openShared(peer);
            Random random = new Random(side.index);
            byte[] model = new byte[BYTES];
            List<Runnable> checks = new ArrayList<>();
            for (int i = 0; i < 400; i++) {
                byte[] data = new byte[Math.max(0, (1 << random.nextInt(21)) + random.nextInt(3) - 1)];
                int offset = random.nextInt(100_000);
                if (random.nextBoolean()) {
                    random.nextBytes(data);
                    System.arraycopy(data, 0, model, offset, data.length);
                    checks.add(remote.put(UcxBuffer.of(data), offset)::await);
                } else {
                    byte[] expected = Arrays.copyOfRange(model, offset, offset + data.length);
                    Operation get = remote.get(UcxBuffer.of(data), offset);
                    checks.add(() -> {
                        assertThat(get.await().length()).isEqualTo(data.length);
                        assertThat(Arrays.mismatch(data, expected)).isEqualTo(-1);
                    });
                }
                side.worker.fence();
            }
            checks.forEach(Runnable::run);
        });
    }

    @Test
    void aFenceHoldsBackAFlagInMemoryThatIsMapped() throws Exception {
        pair.run(
                side -> {
                    side.connect();
                    MemoryRegion data = registered(side, BYTES);
                    MemoryRegion flag = side.context.allocate(1);
                    side.share(data);
                    side.share(flag);
                    side.until(() -> flag.segment().get(JAVA_BYTE, 0) == 1);
                    Payload.check("the data", data.segment(), Payload.bytes(6, BYTES));
                },
                side -> {
                    Endpoint peer = side.connect();
                    RemoteMemory data = side.openShared(peer);
                    RemoteMemory flag = side.openShared(peer);
                    data.put(UcxBuffer.of(Payload.bytes(6, BYTES)), 0);
                    side.worker.fence();
                    flag.put(UcxBuffer.of(new byte[] {1}), 0);
                    peer.flush().await();
                });
    }

    @Test
    void anAccessToAClosedRegionFailsAndTouchesNothing() throws Exception {
        pair.run(side -> {
            Endpoint peer = side.connect();
            MemorySegment memory = side.arena.allocate(BYTES);
            MemoryRegion closing = side.context.register(UcxBuffer.of(memory));
            side.share(closing);
            side.share(registered(side, 8));
            RemoteMemory closed = side.openShared(peer);
            RemoteMemory open = side.openShared(peer);
            UcxBuffer data = UcxBuffer.of(Payload.bytes(1, BYTES));
            closed.get(UcxBuffer.of(new byte[8]), 0).await();
            side.barrier();
            closing.close();
            side.barrier();

            assertThat(assertFails(Reason.OTHER, () -> closed.get(data, 0).await()))
                    .hasMessageStartingWith("a get failed")
                    .hasMessageContaining("The peer has no such region open");
            for (Supplier<Operation> flush : List.<Supplier<Operation>>of(peer::flush, side.worker::flush)) {
                closed.put(data, 0).await();
                assertThat(assertFails(Reason.OTHER, () -> flush.get().await()))
                        .hasMessageStartingWith("a put or update before this flush failed");
                open.put(data.slice(0, 8), 0);
                flush.get().await();
            }
            side.barrier();
            Payload.check("the memory", memory, MemorySegment.ofArray(new byte[BYTES]));
        });
    }

    @Test
    void anAccessToFreedMemoryLeavesItsOwnerAlive() throws Exception {
        pair.run(side -> {
            Endpoint peer = side.connect();
            MemoryRegion region = side.context.allocate(BYTES);
            side.share(region);
            RemoteMemory remote = side.openShared(peer);
            side.barrier();
            region.close();
            side.barrier();
            remote.put(UcxBuffer.of(Payload.bytes(2, BYTES)), 0);
            if (side.link.isTcp()) {
                assertFails(Reason.OTHER, () -> peer.flush().await());
            } else {
                byte[] read = new byte[BYTES];
                remote.get(UcxBuffer.of(read), 0).await();
                Payload.check("its own mapping", MemorySegment.ofArray(read), Payload.bytes(2, BYTES));
            }
        });
    }

    @Test
    void anAbortEndsEveryAccessAndLateAnswersReachNoBuffer() throws Exception {
        pair.run(
                side -> {
                    side.mayLog = true;
                    MemoryRegion region = registered(side, BYTES);
                    region.segment().fill((byte) 7);
                    side.tell(side.worker.address().toBytes());
                    side.share(region);
                    side.barrier();
                    side.hearIdly();
                },
                side -> {
                    side.mayLog = true;
                    WorkerAddress owner = WorkerAddress.fromBytes(side.hear(byte[].class));
                    RegionKey key = RegionKey.fromBytes(side.hear(byte[].class));
                    Endpoint peer = side.worker.connect(owner);
                    RemoteMemory remote = peer.open(key);
                    byte[] read = new byte[8];
                    remote.get(UcxBuffer.of(read), 0).await();
                    side.barrier();

                    MemorySegment abandoned = side.arena.allocate(8);
                    UcxBuffer large = UcxBuffer.of(side.arena.allocate(BYTES));
                    List<Operation> cutOff = new ArrayList<>(List.of(remote.get(UcxBuffer.of(abandoned), 0)));
                    for (int i = 0; i < 20; i++) {
                        remote.put(large.slice(8, BYTES - 8), 8);
                    }
                    cutOff.addAll(List.of(remote.put(large, 0), remote.get(large, 0), peer.flush()));
                    peer.abort();
                    cutOff.forEach(operation -> assertFails(Reason.CANCELED, operation::await));
                    MemorySegment before = side.arena.allocate(8).copyFrom(abandoned);
                    side.tell("go on");

                    side.worker
                            .connect(owner)
                            .open(key)
                            .get(UcxBuffer.of(read), 0)
                            .await();
                    assertThat(read).containsOnly(7);
                    assertThat(abandoned.mismatch(before)).isEqualTo(-1);
                });
    }

    @Test
    void aCloseDeliversThePutsToAnOwnerThatWaitsInsideACallback() throws Exception {
        pair.run(
                side -> {
                    side.connect();
                    MemoryRegion region = registered(side, BYTES);
                    side.share(region);
                    side.join(side.worker
                            .tagRecv(UcxBuffer.EMPTY, 1, Worker.EXACT_TAG)
                            .future()
                            .thenRun(() -> side.hear(String.class)));
                    Payload.check("the region", region.segment(), Payload.bytes(4, BYTES));
                },
                side -> {
                    try (Endpoint peer = side.connect()) {
                        RemoteMemory remote = side.openShared(peer);
                        peer.tagSendSync(UcxBuffer.EMPTY, 1).await();
                        remote.put(UcxBuffer.of(Payload.bytes(4, BYTES)), 0);
                    }
                    side.tell("closed");
                });
    }

    @Test
    void reusedOperationsAllocateNothing() throws Exception {
        pair.run(side -> {
            Endpoint peer = side.connect();
            side.share(registered(side, 8));
            RemoteMemory remote = side.openShared(peer);
            UcxBuffer buffer = UcxBuffer.of(side.arena.allocate(8));
            Operation reused = side.worker.newOperation();
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long least = Long.MAX_VALUE;
            for (int batch = 0; batch < 20; batch++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 50; i++) {
                    remote.put(buffer, 0, reused).await();
                    peer.flush(reused).await();
                    remote.get(buffer, 0, reused).await();
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least).isZero();
        });
    }
}
