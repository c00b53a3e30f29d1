package io.gatun.bench.mpi;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Every rank gets a block from every rank: the same one (allgather), or one of its own (alltoall). */
public final class AllToAll extends Kernel {
    private final boolean personal;

    private AllToAll(Setup setup, long total, boolean personal) {
        super(setup, personal ? total : setup.size(), total, Datatype.BYTE);
        this.personal = personal;
    }

    public static Kernel gather(Setup setup) {
        return new AllToAll(setup, total(setup), false);
    }

    public static Kernel personal(Setup setup) {
        return new AllToAll(setup, total(setup), true);
    }

    private static long total(Setup setup) {
        return (long) setup.size() * setup.job().mpi().world().size();
    }

    @Override
    public Loop java() {
        Buf out = send.buf();
        Buf in = receive.buf();
        if (personal) {
            return iterations -> {
                for (int i = 0; i < iterations; i++) {
                    world.allToAll(out, in);
                }
            };
        }
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                world.allGather(out, in);
            }
        };
    }

    @Override
    public Loop c() {
        return mpiTwin(personal ? "alltoall" : "allgather");
    }

    /** Each block has a pattern of its own, so that checking one costs no more than the block. */
    @Override
    public void prepare(int round) {
        byte[] out = new byte[send.byteSize()];
        for (int target = 0; target < (personal ? world.size() : 1); target++) {
            System.arraycopy(block(round, rank, target), 0, out, target * size, size);
        }
        send.write(out);
        receive.write(new byte[receive.byteSize()]);
    }

    @Override
    public boolean verify(int round) {
        byte[] all = receive.read();
        return IntStream.range(0, world.size())
                .allMatch(source -> Arrays.equals(
                        all, source * size, (source + 1) * size, block(round, source, personal ? rank : 0), 0, size));
    }

    private byte[] block(int round, int source, int target) {
        return pattern(round * world.size() + target, source, size);
    }
}
