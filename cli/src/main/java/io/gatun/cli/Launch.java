package io.gatun.cli;

import io.gatun.loader.MpiLauncher;
import io.gatun.loader.MpiLauncher.Application;
import io.gatun.loader.internal.library.MpiSearch;
import io.gatun.loader.internal.library.Search;
import io.gatun.loader.internal.placement.Placement;
import io.gatun.loader.internal.placement.Topology.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a subcommand's options into the command that starts its job. */
final class Launch {
    /** Options that an archive made with the defaults may not suit. Heaps of gigabytes in two digits are among them. */
    private static final Pattern CLASS_DATA = Pattern.compile(
            "[sS]hare|AOT|Archive|MaxRAM|MaxHeapSize|-Xmx(\\d{2,}[gG]|\\d{5,}|\\d+[tT])|Compressed|Compact|Alignment|UseZGC|module|--add-|--enable-");

    private static final Pattern PAGES = Pattern.compile("-XX:[+-]Use(Large|TransparentHuge)Pages");
    /** Two collectors on one command line are an error, not a choice of the later. */
    private static final Pattern COLLECTOR = Pattern.compile("-XX:[+-]Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC");

    private final LaunchOptions options;
    private final Path library;
    private final @Nullable Slurm slurm;
    private final int ranks;
    private final List<Application> others;
    private final @Nullable Placement placement;

    /** Finds the library. {@code defaultRanks} counts when neither {@code -n} nor a Slurm allocation says how many. */
    Launch(LaunchOptions options, int defaultRanks) throws IOException {
        this(options, defaultRanks, List.of());
    }

    /** As the other, with programs in other languages after the Java ranks. */
    Launch(LaunchOptions options, int defaultRanks, List<Application> others) throws IOException {
        requirePositive("-n", options.ranks);
        requirePositive("--cpus-per-rank", options.cpusPerRank);
        if (options.hostFile != null) {
            options.hostFile = HostFile.plain(options.hostFile);
        }
        this.options = options;
        this.others = others;
        library = options.mpi == null ? MpiLauncher.findLibrary() : MpiLauncher.findLibrary(options.mpi);
        slurm = Slurm.allocation(System.getenv());
        int otherRanks = ranksOf(others);
        ranks = Objects.requireNonNullElse(options.ranks, slurm == null ? defaultRanks : slurm.tasks() - otherRanks);
        if (ranks < 1) {
            throw new UsageException("--with takes " + otherRanks + " ranks, which leaves none of the allocation's "
                    + (ranks + otherRanks) + " tasks for Java. Ask for more tasks, or give -n.");
        }
        int cpus = Objects.requireNonNullElse(options.cpusPerRank, slurm == null ? 1 : slurm.cpusPerTask());
        if (options.mapBy != null) {
            placement = new Placement(options.mapBy, cpus);
        } else if (options.cpusPerRank != null) {
            placement = new Placement(Unit.CORE, cpus, slurm != null && slurm.lacksCores(ranks + otherRanks, cpus));
        } else {
            placement = null;
        }
    }

    static int ranksOf(List<Application> applications) {
        return applications.stream().mapToInt(Application::ranks).sum();
    }

    static void requirePositive(String option, @Nullable Integer value) {
        if (value != null && value < 1) {
            throw new UsageException(option + " must be at least 1, but is " + value + ".");
        }
    }

    Path library() {
        return library;
    }

    int ranks() {
        return ranks;
    }

    /** Returns the whole command: the launcher, and what each rank runs. */
    List<String> command(Program program, List<String> arguments) throws IOException {
        return launch(rankCommand(program, arguments));
    }

    /** Returns the command that starts any program on the job's ranks, placed as asked. */
    List<String> launch(List<String> rankCommand) throws IOException {
        List<String> passed = options.launcherOptions.stream()
                .flatMap(text -> Commands.split(text).stream())
                .toList();
        List<Application> job = new ArrayList<>(List.of(new Application(ranks, rankCommand)));
        job.addAll(others);
        List<String> own = slurm == null ? null : slurm.srun(library, options, job, placement, passed);
        if (own != null) {
            return own;
        }
        // Where Slurm cannot start this library, the library's launcher still keeps to the allocation.
        Placement wanted = placement == null && slurm != null && slurm.cpusPerTask() > 1
                ? new Placement(Unit.CORE, slurm.cpusPerTask())
                : placement;
        MpiLauncher launcher = MpiLauncher.of(library);
        List<String> all = new ArrayList<>(Mpiexec.options(launcher, options, ranksOf(job), wanted));
        all.addAll(passed);
        if (launcher.kind() == MpiLauncher.Kind.HYDRA || launcher.kind() == MpiLauncher.Kind.INTEL_HYDRA) {
            // gatun-rank does the same for the first.
            String guard = script("gatun-guard");
            job.subList(1, job.size())
                    .replaceAll(other -> new Application(
                            other.ranks(),
                            Stream.concat(Stream.of(guard), other.command().stream())
                                    .toList()));
        }
        return launcher.command(all, job);
    }

    private static String script(String name) {
        String home = System.getProperty("gatun.home");
        if (home == null) {
            throw new UsageException("Start this command with bin/gatun.");
        }
        return Path.of(home, "bin", name).toString();
    }

    /** Returns what each rank runs. By itself it is a job of one rank. */
    List<String> rankCommand(Program program, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(script("gatun-rank"));
        command.add(java());
        command.add("--enable-native-access=ALL-UNNAMED");
        if (!userSets(COLLECTOR)) {
            // A JVM that is bound to one core would pick the serial collector.
            command.add("-XX:+UseG1GC");
        }
        if (!userSets(PAGES)) {
            // The kernel copies between ranks faster from huge pages. A node that has none would warn among the output.
            command.addAll(List.of("-XX:+UseTransparentHugePages", "-Xlog:pagesize=off"));
        }
        List<String> classPath = program.classPath();
        if (!userSets(CLASS_DATA)) {
            // An archive serves only the jars that come first, which must not hide the program's own copy of them.
            List<String> startUp = ClassPath.startUp();
            List<String> rest =
                    classPath.stream().filter(entry -> !startUp.contains(entry)).toList();
            boolean hides = ClassPath.holdsGatun(rest);
            ClassArchive.of(hides ? List.of() : startUp)
                    .ifPresent(archive -> command.addAll(ClassArchive.options(archive)));
            classPath = hides
                    ? classPath
                    : Stream.concat(startUp.stream(), rest.stream()).toList();
        }
        command.add("-D" + MpiSearch.PROPERTY + "=" + library);
        if (!others.isEmpty()) {
            command.add("-Dgatun.mpi.mixed=true");
        } else if (placement != null) {
            // The ranks verify it together, which those in another language would not.
            command.add(placement.jvmOption());
        }
        command.addAll(program.jvmOptions());
        command.addAll(options.jvmOptions);
        command.addAll(List.of("-cp", ClassPath.join(classPath), program.mainClass()));
        arguments.forEach(argument -> command.add(shielded(argument)));
        return command;
    }

    static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    private boolean userSets(Pattern option) {
        return Stream.concat(
                        Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                                .flatMap(name -> Commands.split(System.getenv().getOrDefault(name, "")).stream()),
                        options.jvmOptions.stream())
                .map(word -> word.startsWith("@") ? Search.read(Path.of(word.substring(1))) : word)
                .anyMatch(text -> option.matcher(text).find());
    }

    /** Hides an argument that a launcher would act on even after the program's name; gatun-rank removes the mark. */
    private static String shielded(String argument) {
        return argument.isEmpty() || ":-%".indexOf(argument.charAt(0)) >= 0 ? "%" + argument : argument;
    }
}
