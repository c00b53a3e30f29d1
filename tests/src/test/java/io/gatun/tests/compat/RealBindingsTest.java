package io.gatun.tests.compat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gatun.loader.MpiLauncher;
import io.gatun.tests.Job;
import io.gatun.tests.compat.old.Chapter;
import io.gatun.tests.compat.old.OldProgram;
import io.gatun.tests.compat.old.Spawning;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the old programs against a real mpi.jar, and runs those same classes on it and on this module. */
@Tag("once")
class RealBindingsTest {
    private static final Path SOURCES = Path.of("src/test/java/io/gatun/tests/compat/old");
    private static final Path LIBRARIES = MpiLauncher.findLibrary().getParent();
    private static final String OURS = System.getProperty("java.class.path");

    @TempDir
    Path work;

    @Test
    void classesCompiledAgainstARealJarRun() throws IOException {
        for (Path jar : RealJars.orSkip()) {
            assertTrue(output(compile(jar), OURS).getLast().contains("a call after the end"));
        }
    }

    @Test
    void theRealBindingsGiveTheSameOutput() throws IOException {
        Path jar = null;
        for (Path listed : RealJars.orSkip()) {
            jar = isOfOpenMpi4(listed) ? listed : jar;
        }
        assumeTrue(jar != null, "GATUN_REAL_MPI_JAR lists no jar of Open MPI 4, to go with Debian's libmpi_java.so");
        assumeTrue(Files.exists(LIBRARIES.resolve("libmpi_java.so")), LIBRARIES + " has no libmpi_java.so");
        Path classes = compile(jar);

        assertEquals(output(classes, jar.toString()), output(classes, OURS));
        assertEquals(run(1, classes, jar.toString(), Spawning.class, ""), run(1, classes, OURS, Spawning.class, ""));
    }

    private static boolean isOfOpenMpi4(Path jar) throws IOException {
        try (JarFile file = new JarFile(jar.toFile())) {
            byte[] constants =
                    file.getInputStream(file.getEntry("mpi/MPI.class")).readAllBytes();
            return !new String(constants, StandardCharsets.ISO_8859_1).contains("ERRORS_ABORT");
        }
    }

    private Path compile(Path jar) throws IOException {
        Path classes = Files.createTempDirectory(work, "classes");
        List<String> words = new ArrayList<>(List.of("-proc:none", "-cp", jar.toString(), "-d", classes.toString()));
        try (Stream<Path> sources = Files.list(SOURCES)) {
            sources.map(Path::toString).forEach(words::add);
        }
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, words.toArray(String[]::new)));
        return classes;
    }

    private List<String> output(Path classes, String bindings) throws IOException {
        Path folder = Files.createTempDirectory(work, "output");
        run(Chapter.RANKS, classes, bindings, OldProgram.class, folder.toString());
        return OldProgramTest.output(folder);
    }

    private static String run(int ranks, Path classes, String bindings, Class<?> main, String argument) {
        List<String> java = List.of(
                Job.JAVA,
                "-ea",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.library.path=" + LIBRARIES,
                "-cp",
                classes + File.pathSeparator + bindings,
                main.getName(),
                argument);
        List<String> options = main == Spawning.class ? List.of(CompatLifecycleTest.ROOM_TO_SPAWN) : List.of();
        List<String> command = MpiLauncher.of(MpiLauncher.findLibrary()).command(ranks, options, java);
        return Job.command(command.toArray(String[]::new)).run().succeeded();
    }
}
