package io.gatun.loader.internal.library;

import io.gatun.loader.LoadException;
import io.gatun.loader.MpiLibrary;
import java.nio.file.Path;

/**
 * The process's MPI library.
 *
 * @param library its symbols
 * @param info which MPI it is
 */
public record LoadedMpi(NativeLibrary library, MpiLibrary info) {
    /**
     * Before init: hides the launcher from a process that is to be a job of its own. Otherwise refuses what would hang,
     * or end with no word of the launcher: a rank's child, and an MPICH without PMIx under Open MPI's launcher, which
     * speaks nothing else.
     *
     * @throws LoadException naming the launcher and the library
     */
    public void checkLauncher() {
        JobEnvironment job = JobEnvironment.current();
        // A step's variables with no job are those of the shell of srun --pty.
        if (isDeliberateSingleton() || (job == null && System.getenv("SLURM_STEP_NUM_TASKS") != null)) {
            LauncherVariables.hide();
            return;
        } else if (job == null) {
            return;
        }
        int rank = job.rankAbove(Path.of("/proc"));
        if (rank != 0) {
            throw new LoadException("This process is a child of an MPI rank (process " + rank + "), and has inherited"
                    + " that rank's variables from " + job + ".\nTo make it a job of its own, give it"
                    + " -Dgatun.mpi.singleton=true or GATUN_MPI_SINGLETON=true; to connect it to this job, use spawn.");
        }
        if (job.family() == JobEnvironment.Family.OPEN_MPI
                && job.tasks() > 1
                && info.vendor().equals("MPICH")
                && !Elf.read(info.path()).needs("libpmix")) {
            throw job.mismatch(info, "was built without PMIx, and cannot join them");
        }
    }

    /**
     * Checks, after init, that the library joined the job that the launcher started. Under another MPI's launcher each
     * process becomes rank 0 of 1, and computes a wrong answer alone.
     *
     * @throws LoadException naming the launcher and the library, if it did not
     */
    public void checkWorld(int rank, int size) {
        JobEnvironment job = JobEnvironment.current();
        if (job != null && !(size == 1 && isDeliberateSingleton())) {
            job.checkWorld(info, rank, size);
        }
    }

    /** Tells whether the user wants this process to be a job of its own, whoever started it. */
    public static boolean isDeliberateSingleton() {
        String value = new Search(System.getenv()).setting("gatun.mpi.singleton", "GATUN_MPI_SINGLETON");
        return Boolean.parseBoolean(value) || "1".equals(value);
    }
}
