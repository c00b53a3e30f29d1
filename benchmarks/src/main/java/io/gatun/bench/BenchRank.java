package io.gatun.bench;

import io.gatun.bench.harness.BenchException;
import io.gatun.bench.harness.Cuda;
import io.gatun.bench.harness.Job;
import io.gatun.bench.harness.Ranks;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.ThreadLevel;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** What each rank of {@code gatun bench} runs. Any launcher can start it, with the same arguments. */
public final class BenchRank {
    private static final int WRONG_DATA = 1;
    private static final int REFUSED = 2;

    private BenchRank() {}

    public static void main(String[] args) {
        Plan plan;
        try {
            BenchOptions options = new BenchOptions();
            new CommandLine(options).setExpandAtFiles(false).parseArgs(args);
            plan = new Plan(options);
        } catch (BenchException | CommandLine.ParameterException e) {
            System.err.println("gatun: " + e.getMessage());
            System.exit(REFUSED);
            return;
        }
        int status = run(plan);
        if (status != 0) {
            System.exit(status);
        }
    }

    private static int run(Plan plan) {
        // Some libraries look for the GPU's context when they start. A failure waits until the ranks can share it.
        Cuda cuda = null;
        BenchException noCuda = null;
        try {
            cuda = plan.devices.contains(true) ? Cuda.open() : null;
        } catch (BenchException e) {
            noCuda = e;
        }
        Peers peers = new Peers(plan.options);
        Mpi mpi = Mpi.init(plan.needsThreads() ? ThreadLevel.MULTIPLE : ThreadLevel.FUNNELED);
        int rank = mpi.world().rank();
        boolean onDevice = rank < 2 && plan.devices.get(rank);
        Job job = new Job(mpi, plan.shape, onDevice ? cuda : null);
        int status;
        try {
            failTogether(mpi, onDevice ? noCuda : null);
            status = new Suite(plan, job, peers).run() ? 0 : WRONG_DATA;
            if (status != 0 && rank == 0) {
                System.err.println("gatun: validation failed: some data did not arrive as it was sent.");
            }
        } catch (BenchException e) {
            if (rank == 0) {
                System.err.println("gatun: " + e.getMessage());
            }
            status = REFUSED;
        }
        peers.end();
        job.end();
        mpi.finish();
        return status;
    }

    private static void failTogether(Mpi mpi, @Nullable BenchException own) {
        var _ = Ranks.together(mpi.world(), () -> {
            if (own != null) {
                throw own;
            }
            return true;
        });
    }
}
