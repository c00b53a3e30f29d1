package io.gatun.loader.internal.library;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which MPI library a process is to use. The first that exists is the answer even if it then fails to load: falling
 * back from a cluster's MPI to the system's would run, slowly.
 */
public final class MpiSearch {
    /** The system property that names the library. */
    public static final String PROPERTY = "gatun.mpi.library";

    /** The variable that names the library. */
    public static final String VARIABLE = "GATUN_MPI_LIBRARY";

    static final String FIX = "Install one (apt install openmpi-bin; dnf install openmpi), load one (module load"
            + " openmpi), or set GATUN_MPI_LIBRARY to its prefix or its library file. For one x86-64 machine, the dependency"
            + " io.gatun:gatun-mpich brings an MPI with it.";

    private static final List<String> OPEN_MPI = List.of("libmpi.so.40");
    /** MVAPICH 4 has version 0, and Cray's is named for its compiler, as in {@code libmpi_gnu_123.so.12}. */
    private static final List<String> MPICH =
            List.of("libmpi_cray.so.12", "libmpi.so.12", "libmpich.so.12", "libmpi.so.0", "libmpi_*.so.12");

    private static final List<String> EITHER = List.of("libmpi_abi.so.1", "libmpi.so");
    static final List<String> SONAMES = concat(OPEN_MPI, concat(MPICH, EITHER));

    private MpiSearch() {}

    /** Resolves a prefix, a library file, a soname or {@code bundled}. */
    public static Path named(String name, Search search) {
        if (name.equals(BundledMpi.NAME)) {
            return bundled("There is no bundled MPI.", search).library(search);
        }
        Path found = null;
        Path launcher = Path.of(name, "bin", "mpiexec");
        if (launcher.toFile().exists()) {
            // A prefix such as /usr can hold several. Its default launcher says which is meant.
            found = search.inPrefix(Path.of(name).toAbsolutePath(), sonamesOf(launcher), "as named");
        }
        if (found == null) {
            found = search.named(name, SONAMES);
        }
        if (found == null) {
            throw search.failure("There is no MPI library at " + name + ". " + lookedFor(), FIX);
        }
        return found;
    }

    /** Finds the library that is named, else the launcher's, else what the paths and the system offer, else the bundled. */
    public static Path find(@Nullable JobEnvironment job, Search search) {
        String name = search.setting(PROPERTY, VARIABLE);
        if (name != null) {
            return named(name, search);
        }
        Path found = job == null ? null : ofLauncher(job, search);
        if (found == null) {
            found = offered(SONAMES, search);
        }
        return found != null ? found : lastResort(job, search);
    }

    /** On a cluster where a module was forgotten, the bundled MPI would run, slowly. */
    private static Path lastResort(@Nullable JobEnvironment job, Search search) {
        BundledMpi bundled = bundled("No MPI library was found. " + lookedFor(), search);
        String sign = BundledMpi.signOfACluster(job, search.environment(), Path.of("/"));
        if (sign != null) {
            throw search.failure(
                    "No MPI library was found but the bundled one, which is for one machine, and " + sign + ".",
                    "Load the site's MPI (module load openmpi), or set GATUN_MPI_LIBRARY to its prefix. To use the"
                            + " bundled one all the same, set GATUN_MPI_LIBRARY=bundled.");
        }
        return bundled.library(search);
    }

    private static BundledMpi bundled(String otherwise, Search search) {
        try {
            return new BundledMpi(MpiSearch.class.getClassLoader());
        } catch (IOException e) {
            search.note("the class path: no gatun-mpich for this processor");
            throw search.failure(otherwise, FIX);
        }
    }

    private static @Nullable Path ofLauncher(JobEnvironment job, Search search) {
        boolean openMpi = job.family() == JobEnvironment.Family.OPEN_MPI;
        if (!openMpi && job.family() != JobEnvironment.Family.HYDRA) {
            return null;
        }
        List<String> sonames = openMpi ? OPEN_MPI : MPICH;
        Path found = null;
        if (openMpi) {
            // Open MPI 5's daemon can be in another prefix, but its mpirun exports where the library is.
            found = search.inFolders(search.path("OMPI_LIBDIR_LOC"), sonames, "OMPI_LIBDIR_LOC");
        }
        Path daemon = job.daemon();
        if (found != null) {
            return found;
        } else if (daemon == null) {
            return offered(sonames, search);
        }
        Path prefix = Search.prefixOf(daemon);
        String why = "the prefix of the launcher " + daemon;
        if (prefix.startsWith("/usr") && !prefix.startsWith("/usr/local")) {
            found = search.inPrefix(prefix, sonames, why);
            return found != null ? found : offered(sonames, search);
        }
        found = search.inPrefix(prefix, concat(sonames, List.of("libmpi.so.*")), why);
        if (found == null) {
            // A launcher can be installed by itself. Its library is then a module's, and never the system's.
            found = ofModules(firstTool(search), sonames, search);
        }
        if (found == null) {
            throw search.failure(
                    "This process was started by " + job + ", which has no MPI library beside it.",
                    "Set GATUN_MPI_LIBRARY to the prefix or the library file of the MPI that it belongs to.");
        }
        return found;
    }

    /** Finds what the user has chosen through the paths, as loading a module does. */
    private static @Nullable Path ofModules(@Nullable Path tool, List<String> sonames, Search search) {
        // The system's own mpiexec is always on PATH, so it says less about the user's wish than LD_LIBRARY_PATH does.
        boolean system = tool != null && Search.prefixOf(tool).equals(Path.of("/usr"));
        Path found = tool == null || system ? null : besideTool(tool, sonames, search);
        if (found == null) {
            found = search.onLibraryPath(sonames);
        }
        // Cray's modules leave LD_LIBRARY_PATH alone, and the linker's cache has the builds for all compilers.
        for (Path prefix : search.path("CRAY_MPICH_DIR")) {
            found = found != null ? found : search.inPrefix(prefix, sonames, "CRAY_MPICH_DIR");
        }
        return found;
    }

    private static @Nullable Path besideTool(Path tool, List<String> sonames, Search search) {
        List<String> own = new ArrayList<>(sonamesOf(tool));
        own.retainAll(sonames);
        return search.inPrefix(Search.prefixOf(tool), own, "the prefix of " + tool + " on PATH");
    }

    private static @Nullable Path offered(List<String> sonames, Search search) {
        Path tool = firstTool(search);
        Path found = ofModules(tool, sonames, search);
        if (found == null && tool != null) {
            found = besideTool(tool, sonames, search);
        }
        if (found == null) {
            found = search.inSystem(sonames);
        }
        for (String prefix : List.of("/usr/lib64/openmpi", "/usr/lib64/mpich")) {
            if (found == null && Path.of(prefix).toFile().isDirectory()) {
                found = search.inPrefix(Path.of(prefix), sonames, "where Red Hat's packages put it");
            }
        }
        return found;
    }

    /** A build for Slurm may have no launcher, but it has a compiler wrapper. */
    private static @Nullable Path firstTool(Search search) {
        for (Path folder : search.path("PATH")) {
            for (String name : List.of("mpiexec", "mpirun", "mpicc")) {
                if (folder.resolve(name).toFile().canExecute() && !isPals(folder)) {
                    return folder.resolve(name);
                }
            }
        }
        search.note("PATH: no mpiexec, mpirun or mpicc");
        return null;
    }

    /** Tells whether a folder is that of HPE's launcher PALS, which is installed apart from any library. */
    public static boolean isPals(Path folder) {
        return Search.real(folder).toString().contains("/pals/");
    }

    /** Tells from its name whether a library is Cray MPICH. */
    public static boolean isCray(Path library) {
        return String.valueOf(Search.real(library).getFileName()).matches("libmpi_\\w+\\.so\\.12.*");
    }

    private static List<String> sonamesOf(Path tool) {
        String name = String.valueOf(Search.real(tool).getFileName());
        boolean mpich = name.endsWith(".hydra") || name.endsWith(".mpich");
        return mpich ? concat(MPICH, EITHER) : SONAMES;
    }

    private static String lookedFor() {
        return "Gatun looks for " + String.join(", ", SONAMES) + ".";
    }

    private static List<String> concat(List<String> first, List<String> second) {
        List<String> both = new ArrayList<>(first);
        both.addAll(second);
        return List.copyOf(both);
    }
}
