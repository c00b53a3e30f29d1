package io.gatun.bench.peer;

import io.gatun.bench.harness.BenchException;
import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Ranks;
import io.gatun.bench.harness.Setup;
import io.gatun.bench.harness.UcxLink;
import io.gatun.mpi.Comm;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.ucp.UcpConstants;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants;

/** A connection through JUCX, UCX's own JNI binding, on the UCX that Gatun has loaded. */
public final class Jucx {
    private static final int TAG = 1;

    private final Comm world;
    private final UcpContext context;
    private final UcpWorker worker;
    private final UcpEndpoint endpoint;

    private Jucx(Comm world, UcpContext context) {
        this.world = world;
        this.context = context;
        worker = context.newWorker(new UcpWorkerParams());
        ByteBuffer address = worker.getAddress();
        byte[] own = new byte[address.remaining()];
        address.get(own);
        byte[] other = Ranks.allGather(world, own).get(1 - world.rank());
        endpoint = worker.newEndpoint(new UcpEndpointParams()
                .setUcpAddress(
                        ByteBuffer.allocateDirect(other.length).put(other).flip()));
    }

    /** Collective. */
    public static Jucx open(UcxLink link) {
        return new Jucx(link.world(), Ranks.together(link.world(), () -> {
            try {
                return new UcpContext(new UcpParams().requestTagFeature().requestAmFeature());
            } catch (LinkageError e) {
                throw new BenchException("JUCX, whose jar is for x86-64, cannot be loaded with UCX "
                        + link.context().report().version() + ": " + e + ". Leave out --against-jucx.");
            }
        }));
    }

    /** Returns a ping-pong of tagged or of active messages. */
    public Kernel latency(Setup setup, boolean active) {
        return new PingPong(setup, active);
    }

    /** Collective. */
    public void end() {
        await(endpoint.closeNonBlockingFlush());
        UcxLink.barrier(world, this::progress);
        worker.close();
        context.close();
    }

    private void await(UcpRequest request) {
        while (!request.isCompleted()) {
            progress();
        }
    }

    private void progress() {
        try {
            worker.progress();
        } catch (Exception e) {
            throw new IllegalStateException("JUCX failed", e);
        }
    }

    private final class PingPong extends Kernel {
        private final boolean active;
        private final long out = send.segment().address();
        private final long in = receive.segment().address();
        private @Nullable UcpRequest arriving;
        private boolean arrived;

        PingPong(Setup setup, boolean active) {
            super(setup);
            this.active = active;
        }

        @Override
        public int operations() {
            return 2;
        }

        @Override
        @SuppressWarnings("restricted") // JUCX gives an eager message as an address and a length.
        public Loop java() {
            worker.setAmRecvHandler(
                    TAG,
                    (_, _, data, _) -> {
                        arrived = true;
                        if (data.isDataValid()) {
                            receive.segment()
                                    .copyFrom(MemorySegment.ofAddress(data.getDataAddress())
                                            .reinterpret(size));
                            arriving = null;
                            return UcsConstants.STATUS.UCS_OK;
                        }
                        arriving = data.receive(in, null);
                        return UcsConstants.STATUS.UCS_INPROGRESS;
                    },
                    UcpConstants.UCP_AM_FLAG_WHOLE_MSG);
            return iterations -> {
                for (int i = 0; i < iterations; i++) {
                    if (rank == 0) {
                        sendOne();
                        receiveOne();
                    } else {
                        receiveOne();
                        sendOne();
                    }
                }
            };
        }

        private void sendOne() {
            await(
                    active
                            ? endpoint.sendAmNonBlocking(TAG, 0, 0, out, size, 0, null)
                            : endpoint.sendTaggedNonBlocking(out, size, TAG, null));
        }

        private void receiveOne() {
            if (!active) {
                await(worker.recvTaggedNonBlocking(in, size, TAG, -1, null));
                return;
            }
            while (!arrived) {
                progress();
            }
            arrived = false;
            if (arriving != null) {
                await(arriving);
            }
        }

        @Override
        public void sync() {
            UcxLink.barrier(world, Jucx.this::progress);
        }
    }
}
