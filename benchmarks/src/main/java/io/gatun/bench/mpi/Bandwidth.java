package io.gatun.bench.mpi;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Request;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/** The lower half of the ranks each send a window of nonblocking messages to the upper half, and wait for a reply. */
public final class Bandwidth extends Kernel {
    private static final int DATA = 2;
    private static final int REPLY = 3;

    private final boolean sender = rank < peer;

    public Bandwidth(Setup setup) {
        super(setup);
    }

    @Override
    public int operations() {
        return window * (world.size() / 2);
    }

    @Override
    public Loop java() {
        Request[] requests = new Request[window];
        Buf reply = Buf.of(setup.arena().allocate(1), Datatype.BYTE);
        Supplier<Buf> data = data();
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                if (sender) {
                    for (int k = 0; k < requests.length; k++) {
                        requests[k] = world.iSend(data.get(), peer, DATA);
                    }
                    Request.awaitAll(requests);
                    world.recvNoStatus(reply, peer, REPLY);
                } else {
                    for (int k = 0; k < requests.length; k++) {
                        requests[k] = world.iRecv(data.get(), peer, DATA);
                    }
                    Request.awaitAll(requests);
                    world.send(reply, peer, REPLY);
                }
            }
        };
    }

    private Supplier<Buf> data() {
        var block = sender ? send : receive;
        return switch (setup.api()) {
            case ARRAYS_INLINE -> {
                byte[] array = block.bytes();
                yield () -> Buf.of(array);
            }
            case BUFFER_INLINE -> {
                MemorySegment segment = block.segment();
                yield () -> Buf.of(segment, Datatype.BYTE);
            }
            default -> {
                Buf buf = block.buf();
                yield () -> buf;
            }
        };
    }

    @Override
    public Loop c() {
        return mpiTwin("bw");
    }

    @Override
    public boolean verify(int round) {
        return sender || super.verify(round);
    }
}
