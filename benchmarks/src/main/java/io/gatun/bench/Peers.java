package io.gatun.bench;

import io.gatun.bench.harness.Contender;
import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Setup;
import io.gatun.bench.peer.Jucx;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The other Java bindings that the options ask for. */
final class Peers {
    private final BenchOptions options;
    private @Nullable Jucx jucx;

    Peers(BenchOptions options) {
        this.options = options;
    }

    static boolean anyIn(BenchOptions options) {
        return options.againstJucx || options.againstCompat || options.mpiJar != null;
    }

    static boolean hasJucx(Benchmark benchmark) {
        return benchmark == Benchmark.UCX_TAG_LATENCY || benchmark == Benchmark.UCX_AM_LATENCY;
    }

    /** Collective. */
    List<Contender> contenders(Benchmark benchmark, Setup setup) {
        List<Contender> contenders = new ArrayList<>();
        if (options.againstJucx && hasJucx(benchmark)) {
            if (jucx == null) {
                jucx = Jucx.open(setup.job());
            }
            Kernel kernel = jucx.latency(setup.offHeap(), benchmark == Benchmark.UCX_AM_LATENCY);
            contenders.add(new Contender("JUCX", kernel, kernel.java()));
        }
        return contenders;
    }

    /** Collective. */
    void end() {
        if (jucx != null) {
            jucx.end();
        }
    }
}
