package io.gatun.cli;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.Finding;
import io.gatun.loader.internal.Libc;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A class-data archive of the JDK's own classes. The JDK's default one lacks those that link native calls, and loading
 * them is a third of a rank's start. It holds no class of Gatun's or the program's, so it suits any class path.
 */
final class JdkArchive {
    private static final Duration LIMIT = Duration.ofSeconds(60);

    private JdkArchive() {}

    /** Returns this JDK's archive, which takes a few seconds the first time, or nothing if it cannot be kept. */
    static Optional<Path> get() {
        Path home = Path.of(System.getProperty("java.home"));
        String jdk = home + " " + Runtime.version() + " "
                + home.resolve("lib/modules").toFile().lastModified();
        Path archive =
                UserCache.folder().resolve(UUID.nameUUIDFromBytes(jdk.getBytes(StandardCharsets.UTF_8)) + ".jsa");
        try {
            if (!Files.exists(archive)) {
                make(archive, home.resolve("lib/classlist"));
            }
        } catch (IOException _) {
            // Ranks only start more slowly.
        }
        return Optional.of(archive).filter(Files::exists);
    }

    private static void make(Path archive, Path defaultList) throws IOException {
        Files.createDirectories(UserCache.folder());
        Path list = Files.createTempFile(UserCache.folder(), null, ".list");
        Path partial = Path.of(list + ".part");
        try {
            java(
                    "-XX:DumpLoadedClassList=" + list,
                    "-cp",
                    ClassPath.join(ClassPath.everything()),
                    Rehearsal.class.getName());
            Files.write(
                    list,
                    Stream.concat(Files.readAllLines(defaultList).stream(), Files.readAllLines(list).stream())
                            .filter(line -> !line.contains("io/gatun") && !line.contains(" source: "))
                            .map(line -> line.replaceFirst(" id: \\d+$", ""))
                            .distinct()
                            .toList());
            java("-Xshare:dump", "-XX:SharedClassListFile=" + list, "-XX:SharedArchiveFile=" + partial, "-cp", "");
            Files.move(partial, archive, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.delete(list);
            Files.deleteIfExists(partial);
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

    /** Uses the JDK as a rank does on the way to its first message. */
    static final class Rehearsal {
        private Rehearsal() {}

        @SuppressWarnings("restricted") // getpid ignores its arguments.
        public static void main(String[] args) throws Throwable {
            MemorySegment getpid = Libc.function("getpid");
            long _ = Libc.call(getpid, 0, 0, 0);
            try (Arena confined = Arena.ofConfined();
                    Arena shared = Arena.ofShared()) {
                MemorySegment memory = shared.allocate(JAVA_LONG, 8).copyFrom(confined.allocateFrom("rehearsal"));
                memory.set(
                        JAVA_INT,
                        16,
                        (int) memory.get(JAVA_LONG, 0) + memory.getString(0).length());
                MemorySegment.copy(MemorySegment.ofArray(new double[1]), 0, memory, 0, Double.BYTES);
                for (int count = 1; count <= 7; count++) {
                    for (MemoryLayout layout : List.of(JAVA_LONG, ADDRESS)) {
                        MemoryLayout[] parameters =
                                Collections.nCopies(count, layout).toArray(MemoryLayout[]::new);
                        Object _ = Linker.nativeLinker()
                                .downcallHandle(getpid, FunctionDescriptor.of(JAVA_LONG, parameters))
                                .invokeWithArguments(
                                        Collections.nCopies(count, layout.equals(ADDRESS) ? memory : (Object) 0L));
                    }
                }
            }
            System.out.println(
                    Files.readString(Path.of("/proc/self/status")).lines().count() + " "
                            + ManagementFactory.getRuntimeMXBean().getInputArguments()
                            + ManagementFactory.getGarbageCollectorMXBeans()
                            + new Finding("", Finding.Severity.ADVICE, "", "", ""));
        }
    }
}
