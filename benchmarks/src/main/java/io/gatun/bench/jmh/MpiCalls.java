package io.gatun.bench.jmh;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.PersistentRequest;
import io.gatun.mpi.Request;
import io.gatun.mpi.ThreadLevel;
import java.lang.foreign.Arena;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Calls on one double, from a rank to itself, so that nothing waits. A blocking send or receive needs its other half
 * under way, which a persistent request supplies.
 */
@State(Scope.Thread)
public class MpiCalls {
    private final boolean startsMpi = !Mpi.isRunning();
    private final Mpi mpi = startsMpi ? Mpi.init(ThreadLevel.FUNNELED) : Mpi.current();
    private final Comm self = mpi.self();
    private final Arena arena = mpi.arena();
    private final Buf out = Buf.of(arena.allocateFrom(JAVA_DOUBLE, 1), Datatype.DOUBLE);
    private final Buf in = Buf.of(arena.allocate(JAVA_DOUBLE), Datatype.DOUBLE);
    private final double[] outArray = {1};
    private final double[] inArray = {0};
    private final Buf arrayOut = Buf.of(outArray);
    private final Buf arrayIn = Buf.of(inArray);
    private final PersistentRequest sending = self.sendInit(out, 0, 0);
    private final PersistentRequest receiving = self.recvInit(in, 0, 0);

    public MpiCalls() {}

    @TearDown
    public void end() {
        sending.close();
        receiving.close();
        arena.close();
        if (startsMpi) {
            mpi.finish();
        }
    }

    @Benchmark
    public void barrier() {
        self.barrier();
    }

    @Benchmark
    public void bcast() {
        self.bcast(out, 0);
    }

    @Benchmark
    public void allReduce() {
        self.allReduce(out, in, Op.SUM);
    }

    @Benchmark
    public void allReduceArrays() {
        self.allReduce(arrayOut, arrayIn, Op.SUM);
    }

    @Benchmark
    public void allReduceInline() {
        self.allReduce(Buf.of(outArray), Buf.of(inArray), Op.SUM);
    }

    @Benchmark
    public double allReduceScalar() {
        return self.allReduce(outArray[0], Op.SUM);
    }

    @Benchmark
    public void sendRecv() {
        self.sendRecvNoStatus(out, 0, 0, in, 0, 0);
    }

    @Benchmark
    public void sendRecvArrays() {
        self.sendRecvNoStatus(arrayOut, 0, 0, arrayIn, 0, 0);
    }

    @Benchmark
    public void send() {
        receiving.start();
        self.send(out, 0, 0);
        receiving.awaitNoStatus();
    }

    @Benchmark
    public void recv() {
        sending.start();
        self.recvNoStatus(in, 0, 0);
        sending.awaitNoStatus();
    }

    @Benchmark
    public void persistent() {
        receiving.start();
        sending.start();
        sending.awaitNoStatus();
        receiving.awaitNoStatus();
    }

    @Benchmark
    public void nonblocking() {
        Request receive = self.iRecv(in, 0, 0);
        self.iSend(out, 0, 0).awaitNoStatus();
        receive.awaitNoStatus();
    }

    @Benchmark
    public double wtime() {
        return Mpi.wtime();
    }
}
