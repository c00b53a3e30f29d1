package io.gatun.bench.peer;

import io.gatun.bench.harness.BenchException;
import io.gatun.loader.MpiLauncher;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Loads Open MPI's own Java bindings, whose package {@code mpi} would otherwise be {@code gatun-mpi-compat}'s. */
public final class MpiJar extends URLClassLoader {
    private static final String JNI_LIBRARY = "libmpi_java.so";

    private final Path jni;

    private MpiJar(Path jar, Path jni) throws IOException {
        URL own = MpiJar.class.getProtectionDomain().getCodeSource().getLocation();
        super(new URL[] {jar.toUri().toURL(), own}, MpiJar.class.getClassLoader());
        this.jni = jni;
    }

    /** Returns the native part that goes with the jar and the MPI library, or throws {@link BenchException}. */
    public static Path check(Path jar, Path library) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            if (zip.getEntry("mpi/MPI.class") == null) {
                throw new IOException("it has no class mpi.MPI");
            }
        } catch (IOException e) {
            throw new BenchException(jar + " is not Open MPI's mpi.jar: " + e + "."
                    + " An Open MPI that was configured with --enable-mpi-java has lib/mpi.jar.");
        }
        if (!MpiLauncher.isOpenMpi(library)) {
            throw new BenchException("mpi.jar works only on Open MPI, not on " + library + ". Choose one with --mpi.");
        }
        return Stream.of(library, jar.toAbsolutePath())
                .map(neighbour -> neighbour.resolveSibling(JNI_LIBRARY))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow(() -> new BenchException("There is no " + JNI_LIBRARY + " beside " + library
                        + " or beside " + jar + ". Choose the Open MPI that the jar belongs to with --mpi."));
    }

    /** Starts MPI through the jar, which cannot join one that is running. Gatun can. */
    public static Bindings start(Path jar, boolean multiple) {
        Path jni = check(jar, MpiLauncher.findLibrary());
        // Loaded by Gatun first, the library leaves the JVM's signal handlers alone, and is the one that JNI links to.
        var _ = new BindingsLoops().libraryVersion();
        try {
            Bindings bindings = new MpiJar(jar, jni)
                    .loadClass(BindingsLoops.class.getName())
                    .asSubclass(Bindings.class)
                    .getConstructor()
                    .newInstance();
            bindings.start(multiple);
            return bindings;
        } catch (Exception | LinkageError e) {
            throw new BenchException(
                    jar + " cannot start MPI with " + jni + ": " + e + ". Both must come from the Open MPI in use.");
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("mpi.") && !name.equals(BindingsLoops.class.getName())) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    @Override
    protected @Nullable String findLibrary(String name) {
        return System.mapLibraryName(name).equals(JNI_LIBRARY) ? jni.toString() : null;
    }
}
