package io.gatun.loader;

import io.gatun.loader.internal.library.BundledMpi;
import io.gatun.loader.internal.library.JobEnvironment;
import io.gatun.loader.internal.library.MpiSearch;
import io.gatun.loader.internal.library.Search;
import io.gatun.loader.internal.placement.Ranges;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The {@code mpiexec} that belongs to an MPI library. Nothing here loads native code or starts a process.
 *
 * {@snippet :
 * MpiLauncher launcher = MpiLauncher.of(MpiLauncher.findLibrary());
 * new ProcessBuilder(launcher.command(4, List.of(), List.of(java, launcher.libraryOption(), "Main"))).start();
 * }
 *
 * @param kind whose options it takes
 * @param program the launcher
 * @param library the library that its ranks are to load
 */
public record MpiLauncher(Kind kind, Path program, Path library) {
    /** The dialects of {@code mpiexec}. */
    public enum Kind {
        /** Open MPI's. */
        OPEN_MPI,
        /** MPICH's Hydra, which MVAPICH has too. */
        HYDRA,
        /** Intel MPI's Hydra, which is told where to put ranks by variables. */
        INTEL_HYDRA,
        /** HPE's PALS, which starts Cray MPICH under PBS. */
        PALS
    }

    /**
     * One of the programs of a job.
     *
     * @param ranks how many ranks run it
     * @param command what each of them runs; launchers take a lone {@code :} in it for the start of another program
     */
    public record Application(int ranks, List<String> command) {}

    /**
     * Finds the library that this process would load: the one named by {@code gatun.mpi.library} or {@code
     * GATUN_MPI_LIBRARY}, else the launcher's, else the one that the paths and the system offer, else that of {@code
     * gatun-mpich}, which is unpacked if need be.
     *
     * @return the library's file
     * @throws LoadException if there is none
     */
    public static Path findLibrary() {
        return MpiSearch.find(JobEnvironment.current(), new Search(System.getenv()));
    }

    /**
     * Finds a library by name.
     *
     * @param name an installation's prefix, a library file, a soname, or {@code bundled}
     * @return the library's file
     * @throws LoadException if there is none
     */
    public static Path findLibrary(String name) {
        return MpiSearch.named(name, new Search(System.getenv()));
    }

    /**
     * Returns a library's launcher.
     *
     * @param library the library's file
     * @return its launcher
     * @throws LoadException if none is installed with it
     */
    public static MpiLauncher of(Path library) {
        return find(library)
                .orElseThrow(() -> new LoadException("No mpiexec is installed with " + library
                        + ".\nInstall its launcher (apt install openmpi-bin, or mpich), or, if it was built for Slurm"
                        + " alone, run inside an allocation; for PBS on a Cray, module load cray-pals."));
    }

    /**
     * Looks for a library's launcher in the {@code bin} folder of its prefix, and then for PALS on {@code PATH}.
     *
     * @param library the library's file
     * @return its launcher, if it has one
     */
    public static Optional<MpiLauncher> find(Path library) {
        boolean openMpi = isOpenMpi(library);
        // Debian keeps several in one prefix, under suffixes; there the plain name may be another MPI's.
        List<String> names = openMpi ? List.of("mpiexec.openmpi", "mpiexec", "mpirun") : List.of("mpiexec.hydra");
        Path folder = Search.parent(Search.real(library));
        for (int up = 0; up < 2; up++) {
            boolean inPrefix = String.valueOf(folder.getFileName()).startsWith("lib");
            folder = Search.parent(folder);
            for (String name : names) {
                Path program = folder.resolve("bin").resolve(name);
                if (Files.isExecutable(program)
                        && openMpi != Search.real(program).toString().endsWith(".hydra")) {
                    boolean intel = Files.exists(program.resolveSibling("hydra_bstrap_proxy"));
                    Kind kind = openMpi ? Kind.OPEN_MPI : intel ? Kind.INTEL_HYDRA : Kind.HYDRA;
                    return Optional.of(new MpiLauncher(kind, program, library));
                }
            }
            if (inPrefix) {
                break;
            }
        }
        for (Path bin : new Search(System.getenv()).path("PATH")) {
            if (!openMpi && MpiSearch.isPals(bin) && Files.isExecutable(bin.resolve("mpiexec"))) {
                return Optional.of(new MpiLauncher(Kind.PALS, bin.resolve("mpiexec"), library));
            }
        }
        return Optional.empty();
    }

    /**
     * Tells from its files whether a library is Open MPI's, with its own ABI or the standard one.
     *
     * @param library the library's file
     * @return whether it is
     */
    public static boolean isOpenMpi(Path library) {
        Path real = Search.real(library);
        String name = String.valueOf(real.getFileName());
        return name.startsWith("libmpi.so.40")
                || (name.startsWith("libmpi_abi") && Files.exists(real.resolveSibling("libmpi.so.40")));
    }

    /**
     * Returns the JVM option that makes a rank load this library.
     *
     * @return {@code -Dgatun.mpi.library=...}
     */
    public String libraryOption() {
        return "-D" + MpiSearch.PROPERTY + "=" + library;
    }

    /**
     * Returns the command that starts a job. As with Hydra, so with Open MPI: there may be more ranks than this
     * machine has cores, and the user may be root, as is usual in a container.
     *
     * @param ranks how many
     * @param options further options for the launcher
     * @param rankCommand what each rank runs; launchers take a lone {@code :} in it for the start of another program
     * @return the command and its arguments
     */
    public List<String> command(int ranks, List<String> options, List<String> rankCommand) {
        return command(options, List.of(new Application(ranks, rankCommand)));
    }

    /**
     * Returns the command that starts several programs in one world, whose ranks are numbered in the programs' order.
     *
     * @param options further options for the launcher
     * @param applications the programs
     * @return the command and its arguments
     */
    public List<String> command(List<String> options, List<Application> applications) {
        int ranks = applications.stream().mapToInt(Application::ranks).sum();
        List<String> command = new ArrayList<>(List.of(program.toString()));
        if (kind == Kind.OPEN_MPI) {
            if (needsOversubscribing(ranks, options)) {
                command.add("--oversubscribe");
            }
            if ("root".equals(System.getProperty("user.name")) && !options.contains("--allow-run-as-root")) {
                command.add("--allow-run-as-root");
            }
        }
        if (BundledMpi.is(library) && ranks > Ranges.parse(Ranges.affinity()).cardinality()) {
            // MPICH's collectives in shared memory never yield, so each would take a time slice. All ranks must agree.
            command.addAll(
                    List.of("-genv", "MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD", Integer.toString(Integer.MAX_VALUE)));
        }
        command.addAll(options);
        for (Application application : applications) {
            command.addAll(List.of("-n", Integer.toString(application.ranks())));
            if (kind == Kind.OPEN_MPI
                    && Path.of(application.command().getFirst()).endsWith("java")) {
                // Open MPI edits the class path of a program named java, to put its own bindings there.
                command.add("env");
            }
            command.addAll(application.command());
            command.add(":");
        }
        return List.copyOf(command.subList(0, command.size() - 1));
    }

    /** Open MPI 5 stops binding ranks once it may oversubscribe, so it is allowed only where it would otherwise refuse. */
    private static boolean needsOversubscribing(int ranks, List<String> options) {
        boolean usersChoice = options.stream()
                .anyMatch(option -> option.matches("-H|--?(host|hostfile|machinefile)(=.*)?|(?i:.*oversubscribe.*)"));
        boolean allocated = JobEnvironment.batchVariable(System.getenv()) != null;
        long cores = Ranges.parse(Ranges.affinity()).stream()
                .mapToObj(cpu ->
                        Search.read(Path.of("/sys/devices/system/cpu/cpu" + cpu, "topology/thread_siblings_list")))
                .distinct()
                .count();
        return !usersChoice && !allocated && ranks > cores;
    }
}
