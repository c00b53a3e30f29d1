package io.gatun.cli;

import io.gatun.loader.internal.library.Search;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The parts of this command's own class path, and those of a program's. */
final class ClassPath {
    private ClassPath() {}

    /** Returns what a program needs to use Gatun, and none of the command's own dependencies. */
    static List<String> libraries(boolean compat) {
        return jars("gatun-(loader|ucx|mpi)|slf4j-api" + (compat ? "|gatun-mpi-compat" : ""));
    }

    /** Returns the bundled MPI's jar, if the command has it. A rank that it starts is given the unpacked library. */
    static List<String> bundledMpi() {
        return jars("gatun-mpich");
    }

    /** Returns the jars that a rank needs on the way to its first message. */
    static List<String> startUp() {
        return jars("gatun-(loader|mpi)");
    }

    private static List<String> jars(String artifacts) {
        return everything().stream()
                .filter(entry ->
                        String.valueOf(Path.of(entry).getFileName()).matches("(" + artifacts + ")(-\\d.*)?\\.jar"))
                .toList();
    }

    /** Returns the whole of it, for ranks that run the command's own classes. */
    static List<String> everything() {
        return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
    }

    static String join(List<String> entries) {
        return String.join(File.pathSeparator, entries);
    }

    /** Returns whether these entries have their own copy of a {@link #startUp} jar, as a fat jar does. */
    static boolean holdsGatun(List<String> entries) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : expandWildcards(entries)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), null)) {
            return Stream.of("loader/Finding", "mpi/Mpi")
                    .anyMatch(name -> loader.findResource("io/gatun/" + name + ".class") != null);
        }
    }

    /** Expands {@code lib/*}, which the java and javac programs do, but the compiler's API does not. */
    static List<String> expandWildcards(List<String> classPath) throws IOException {
        List<String> expanded = new ArrayList<>();
        for (String entry : join(classPath).split(File.pathSeparator, -1)) {
            if (Path.of(entry).endsWith("*") && Files.isDirectory(Search.parent(Path.of(entry)))) {
                try (DirectoryStream<Path> jars =
                        Files.newDirectoryStream(Search.parent(Path.of(entry)), "*.{jar,JAR}")) {
                    jars.forEach(jar -> expanded.add(jar.toString()));
                }
            } else {
                expanded.add(entry);
            }
        }
        return expanded;
    }
}
