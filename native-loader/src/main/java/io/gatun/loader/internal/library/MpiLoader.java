package io.gatun.loader.internal.library;

import io.gatun.loader.LoadException;
import io.gatun.loader.MpiLibrary;
import io.gatun.loader.internal.Libc;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Loads the process's one MPI library. Any thread may call. */
public final class MpiLoader {
    /** Held while either library loads, since each depends on what the other has done. */
    static final Object LOCK = new Object();

    private static volatile @Nullable LoadedMpi mpi;

    private MpiLoader() {}

    /**
     * Returns the library, loading it on the first call. It does not initialise MPI.
     *
     * @throws LoadException on every attempt that fails
     */
    public static LoadedMpi load() {
        synchronized (LOCK) {
            LoadedMpi loaded = mpi;
            if (loaded == null) {
                loaded = open();
                mpi = loaded;
            }
            return loaded;
        }
    }

    /** Returns the library if {@link #load} has succeeded. */
    public static Optional<LoadedMpi> loaded() {
        return Optional.ofNullable(mpi);
    }

    private static LoadedMpi open() {
        Libc.requireUsable();
        Search search = new Search(System.getenv());
        Path present = alreadyInProcess();
        Path path;
        if (present != null && search.setting(MpiSearch.PROPERTY, MpiSearch.VARIABLE) == null) {
            path = present;
        } else {
            path = MpiSearch.find(JobEnvironment.current(), search);
            if (present != null && !Search.real(present).equals(Search.real(path))) {
                throw new LoadException("The MPI library asked for is " + path + ", but this process already has "
                        + present + ", and can hold only one.\nUnset GATUN_MPI_LIBRARY and gatun.mpi.library, or"
                        + " rebuild what brought the other in (a host program, or a profiler in LD_PRELOAD).");
            }
        }
        if (present == null) {
            UcxLoader.requireCompatible(path);
        }
        NativeLibrary library = NativeLibrary.open(path, search);
        MpiLibrary info = MpiIdentity.of(library);
        if (info.vendor().equals("Intel MPI")) {
            pointIntelAtItsFiles(path);
        }
        if (info.isBundled()) {
            // To spawn from a process that no launcher started, MPICH runs the first mpiexec on PATH.
            Libc.setenv(
                    "PATH", Search.prefixOf(path) + "/bin:" + System.getenv().getOrDefault("PATH", "/usr/bin"), true);
        }
        return new LoadedMpi(library, info);
    }

    /** Finds the MPI of a host program, or the one that a preloaded profiler links. */
    static @Nullable Path alreadyInProcess() {
        // A profiler defines MPI_Init, but only the library defines PMPI_Init.
        long global = Libc.dlsym(Libc.RTLD_DEFAULT, "PMPI_Init");
        if (global != 0) {
            return Libc.fileOf(global);
        }
        for (String soname : MpiSearch.SONAMES) {
            NativeLibrary local = NativeLibrary.loaded(soname, "PMPI_Init");
            if (local != null) {
                return local.path();
            }
        }
        return null;
    }

    /** Intel MPI finds its tuning files and its libfabric providers only by variables that its setup script exports. */
    private static void pointIntelAtItsFiles(Path library) {
        Path folder = Search.parent(Search.real(library));
        Path prefix = Search.parent(folder.endsWith("release") ? Search.parent(folder) : folder);
        Libc.setenv("I_MPI_ROOT", prefix.toString(), false);
        if (folder.resolve("libtcp-fi.so").toFile().exists()) {
            Libc.setenv("FI_PROVIDER_PATH", folder.toString(), false);
        }
    }
}
