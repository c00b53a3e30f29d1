package io.gatun.ucx.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.testsuite.transport.socket.AbstractSocketReuseFdTest;
import io.netty.testsuite.transport.socket.CompositeBufferGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketAddressesTest;
import io.netty.testsuite.transport.socket.SocketAutoReadTest;
import io.netty.testsuite.transport.socket.SocketBufReleaseTest;
import io.netty.testsuite.transport.socket.SocketCancelWriteTest;
import io.netty.testsuite.transport.socket.SocketChannelNotYetConnectedTest;
import io.netty.testsuite.transport.socket.SocketCloseForciblyTest;
import io.netty.testsuite.transport.socket.SocketConditionalWritabilityTest;
import io.netty.testsuite.transport.socket.SocketConnectTest;
import io.netty.testsuite.transport.socket.SocketConnectionAttemptTest;
import io.netty.testsuite.transport.socket.SocketDataReadInitialStateTest;
import io.netty.testsuite.transport.socket.SocketEchoTest;
import io.netty.testsuite.transport.socket.SocketExceptionHandlingTest;
import io.netty.testsuite.transport.socket.SocketFileRegionTest;
import io.netty.testsuite.transport.socket.SocketFixedLengthEchoTest;
import io.netty.testsuite.transport.socket.SocketGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketHalfClosedTest;
import io.netty.testsuite.transport.socket.SocketMultipleConnectTest;
import io.netty.testsuite.transport.socket.SocketObjectEchoTest;
import io.netty.testsuite.transport.socket.SocketReadPendingTest;
import io.netty.testsuite.transport.socket.SocketRstTest;
import io.netty.testsuite.transport.socket.SocketSpdyEchoTest;
import io.netty.testsuite.transport.socket.SocketSslClientRenegotiateTest;
import io.netty.testsuite.transport.socket.SocketSslEchoTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketSslSessionReuseTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import io.netty.testsuite.transport.socket.SocketStringEchoTest;
import io.netty.testsuite.transport.socket.SocketTestPermutation;
import io.netty.testsuite.transport.socket.TrafficShapingHandlerTest;
import io.netty.testsuite.transport.socket.WriteBeforeRegisteredTest;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.platform.commons.support.ReflectionSupport;

/** The socket tests of Netty's own suite. docs/internals.md lists those that cannot apply. */
@Tag("ucx")
@DisabledIfEnvironmentVariable(
        named = "GATUN_TEST_ROW",
        matches = "ucx",
        disabledReason = "it runs on the other UCX row")
class NettySuiteTest {
    @Retention(RetentionPolicy.RUNTIME)
    @EnabledIfSystemProperty(
            named = "gatun.test.slow",
            matches = "true",
            disabledReason = "slow; -Dgatun.test.slow=true runs it")
    @interface Slow {}

    private static EventLoopGroup group;

    /** Never accepts, and its queue is full, so a connect to it hangs. It stands for the suite's host on the internet. */
    private static ServerSocket silent;

    private static final List<Socket> QUEUED = new ArrayList<>();

    @BeforeAll
    static void start() throws Exception {
        silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        for (int i = 0; i < 2; i++) {
            QUEUED.add(new Socket(silent.getInetAddress(), silent.getLocalPort()));
        }
        System.setProperty("io.netty.testsuite.badHost", silent.getInetAddress().getHostAddress());
        System.setProperty("io.netty.testsuite.badPort", Integer.toString(silent.getLocalPort()));
        assertThat(ReflectionSupport.tryToReadFieldValue(SocketTestPermutation.class.getDeclaredField("BAD_PORT"), null)
                        .toOptional())
                .contains(silent.getLocalPort());
        group = new MultiThreadIoEventLoopGroup(3, UcxIoHandler.newFactory());
    }

    @AfterAll
    static void stop() throws IOException {
        group.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly();
        for (Socket socket : QUEUED) {
            socket.close();
        }
        silent.close();
    }

    private static Bootstrap client() {
        return new Bootstrap().group(group).channel(UcxSocketChannel.class);
    }

    private static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> bothEnds() {
        return List.of(new BootstrapComboFactory<>() {
            @Override
            public ServerBootstrap newServerInstance() {
                return new ServerBootstrap().group(group).channel(UcxServerSocketChannel.class);
            }

            @Override
            public Bootstrap newClientInstance() {
                return client();
            }
        });
    }

    @Nested
    class AutoRead extends SocketAutoReadTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class BufRelease extends SocketBufReleaseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class CancelWrite extends SocketCancelWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class CloseForcibly extends SocketCloseForciblyTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class ConditionalWritability extends SocketConditionalWritabilityTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class Connect extends SocketConnectTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class DataReadInitialState extends SocketDataReadInitialStateTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class Echo extends SocketEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class ExceptionHandling extends SocketExceptionHandlingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class FileRegion extends SocketFileRegionTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class FixedLengthEcho extends SocketFixedLengthEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    @Slow
    class GatheringWrite extends SocketGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class CompositeBufferGatheringWrite extends CompositeBufferGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class HalfClosed extends SocketHalfClosedTest {
        @Test
        @Override
        @Disabled("blocks its event loop until the peer has its bytes, and only that loop can finish the handshake")
        public void testAutoCloseFalseDoesShutdownOutput(TestInfo unused) {}

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class MultipleConnect extends SocketMultipleConnectTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class ObjectEcho extends SocketObjectEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class ReadPending extends SocketReadPendingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class Rst extends SocketRstTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class SpdyEcho extends SocketSpdyEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class SslClientRenegotiate extends SocketSslClientRenegotiateTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    @Slow
    class SslEcho extends SocketSslEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class SslGreeting extends SocketSslGreetingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class SslSessionReuse extends SocketSslSessionReuseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class StartTls extends SocketStartTlsTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class StringEcho extends SocketStringEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    @Slow
    class TrafficShaping extends TrafficShapingHandlerTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }
    }

    @Nested
    class Addresses extends SocketAddressesTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }

        @Override
        protected void assertAddress(SocketAddress address) {
            assertThat(address).isInstanceOf(InetSocketAddress.class);
        }
    }

    @Nested
    class ReuseFd extends AbstractSocketReuseFdTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return bothEnds();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        }
    }

    @Nested
    class ChannelNotYetConnected extends SocketChannelNotYetConnectedTest {
        @Test
        @Override
        @Disabled("its server is always NIO")
        public void readMustBePendingUntilChannelIsActive(TestInfo unused) {}

        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(NettySuiteTest::client);
        }
    }

    @Nested
    class ConnectionAttempt extends SocketConnectionAttemptTest {
        // The suite's own two dial a fixed port, which may be another program's.

        @Test
        @Override
        public void testConnectRefused(TestInfo unused) throws IOException {
            assertRefused(false);
        }

        @Test
        @Override
        public void testConnectRefusedHalfClosure(TestInfo unused) throws IOException {
            assertRefused(true);
        }

        private void assertRefused(boolean halfClosure) throws IOException {
            try (Socket notListening = new Socket()) {
                notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                ChannelFuture connecting = client().option(ChannelOption.ALLOW_HALF_CLOSURE, halfClosure)
                        .handler(new ChannelInboundHandlerAdapter())
                        .connect(notListening.getLocalSocketAddress());
                assertThat(connecting.awaitUninterruptibly().cause()).isInstanceOf(ConnectException.class);
            }
        }

        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(NettySuiteTest::client);
        }
    }

    @Nested
    class WriteBeforeRegistered extends WriteBeforeRegisteredTest {
        @Override
        protected SocketAddress newSocketAddress() {
            return silent.getLocalSocketAddress();
        }

        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(NettySuiteTest::client);
        }
    }
}
