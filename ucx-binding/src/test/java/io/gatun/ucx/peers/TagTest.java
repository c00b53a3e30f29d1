package io.gatun.ucx.peers;

import static io.gatun.ucx.Worker.ANY_TAG;
import static io.gatun.ucx.Worker.EXACT_TAG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.ucx.Endpoint;
import io.gatun.ucx.Operation;
import io.gatun.ucx.TagMessage;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.UcxException.Reason;
import io.gatun.ucx.peers.Payload.Kind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TagTest extends OnEachLink {
    @Test
    void everySizeAndKindOfBufferArrivesIntactInBothDirections() throws Exception {
        pair.run(side -> {
            Endpoint peer = side.connect();
            List<Payload> out = Payload.assortment(side);
            List<Payload> in = Payload.assortment(side);
            Operation receiving = side.worker.newOperation();
            for (int i = 0; i < out.size(); i++) {
                Operation sending = peer.tagSend(out.get(i).filled(i + side.index), i);
                side.worker.tagRecv(in.get(i).buffer, i, EXACT_TAG, receiving).await();
                sending.await();
                assertThat(receiving.tag()).isEqualTo(i);
                assertThat(receiving.length()).isEqualTo(in.get(i).buffer.byteSize());
                in.get(i).check(i + 1 - side.index);
            }
        });
    }

    @Test
    void aMaskSelectsAmongMessagesThatHaveAlreadyArrived() throws Exception {
        pair.run(
                side -> {
                    Endpoint peer = side.connect();
                    for (long tag : new long[] {0x0A01, 0x0B02, Long.MIN_VALUE | 0x0A03}) {
                        peer.tagSend(UcxBuffer.of(Payload.bytes(0, tag & 0xFF)), tag)
                                .await();
                    }
                },
                side -> {
                    side.connect();
                    side.until(() -> side.worker.tagProbe(3, 0xFF).isPresent());
                    for (long[] wanted : new long[][] {
                        {0x0B00, 0xFF00, 0x0B02}, {0x0A00, 0xFF00, 0x0A01}, {7, ANY_TAG, Long.MIN_VALUE | 0x0A03}
                    }) {
                        Payload roomy = new Payload(side, Kind.ARRAY, 64);
                        Operation got = side.worker
                                .tagRecv(roomy.buffer, wanted[0], wanted[1])
                                .await();
                        assertThat(got.tag()).isEqualTo(wanted[2]);
                        assertThat(got.length()).isEqualTo(wanted[2] & 0xFF);
                        roomy.check(0, got.length());
                    }
                });
    }

    @Test
    void aClaimedMessageIsOutOfReachOfOtherReceivesAndSurvivesAShortBuffer() throws Exception {
        pair.run(
                side -> {
                    Endpoint peer = side.connect();
                    for (int bytes : Payload.SIZES) {
                        peer.tagSend(UcxBuffer.of(Payload.bytes(5, bytes + 1)), bytes)
                                .await();
                    }
                },
                side -> {
                    side.connect();
                    for (int bytes : Payload.SIZES) {
                        side.until(() -> side.worker.tagProbe(bytes, EXACT_TAG).isPresent());
                        TagMessage seen = side.worker.tagProbe(bytes, EXACT_TAG).orElseThrow();
                        assertThat(seen.length()).isEqualTo(bytes + 1);
                        assertThatThrownBy(() -> seen.receive(UcxBuffer.EMPTY)).hasMessageContaining("tagClaim");

                        TagMessage claimed =
                                side.worker.tagClaim(bytes, EXACT_TAG).orElseThrow();
                        assertThat(side.worker.tagProbe(bytes, EXACT_TAG)).isEmpty();
                        assertThatThrownBy(() -> claimed.receive(UcxBuffer.EMPTY))
                                .hasMessage("the message has %d bytes, but the buffer holds 0", bytes + 1);
                        Payload in = new Payload(side, Kind.ARRAY, bytes + 9);
                        assertThat(claimed.receive(in.buffer).await().length()).isEqualTo(bytes + 1);
                        in.check(5, bytes + 1);
                        assertThatThrownBy(() -> claimed.receive(in.buffer)).hasMessageContaining("only once");
                    }
                });
    }

    @Test
    void aSynchronousSendEndsOnlyOnceItIsMatched() throws Exception {
        pair.run(
                side -> {
                    Operation sending = side.connect().tagSendSync(UcxBuffer.of(Payload.bytes(1, 8)), 1);
                    side.hear(String.class);
                    assertThat(sending.await(Duration.ofMillis(30))).isFalse();
                    side.tell("match it");
                    assertThat(sending.await().length()).isEqualTo(8);
                },
                side -> {
                    side.connect();
                    side.until(() -> side.worker.tagProbe(1, EXACT_TAG).isPresent());
                    side.barrier();
                    Payload in = new Payload(side, Kind.ARENA, 8);
                    side.worker.tagRecv(in.buffer, 1, EXACT_TAG).await();
                    in.check(1);
                });
    }

    @Test
    void aCanceledReceiveLeavesItsBufferAndTheMessageAlone() throws Exception {
        pair.run(side -> {
            Endpoint peer = side.connect();
            Payload untouched = new Payload(side, Kind.ARRAY, 8);
            Operation canceled = peer.tagRecv(untouched.buffer, 1, EXACT_TAG);
            canceled.cancel();
            canceled.cancel();
            assertFails(Reason.CANCELED, canceled::await);
            side.barrier();

            peer.tagSend(UcxBuffer.of(Payload.bytes(2, 8)), 1).await();
            Payload in = new Payload(side, Kind.ARRAY, 8);
            peer.tagRecv(in.buffer, 1, EXACT_TAG, canceled).await().cancel();
            in.check(2);
            untouched.check(0, 0);
        });
    }

    @Test
    void aMessageThatIsTooLongFailsItsReceiveAndWritesNothingPastTheBuffer() throws Exception {
        pair.run(side -> {
            Endpoint peer = side.connect();
            for (int bytes : List.of(9, 20_000, 600_000)) {
                Payload in = new Payload(side, Kind.ARENA, 8);
                in.filled(3);
                Operation receiving = peer.tagRecv(in.buffer, 1, EXACT_TAG, side.worker.newOperation());
                Operation sending = peer.tagSend(UcxBuffer.of(Payload.bytes(3, bytes)), 1);
                assertThat(assertFails(Reason.TRUNCATED, receiving::await)).hasMessageContaining("buffer's 8 bytes");
                side.until(sending::isDone);
                in.check(3);
            }
        });
    }

    /** More than the engine polls, so that both ways of finding an operation's end are in use. */
    @Test
    void callbacksOfManyOperationsRunOnceEachAndInOrder() throws Exception {
        int count = 1000;
        pair.run(side -> {
            Endpoint peer = side.connect();
            MemorySegment in = side.arena.allocate(ValueLayout.JAVA_INT, count);
            List<Operation> receives = new ArrayList<>();
            List<Integer> order = new ArrayList<>();
            int[] sent = {0};
            for (int i = 0; i < count; i++) {
                if (i == count / 2) { // The later ones are posted after their messages have come.
                    side.until(() -> side.worker.tagProbe(1, EXACT_TAG).isPresent() || order.size() == count / 2);
                }
                int index = i;
                receives.add(side.worker.tagRecv(UcxBuffer.of(in.asSlice(4L * i, 4)), 1, EXACT_TAG));
                receives.getLast().whenDone(_ -> order.add(index));
                peer.tagSend(UcxBuffer.of(MemorySegment.ofArray(new int[] {i})), 1)
                        .whenDone(_ -> sent[0]++);
            }
            side.until(() -> order.size() >= count && sent[0] >= count);
            side.barrier();
            assertThat(sent[0]).isEqualTo(count);
            assertThat(order).isEqualTo(IntStream.range(0, count).boxed().toList());
            assertThat(in.toArray(ValueLayout.JAVA_INT))
                    .isEqualTo(IntStream.range(0, count).toArray());
        });
    }

    @Test
    void memoryOutlivesItsArenaAndTheCollectorWhileItIsInFlight() throws Exception {
        int bytes = 2 << 20;
        pair.run(
                side -> {
                    Endpoint peer = side.connect();
                    MemorySegment gone;
                    try (Arena arena = side.context.arena()) {
                        gone = arena.allocate(bytes).copyFrom(Payload.bytes(1, bytes));
                        peer.tagSend(UcxBuffer.of(gone), 1);
                    }
                    assertThat(gone.scope().isAlive()).isFalse();
                    peer.tagSend(
                            UcxBuffer.of(MemorySegment.ofBuffer(ByteBuffer.allocateDirect(bytes))
                                    .copyFrom(Payload.bytes(2, bytes))),
                            2);
                    System.gc();
                    ByteBuffer.allocateDirect(bytes);
                    side.barrier();
                },
                side -> {
                    side.connect();
                    side.barrier();
                    for (int tag = 1; tag <= 2; tag++) {
                        Payload in = new Payload(side, Kind.ARENA, bytes);
                        side.worker.tagRecv(in.buffer, tag, EXACT_TAG).await();
                        in.check(tag);
                    }
                });
    }
}
