package io.gatun.cli;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * A class-data archive for the start of a rank, of which loading classes is otherwise half. It holds the JDK's classes
 * that link native calls, which the JDK's own archive lacks, and those of some jars. It suits any class path that begins
 * with these jars.
 */
final class ClassArchive {
    private static final Duration LIMIT = Duration.ofSeconds(60);

    private ClassArchive() {}

    /** Returns the archive for this JDK, which takes a few seconds the first time, or nothing if it cannot be kept. */
    static Optional<Path> of(List<String> jars) {
        Path home = Path.of(System.getProperty("java.home"));
        List<File> files = Stream.concat(Stream.of(home + "/lib/modules"), jars.stream())
                .map(File::new)
                .toList();
        String place = digest(files);
        String version = digest(files.stream()
                .map(file -> file.lastModified() + " " + file.length())
                .toList());
        Path archive = UserCache.folder().resolve(place + "." + version + ".jsa");
        try {
            if (!archive.toFile().setLastModified(System.currentTimeMillis())) {
                make(archive, jars, home.resolve("lib/classlist"));
                removeOthers(archive, place + ".*.jsa");
                UserCache.removeUnused("*.jsa");
            }
        } catch (IOException _) {
            // Ranks only start more slowly.
        }
        return Optional.of(archive).filter(Files::exists);
    }

    /** A node whose copies of the jars have other dates starts without the archive, and would say so among the output. */
    static List<String> options(Path archive) {
        return List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off,aot*=off");
    }

    private static String digest(List<?> parts) {
        return UUID.nameUUIDFromBytes(parts.toString().getBytes(StandardCharsets.UTF_8))
                .toString()
                .substring(0, 13);
    }

    /** Their jars have been replaced, so no job can use them. */
    private static void removeOthers(Path archive, String glob) throws IOException {
        try (DirectoryStream<Path> versions = Files.newDirectoryStream(UserCache.folder(), glob)) {
            for (Path other : versions) {
                if (!other.equals(archive)) {
                    Files.deleteIfExists(other);
                }
            }
        }
    }

    private static void make(Path archive, List<String> jars, Path defaultList) throws IOException {
        Files.createDirectories(UserCache.folder());
        Path list = Files.createTempFile(UserCache.folder(), null, ".list");
        Path partial = Path.of(list + ".part");
        try {
            java(
                    "-XX:DumpLoadedClassList=" + list,
                    "-cp",
                    ClassPath.join(ClassPath.everything()),
                    Rehearsal.class.getName());
            // A line for a lambda counts once for each place that has it.
            List<String> lines = new ArrayList<>();
            Set<String> seen = new HashSet<>();
            Stream.concat(Files.readAllLines(list).stream(), Files.readAllLines(defaultList).stream())
                    .filter(line -> !line.contains("io/gatun") && !line.contains(" source: "))
                    .map(line -> line.replaceFirst(" id: \\d+$", ""))
                    .filter(line -> line.startsWith("@lambda-proxy") || seen.add(line))
                    .forEach(lines::add);
            for (String jar : jars) {
                lines.addAll(classesIn(jar));
            }
            Files.write(list, lines);
            java(
                    "-Xshare:dump",
                    "-XX:SharedClassListFile=" + list,
                    "-XX:SharedArchiveFile=" + partial,
                    "-cp",
                    ClassPath.join(jars));
            Files.move(partial, archive, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.delete(list);
            Files.deleteIfExists(partial);
        }
    }

    private static List<String> classesIn(String jar) throws IOException {
        try (ZipFile file = new ZipFile(jar)) {
            return file.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.startsWith("io/") && name.endsWith(".class"))
                    .map(name -> name.substring(0, name.length() - ".class".length()))
                    .toList();
        }
    }

    private static void java(String... arguments) throws IOException {
        Stream<String> command =
                Stream.of(Launch.java(), "--enable-native-access=ALL-UNNAMED", "-XX:+UseG1GC", "-Xmx256m");
        Commands.Result result =
                Commands.capture(Stream.concat(command, Stream.of(arguments)).toList(), LIMIT);
        if (result.status() != 0) {
            throw new IOException(result.output());
        }
    }
}
