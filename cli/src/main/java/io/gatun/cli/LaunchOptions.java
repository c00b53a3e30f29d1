package io.gatun.cli;

import io.gatun.loader.internal.placement.Topology.Unit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every subcommand that starts a job. */
final class LaunchOptions {
    @Option(
            names = {"-n", "-np"},
            paramLabel = "N",
            description = "The number of ranks. In a Slurm allocation the default is the allocation's.")
    @Nullable
    Integer ranks;

    @Option(
            names = "--mpi",
            paramLabel = "PREFIX",
            description = "The MPI to use: its prefix, its library file, or `bundled`.")
    @Nullable
    String mpi;

    @Option(
            names = "--map-by",
            paramLabel = "UNIT",
            description = "Spreads each node's ranks over core, l3cache, numa or package. Verified after launch.")
    @Nullable
    Unit mapBy;

    @Option(
            names = "--cpus-per-rank",
            paramLabel = "N",
            description = "Binds each rank to N CPUs of its own. Verified after launch.")
    @Nullable
    Integer cpusPerRank;

    @Option(
            names = {"--host", "--hosts"},
            paramLabel = "HOST[:RANKS],...",
            description = "The hosts to run on.")
    @Nullable
    String hosts;

    @Option(names = "--hostfile", paramLabel = "FILE", description = "A list of hosts, in the launcher's format.")
    @Nullable
    Path hostFile;

    @Option(
            names = "-L",
            paramLabel = "'OPTIONS'",
            description = "Options for the launcher, such as -L '--mca pml ucx'.")
    List<String> launcherOptions = new ArrayList<>();

    @Option(names = "-J", paramLabel = "JVM_OPTION", description = "An option for each rank's JVM, such as -J-Xmx4g.")
    List<String> jvmOptions = new ArrayList<>();

    /** Tells whether any of these options needs a launcher. */
    boolean describeAJob() {
        return ranks != null
                || mapBy != null
                || cpusPerRank != null
                || hosts != null
                || hostFile != null
                || !launcherOptions.isEmpty();
    }
}
