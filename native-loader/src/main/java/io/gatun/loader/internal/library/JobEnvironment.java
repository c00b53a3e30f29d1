package io.gatun.loader.internal.library;

import io.gatun.loader.LoadException;
import io.gatun.loader.MpiLibrary;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The launcher that started this process, as its variables and its daemon show it.
 *
 * @param family which kind of launcher
 * @param tasks how many processes it says that it started
 * @param daemon the launcher's program on this node, if it is among this process's ancestors
 * @param daemonPid that program's process id, or 0
 */
public record JobEnvironment(
        Family family, int tasks, @Nullable Path daemon, long daemonPid) {
    /** Launchers, innermost first: the others run under {@code srun}, and inherit its variables. */
    public enum Family {
        OPEN_MPI("Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE", "orte", "prte", "mpirun", "mpiexec"),
        HYDRA("Hydra's mpiexec", "PMI_SIZE", "hydra_"),
        // A batch script has SLURM_NTASKS too, but only a task of srun has this.
        SLURM("srun", "SLURM_STEP_NUM_TASKS", "slurmstepd"),
        /** Flux, PALS and others that speak PMI. */
        OTHER("a PMI launcher", "PMI_SIZE");

        private final String title;
        private final String variable;

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        private final List<String> daemons;

        Family(String title, String variable, String... daemons) {
            this.title = title;
            this.variable = variable;
            this.daemons = List.of(daemons);
        }
    }

    private static final int PARENT = 1;
    private static final int GROUP = 2;
    private static final int SESSION = 3;
    private static final int TERMINAL = 4;

    private static final class Current {
        static final @Nullable JobEnvironment JOB = of(System.getenv(), Path.of("/proc"));
    }

    /** Returns this process's launcher, or null if it has none. */
    public static @Nullable JobEnvironment current() {
        return Current.JOB;
    }

    /** Tells whether a launcher that gives no count of its tasks, such as PALS, may have started this process. */
    public static boolean hasOtherLauncher(Map<String, String> environment) {
        return !environment.containsKey(Family.SLURM.variable)
                && (environment.containsKey("PMI_RANK")
                        || environment.containsKey("PMIX_RANK")
                        || environment.containsKey("PALS_RANKID"));
    }

    /** Returns a variable that shows a job of Slurm, PBS, LSF, Grid Engine or Flux, or null. */
    public static @Nullable String batchVariable(Map<String, String> environment) {
        for (String name : List.of("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "PE_HOSTFILE", "FLUX_URI")) {
            if (environment.containsKey(name)) {
                return name;
            }
        }
        return null;
    }

    static @Nullable JobEnvironment of(Map<String, String> environment, Path proc) {
        JobEnvironment byVariables = null;
        for (Family family : Family.values()) {
            int tasks = number(environment.get(family.variable));
            boolean plausible = family != Family.HYDRA || environment.containsKey("MPI_LOCALNRANKS");
            if (byVariables == null && tasks > 0 && plausible) {
                byVariables = new JobEnvironment(family, tasks, null, 0);
            }
        }
        if (byVariables == null || (byVariables.family == Family.SLURM && isTypedInAShell(environment, proc))) {
            return null;
        }
        // Nested launchers leave several sets of variables. The nearest daemon says whose count.
        int pid = field(Search.read(proc.resolve("self/stat")), PARENT);
        for (int depth = 0; pid > 1 && depth < 32; depth++) {
            Path process = proc.resolve(Integer.toString(pid));
            String stat = Search.read(process.resolve("stat"));
            for (Family family : Family.values()) {
                int tasks = number(environment.get(family.variable));
                for (String name : family.daemons) {
                    if (tasks > 0 && stat.startsWith(name, stat.indexOf('(') + 1)) {
                        return new JobEnvironment(family, tasks, program(process), pid);
                    }
                }
            }
            pid = field(stat, PARENT);
        }
        return byVariables;
    }

    /**
     * Tells a command that was typed into the shell of {@code srun --pty}, which is the step's task, from a task. The
     * shell leads a session with a terminal, gives each command a process group, and passes on the step's variables
     * unchanged, as a launcher in between would not.
     */
    private static boolean isTypedInAShell(Map<String, String> environment, Path proc) {
        String stat = Search.read(proc.resolve("self/stat"));
        int session = field(stat, SESSION);
        if (field(stat, TERMINAL) == 0 || field(stat, GROUP) == session) {
            return false;
        }
        String shell = "\0" + Search.read(proc.resolve(session + "/environ"));
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            if (LauncherVariables.includes(variable.getKey())
                    && !shell.contains("\0" + variable.getKey() + "=" + variable.getValue() + "\0")) {
                return false;
            }
        }
        return true;
    }

    /** Returns the id of a JVM with MPI between the launcher and this process, whose variables these are, or 0. */
    int rankAbove(Path proc) {
        int pid = daemonPid == 0 ? 0 : field(Search.read(proc.resolve("self/stat")), PARENT);
        while (pid > 1 && pid != daemonPid) {
            String stat = Search.read(proc.resolve(pid + "/stat"));
            if (stat.contains(" (java) ")
                    && Search.read(proc.resolve(pid + "/maps")).contains("/libmpi")) {
                return pid;
            }
            pid = field(stat, PARENT);
        }
        return 0;
    }

    private static @Nullable Path program(Path process) {
        Path link = process.resolve("exe");
        Path program = Search.real(link);
        return program.equals(link) ? null : program;
    }

    /** Takes a number from {@code pid (name) state ppid pgrp session tty_nr ...}, counting from the state. */
    private static int field(String stat, int index) {
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", index + 2);
        return fields.length > index ? number(fields[index]) : 0;
    }

    private static int number(@Nullable String text) {
        try {
            return text == null ? 0 : Integer.parseInt(text.strip());
        } catch (NumberFormatException e) {
            return 0;
        }
    }

    /** Tells whether the launcher counts this process as its first, whatever MPI makes of it. */
    public boolean isFirstTask() {
        String variable = switch (family) {
            case OPEN_MPI -> "OMPI_COMM_WORLD_RANK";
            case SLURM -> "SLURM_PROCID";
            case HYDRA, OTHER -> "PMI_RANK";
        };
        return number(System.getenv(variable)) == 0;
    }

    /** Refuses a world that is not the one that the launcher started. */
    void checkWorld(MpiLibrary library, int rank, int size) {
        // One component of a heterogeneous Slurm step is smaller than the world.
        if (size == tasks || (family == Family.SLURM && size > tasks)) {
            return;
        }
        throw mismatch(library, "made this one rank " + rank + " of " + size);
    }

    LoadException mismatch(MpiLibrary library, String symptom) {
        String fix = family == Family.SLURM
                ? "Give srun the process manager that the library was built for (--mpi=pmix for Open MPI, --mpi=pmi2"
                        + " for MPICH and Intel MPI; see `srun --mpi=list`), or use `gatun run`."
                : "Start the job with the library's own mpiexec or with `gatun run`, or set GATUN_MPI_LIBRARY to the"
                        + " launcher's library.";
        return new LoadException(this + " started " + tasks + (tasks == 1 ? " process" : " processes") + ", but "
                + library + " (" + library.path() + ") " + symptom
                + ": the launcher and the library do not belong together.\n" + fix
                + " If each process is meant to be a job of its own, set GATUN_MPI_SINGLETON=true.");
    }

    @Override
    public String toString() {
        return daemon == null ? family.title : family.title + " (installed in " + Search.prefixOf(daemon) + ")";
    }
}
