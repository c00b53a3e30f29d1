package io.gatun.bench.table;

import io.gatun.bench.harness.BenchException;
import io.gatun.bench.harness.Contender;
import io.gatun.bench.report.Environment;
import io.gatun.bench.report.Report;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures Gatun against its targets, with a launch for each cell, and prints the table as Markdown. */
@Command(name = "scripts/performance", sortOptions = false, description = "Measures Gatun against its targets.")
public final class PerformanceTable implements Callable<Integer> {
    private static final String BEGIN = "<!-- scripts/performance --update writes from here -->\n";
    private static final String PICTURE = "\n![Latency as a ratio to C, from 8 bytes to 4 MiB](performance.svg)\n";
    private static final String END = "<!-- to here -->\n";

    @Parameters(paramLabel = "ROW", description = "Only these of: ${COMPLETION-CANDIDATES}.")
    private List<Target> chosen = new ArrayList<>();

    @Option(
            names = "--mpi",
            paramLabel = "PREFIX",
            required = true,
            description = "An MPI to make a column of. UCX is the first one's.")
    private List<String> libraries = new ArrayList<>();

    @Option(names = "--mpi-jar", paramLabel = "JAR", description = "Open MPI's Java bindings, to time as a peer.")
    private @Nullable Path mpiJar;

    @Option(names = "--mpi-jar-mpi", paramLabel = "PREFIX", description = "The Open MPI that they belong to.")
    private String mpiJarLibrary = "libmpi.so.40";

    @Option(
            names = "--launches",
            paramLabel = "N",
            description = "Launches each cell N times, and shows the median one.")
    private int repeats = 1;

    @Option(names = "--svg", paramLabel = "FILE", description = "Draws the chart too.")
    private @Nullable Path svg;

    @Option(names = "--resume", description = "Goes on from the last run, and launches only what that did not finish.")
    private boolean resume;

    @Option(names = "--update", description = "Puts the whole table and the chart into docs/performance.md.")
    private boolean update;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this.")
    boolean help;

    private final Path home;
    private final Path results;

    /** The name of each library, by the way it was given. */
    private final Map<String, String> names = new LinkedHashMap<>();

    private final List<String> notes = new ArrayList<>();

    private PerformanceTable(Path home) {
        this.home = home;
        results = home.resolve("benchmarks/target/performance");
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new PerformanceTable(Path.of(System.getProperty("gatun.home", ""))))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((e, command, _) -> {
                    command.getErr().println("gatun: " + (e instanceof BenchException ? e.getMessage() : e));
                    return CommandLine.ExitCode.USAGE;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (repeats < 1 || (update && (!chosen.isEmpty() || svg != null))) {
            throw new BenchException("--launches must be at least 1, and --update takes no rows and no --svg.");
        }
        if (!resume && Files.isDirectory(results)) {
            try (DirectoryStream<Path> old = Files.newDirectoryStream(results)) {
                for (Path file : old) {
                    Files.delete(file);
                }
            }
        }
        List<String> lines = new ArrayList<>();
        for (Target target : chosen.isEmpty() ? List.of(Target.values()) : chosen) {
            lines.add(line(target));
        }
        List<String> headings = new ArrayList<>(List.of("case", "target"));
        libraries.forEach(mpi -> headings.add(names.getOrDefault(mpi, "")));
        headings.add("peers, in the same job as C");
        lines.addAll(0, List.of(cells(headings), "|" + "---|".repeat(headings.size())));
        String table = String.join("\n", lines) + "\n\n"
                + String.join("\n", notes.stream().distinct().toList()) + "\n";
        System.out.print(table);

        Path page = home.resolve("docs/performance.md");
        if (update) {
            Files.writeString(page, replaceBlock(Files.readString(page), table + PICTURE));
        }
        Path chart = update ? page.resolveSibling("performance.svg") : svg;
        if (chart != null) {
            Files.writeString(chart, chart());
        }
        return 0;
    }

    static String replaceBlock(String page, String block) {
        int begin = page.indexOf(BEGIN);
        int end = page.indexOf(END, begin);
        if (begin < 0 || end < 0) {
            throw new BenchException("The page lacks the lines that mark the table:\n" + BEGIN + END);
        }
        return page.substring(0, begin) + BEGIN + "\n" + block + "\n" + page.substring(end);
    }

    private String line(Target target) {
        List<String> cells = new ArrayList<>(List.of(target.label(), target.goal()));
        if (target.isUcx()) {
            Report report = measure(target, libraries.getFirst(), List.of());
            cells.add(Launches.ucx(report) + ": " + target.cell(report));
            cells.addAll(Collections.nCopies(libraries.size() - 1, ""));
            cells.add("JUCX " + target.peerCell(report, Contender.JUCX) + "; plain C "
                    + target.peerCell(report, Contender.PLAIN_C));
            return cells(cells);
        }
        libraries.forEach(mpi -> cells.add(target.cell(measure(target, mpi, List.of()))));
        if (mpiJar == null || !target.hasBindings()) {
            cells.add("");
        } else {
            Report report = measure(target, mpiJarLibrary, List.of("--against-compat", "--against-mpi-jar=" + mpiJar));
            cells.add("`mpi.jar` " + target.peerCell(report, Contender.MPI_JAR) + "; compat "
                    + target.peerCell(report, Contender.COMPAT) + "; Gatun " + target.peerCell(report, Contender.JAVA));
            notes.add("The figures beside `mpi.jar` are on " + Launches.library(report) + ".");
        }
        return cells(cells);
    }

    private Report measure(Target target, String mpi, List<String> peers) {
        List<String> arguments =
                Stream.concat(target.arguments().stream(), peers.stream()).toList();
        Report median = IntStream.rangeClosed(1, repeats)
                .mapToObj(number -> launches().run(mpi, arguments, number))
                .sorted(Comparator.comparingDouble(target::badness))
                .toList()
                .get(repeats / 2);
        names.put(mpi, Launches.library(median));
        if (notes.isEmpty()) {
            Environment where = median.environment();
            notes.add("Measured on " + where.machine() + ", with "
                    + Runtime.getRuntime().availableProcessors() + " CPUs and "
                    + where.jvm().split(",", -1)[0] + "; "
                    + (repeats == 1 ? "one launch" : "the median of " + repeats + " launches") + " for each cell.");
        }
        return median;
    }

    private Launches launches() {
        return new Launches(home.resolve("bin/gatun"), results);
    }

    private String chart() {
        Sweeps sweeps = new Sweeps(launches());
        libraries.forEach(mpi -> sweeps.addMpi(mpi, List.of()));
        if (mpiJar != null) {
            sweeps.addMpi(mpiJarLibrary, List.of("--against-mpi-jar=" + mpiJar));
        }
        sweeps.addUcx(libraries.getFirst());
        return sweeps.svg();
    }

    private static String cells(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |";
    }
}
