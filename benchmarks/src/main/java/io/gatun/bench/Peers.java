package io.gatun.bench;

import io.gatun.bench.harness.Contender;
import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Setup;
import io.gatun.bench.peer.Bindings;
import io.gatun.bench.peer.BindingsLoops;
import io.gatun.bench.peer.Jucx;
import io.gatun.bench.peer.MpiJar;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.ThreadLevel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The other Java bindings that the options ask for. One of them may have to start and finish MPI. */
final class Peers {

    private final BenchOptions options;
    private @Nullable Jucx jucx;
    private @Nullable Bindings mpiJar;

    Peers(BenchOptions options) {
        this.options = options;
    }

    static boolean anyIn(BenchOptions options) {
        return options.againstJucx || options.againstCompat || options.mpiJar != null;
    }

    static boolean hasJucx(Benchmark benchmark) {
        return benchmark == Benchmark.UCX_TAG_LATENCY || benchmark == Benchmark.UCX_AM_LATENCY;
    }

    Mpi startMpi(ThreadLevel level) {
        if (options.mpiJar == null) {
            return Mpi.init(level);
        }
        mpiJar = MpiJar.start(options.mpiJar, level == ThreadLevel.MULTIPLE);
        return Mpi.join();
    }

    /** Collective. */
    List<Contender> contenders(Benchmark benchmark, Setup setup) {
        List<Contender> contenders = new ArrayList<>();
        if (options.againstJucx && hasJucx(benchmark)) {
            if (jucx == null) {
                jucx = Jucx.open(setup.link());
            }
            contenders.add(of(Contender.JUCX, jucx.latency(setup.offHeap(), benchmark == Benchmark.UCX_AM_LATENCY)));
        }
        if (options.againstCompat && benchmark == Benchmark.LATENCY) {
            contenders.add(of(Contender.COMPAT, new BindingsLoops().latency(setup)));
        }
        if (mpiJar != null && benchmark == Benchmark.LATENCY) {
            contenders.add(of(Contender.MPI_JAR, mpiJar.latency(setup)));
        }
        return contenders;
    }

    private static Contender of(String name, Kernel kernel) {
        return new Contender(name, kernel, kernel.java());
    }

    /** Collective. */
    void finishMpi(Mpi mpi) throws Exception {
        if (jucx != null) {
            jucx.end();
        }
        mpi.finish();
        if (mpiJar != null) {
            mpiJar.finish();
        }
    }
}
