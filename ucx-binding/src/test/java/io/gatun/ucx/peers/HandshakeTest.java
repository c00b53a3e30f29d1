package io.gatun.ucx.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gatun.ucx.ConnectionRequest;
import io.gatun.ucx.Endpoint;
import io.gatun.ucx.Listener;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.UcxException;
import io.gatun.ucx.UcxException.Reason;
import io.gatun.ucx.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Connections that end in the middle of their handshake. */
class HandshakeTest extends OnEachLink {
    private static final int ROUNDS = 200;
    private static final int AT_ONCE = 4;

    @Test
    void aServerOutlivesRejectingClientsAndAbortingItsOwnConnects() throws Exception {
        assumeTrue(link.isSharedMemory(), "no data moves, so it is the same on " + link);
        pair.run(HandshakeTest::serve, HandshakeTest::knock);
    }

    @Test
    void aListenerClosesWhileAClientHasConnectedButNotYetAsked() throws Exception {
        pair.run(
                side -> {
                    Listener listener = side.worker.listen(side.anyPort(), ConnectionRequest::accept);
                    side.tell(listener.address());
                    side.hear(String.class);
                    listener.close();
                    side.tell("closed");
                },
                side -> {
                    side.mayLog = true;
                    Endpoint late = side.worker.connect(side.hear(InetSocketAddress.class));
                    Thread.sleep(100); // The server's UCX takes the socket. The request goes only with progress.
                    side.tell("connected");
                    side.hearIdly();
                    assertThatThrownBy(() -> late.tagRecv(UcxBuffer.EMPTY, 1, Worker.EXACT_TAG)
                                    .await())
                            .isInstanceOf(UcxException.class);
                });
    }

    private static void serve(Side side) throws IOException {
        side.mayLog = true;
        int[] rejected = {0};
        try (ServerSocket rude = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Thread.ofPlatform().daemon().start(() -> hangUpOnAll(rude));
            side.tell(side.worker
                    .listen(side.anyPort(), request -> {
                        request.reject();
                        rejected[0]++;
                    })
                    .address());
            while (rejected[0] < ROUNDS * AT_ONCE) {
                side.worker
                        .connect((InetSocketAddress) rude.getLocalSocketAddress())
                        .abort();
                side.worker.progress(Duration.ofMillis(1));
            }
        }
        assertThat(rejected[0]).isEqualTo(ROUNDS * AT_ONCE);
    }

    private static void knock(Side side) {
        side.mayLog = true;
        InetSocketAddress listener = side.hear(InetSocketAddress.class);
        for (int round = 0; round < ROUNDS; round++) {
            List<Endpoint> clients = Stream.generate(() -> side.worker.connect(listener))
                    .limit(AT_ONCE)
                    .toList();
            for (Endpoint client : clients) {
                assertFails(Reason.REJECTED, () -> client.flush().await());
                client.abort();
            }
        }
    }

    private static void hangUpOnAll(ServerSocket server) {
        try {
            while (true) {
                server.accept().close();
            }
        } catch (IOException _) {
            // The test has closed it.
        }
    }
}
