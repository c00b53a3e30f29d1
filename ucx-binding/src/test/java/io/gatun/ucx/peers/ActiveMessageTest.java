package io.gatun.ucx.peers;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.ucx.ActiveMessage;
import io.gatun.ucx.AmType;
import io.gatun.ucx.AmType.Protocol;
import io.gatun.ucx.Endpoint;
import io.gatun.ucx.Operation;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.Worker;
import io.gatun.ucx.WorkerAddress;
import io.gatun.ucx.peers.Payload.Kind;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ActiveMessageTest extends OnEachLink {
    private static final AmType TYPE = AmType.of(AmType.MAX_ID);

    @Test
    void everySizeAndKindOfBufferArrivesIntactByEachProtocol() throws Exception {
        pair.run(side -> {
            List<ActiveMessage> arrived = new ArrayList<>();
            side.worker.onMessage(TYPE, message -> arrived.add(message.retain()));
            Endpoint peer = side.connect();
            List<Payload> out = Payload.assortment(side);
            for (Protocol protocol : Protocol.values()) {
                List<Payload> in = Payload.assortment(side);
                for (int i = 0; i < out.size(); i++) {
                    UcxBuffer header = new Payload(side, i % 2 == 0 ? Kind.ARRAY : Kind.LIST, i).filled(7);
                    Operation sending =
                            peer.amSend(TYPE.with(protocol), header, out.get(i).filled(i + side.index));
                    side.until(() -> !arrived.isEmpty());
                    try (ActiveMessage message = arrived.removeFirst()) {
                        assertThat(message.header())
                                .isEqualTo(Payload.bytes(7, i).toArray(JAVA_BYTE));
                        if (protocol != Protocol.AUTO && message.length() > 0) {
                            assertThat(message.isRendezvous()).isEqualTo(protocol == Protocol.RENDEZVOUS);
                        }
                        assertThat(message.receive(in.get(i).buffer).await().length())
                                .isEqualTo(in.get(i).buffer.byteSize());
                    }
                    sending.await();
                    in.get(i).check(i + 1 - side.index);
                }
            }
        });
    }

    @Test
    void aHandlerCanWaitAndReplyWhileMoreMessagesArrive() throws Exception {
        int count = 600;
        pair.run(
                side -> {
                    int[] handled = {0};
                    side.worker.onMessage(TYPE, message -> {
                        int index = handled[0];
                        if (index == 0) { // Ends only when the peer has sent them all.
                            message.sender()
                                    .tagRecv(UcxBuffer.EMPTY, 9, Worker.EXACT_TAG)
                                    .await();
                        }
                        Payload in = new Payload(side, Kind.ARRAY, index);
                        message.receive(in.buffer).await();
                        in.check(index);
                        assertThat(handled[0]++).as("handlers never nest").isEqualTo(index);
                        if (handled[0] == count) {
                            message.sender().tagSend(in.buffer, 1).await();
                        }
                    });
                    side.connectBySocket();
                    side.until(() -> handled[0] == count);
                },
                side -> {
                    Endpoint peer = side.connectBySocket();
                    for (int i = 0; i < count; i++) {
                        peer.amSend(TYPE.withSender().with(Protocol.EAGER), UcxBuffer.of(Payload.bytes(i, i)));
                    }
                    peer.tagSend(UcxBuffer.EMPTY, 9);
                    Payload reply = new Payload(side, Kind.ARENA, count - 1);
                    peer.tagRecv(reply.buffer, 1, Worker.EXACT_TAG).await();
                    reply.check(count - 1);
                });
    }

    @Test
    void theLongestHeaderArrivesAndALongerOneIsRefused() throws Exception {
        pair.run(side -> {
            int longest = (int) side.worker.maxAmHeaderBytes();
            MemorySegment header = side.arena.allocate(longest);
            List<ActiveMessage> handled = new ArrayList<>();
            side.worker.onMessage(TYPE, message -> {
                message.copyHeaderTo(header);
                handled.add(message);
            });
            Endpoint peer = side.connect();
            assertThatThrownBy(() -> peer.amSend(TYPE, UcxBuffer.of(Payload.bytes(0, longest + 1)), UcxBuffer.EMPTY))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("at most " + longest + " bytes");
            // The handler takes none of the data, and the send still ends.
            peer.amSend(TYPE, UcxBuffer.of(Payload.bytes(4, longest)), UcxBuffer.of(Payload.bytes(0, 500_000)))
                    .await();
            side.until(() -> !handled.isEmpty());
            Payload.check("the header", header, Payload.bytes(4, longest));
            assertThatThrownBy(() -> handled.getFirst().receive(UcxBuffer.of(new byte[500_000])))
                    .hasMessageContaining("retain()");
        });
    }

    @Test
    void aMessageWithNoHandlerOrNoKnownSenderIsAnExceptionAndNoCrash() throws Exception {
        pair.run(
                side -> {
                    side.tell(side.worker.address().toBytes());
                    assertThatThrownBy(() -> side.until(() -> false)).hasMessageContaining("id 77 was dropped");
                    side.worker.onMessage(TYPE, ActiveMessage::sender);
                    side.tell("next");
                    assertThatThrownBy(() -> side.until(() -> false)).hasMessageContaining("no open endpoint");
                    side.tell("seen");
                },
                side -> {
                    Endpoint oneWay = side.worker.connect(WorkerAddress.fromBytes(side.hear(byte[].class)));
                    oneWay.amSend(AmType.of(77), UcxBuffer.of(new byte[8]));
                    side.hear(String.class);
                    oneWay.amSend(TYPE.withSender(), UcxBuffer.EMPTY);
                    side.hear(String.class);
                    oneWay.close();
                });
    }
}
