package io.gatun.bench;

import io.gatun.bench.harness.BenchException;
import io.gatun.bench.harness.Job;
import io.gatun.bench.harness.Ranks;
import io.gatun.bench.harness.UcxLink;
import io.gatun.loader.MemoryKind;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;

/** What carries a benchmark's messages. */
final class Transports {
    private final Job job;

    Transports(Job job) {
        this.job = job;
    }

    /** Fails on every rank, in the library's own words, if the GPU's memory is wanted and cannot be taken. */
    static void requireDevices(Job job, Benchmark benchmark, boolean wanted) {
        if (!wanted) {
            return;
        }
        UcxLink link = benchmark.isUcx() ? job.ucx() : null;
        var _ = Ranks.together(job.mpi().world(), () -> {
            if (link != null) {
                link.context().report().require(MemoryKind.CUDA);
            } else if (!job.mpi().supports(MemoryKind.CUDA)) {
                job.mpi().world().send(Buf.device(MemoryKind.CUDA, 0, Datatype.BYTE, 0), Mpi.PROC_NULL, 0);
                throw new BenchException(job.mpi().library() + " cannot take CUDA memory.");
            }
            return true;
        });
    }

    /** Collective. */
    String of(Benchmark benchmark) {
        if (benchmark.isUcx()) {
            UcxLink link = job.ucx();
            return "UCX " + link.context().report().version() + ", "
                    + link.endpoint().transports();
        }
        return "";
    }
}
