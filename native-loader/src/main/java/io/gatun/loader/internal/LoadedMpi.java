package io.gatun.loader.internal;

import io.gatun.loader.MpiLibrary;

/**
 * The process's MPI library.
 *
 * @param library its symbols
 * @param info which MPI it is
 */
public record LoadedMpi(NativeLibrary library, MpiLibrary info) {
    /**
     * Checks, after init, that the library joined the job that the launcher started. Under another MPI's launcher each
     * process becomes rank 0 of 1, and computes a wrong answer alone.
     *
     * @throws io.gatun.loader.LoadException naming the launcher and the library, if it did not
     */
    public void checkWorld(int rank, int size) {
        JobEnvironment job = JobEnvironment.current();
        if (job != null && !(size == 1 && isDeliberateSingleton())) {
            job.checkWorld(info, rank, size);
        }
    }

    private static boolean isDeliberateSingleton() {
        String value = new Search(System.getenv()).setting("gatun.mpi.singleton", "GATUN_MPI_SINGLETON");
        return Boolean.parseBoolean(value) || "1".equals(value);
    }
}
