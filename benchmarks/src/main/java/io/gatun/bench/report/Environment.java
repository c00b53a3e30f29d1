package io.gatun.bench.report;

import io.gatun.bench.harness.Ranks;
import io.gatun.mpi.Mpi;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where results were measured. All but the placement is rank 0's.
 *
 * @param library its name, version, thread level and file
 * @param placement each rank's host and CPUs
 * @param settings the variables that tune MPI and UCX
 */
public record Environment(String library, String placement, String jvm, String machine, String settings, String date) {
    /** Launchers set many variables of their own under the same prefixes, some of which hold a job's keys. */
    private static final Pattern TUNING = Pattern.compile(
            "UCX_.*|MPIR_CVAR_(?!CH3_INTERFACE).*|FI_PROVIDER"
                    + "|I_MPI_(FABRICS|SHM|OFI_PROVIDER|THREAD_YIELD|SPIN_COUNT)|OMPI_MCA_(pml|btl|mtl|osc|coll|io|smsc|mpi_yield|opal_cuda).*");

    /** Collective. */
    public static Environment of(Mpi mpi) {
        String own = mpi.world().rank() + " on " + mpi.processorName() + " cpus "
                + field("/proc/self/status", "Cpus_allowed_list");
        List<String> ranks = Ranks.allGather(mpi.world(), own);
        String collector = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .map(GarbageCollectorMXBean::getName)
                .map(name -> name.split(" ", -1)[0])
                .map(name -> name.equals("Copy") ? "Serial" : name.equals("PS") ? "Parallel" : name)
                .findFirst()
                .orElse("unknown");
        String options = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.startsWith("-X") || option.matches("-Dgatun\\.(?!mpi\\.library).*"))
                .collect(Collectors.joining(" "));
        return new Environment(
                mpi.library() + ", " + mpi.threadLevel() + ", " + mpi.library().path(),
                "rank " + String.join("; ", ranks),
                (System.getProperty("java.vendor") + " " + Runtime.version() + ", " + collector + " collector "
                                + (options.isEmpty() ? "" : "(" + options + ")"))
                        .strip(),
                field("/proc/cpuinfo", "model name") + ", " + System.getProperty("os.arch") + ", Linux "
                        + System.getProperty("os.version"),
                System.getenv().entrySet().stream()
                        .filter(variable -> TUNING.matcher(variable.getKey()).matches())
                        .map(variable -> variable.getKey() + "=" + variable.getValue())
                        .sorted()
                        .collect(Collectors.joining(" ")),
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    }

    private static String field(String file, String name) {
        try (Stream<String> lines = Files.lines(Path.of(file))) {
            return lines.filter(line -> line.startsWith(name))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst()
                    .orElse("unknown");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
