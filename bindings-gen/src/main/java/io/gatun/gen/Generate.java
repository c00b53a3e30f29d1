package io.gatun.gen;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** ABI tables to Java. The builds of mpi-api and ucx-binding run it. */
public final class Generate {
    private Generate() {}

    /** Takes the layer, {@code mpi} or {@code ucx}, and the source root to fill. */
    public static void main(String[] args) throws IOException {
        Path root = Path.of(args[1]);
        switch (args[0]) {
            case "mpi" -> write(root.resolve("io/gatun/mpi/raw"), new MpiSources().byClassName());
            case "ucx" -> write(root.resolve("io/gatun/ucx/raw"), ucx(root));
            default -> throw new IllegalArgumentException("no such layer: " + args[0]);
        }
    }

    static String className(Path source) {
        return source.getFileName().toString().replace(".java", "");
    }

    private static Map<String, String> ucx(Path root) throws IOException {
        String jextract = System.getenv().getOrDefault("JEXTRACT_HOME", "");
        return jextract.isBlank()
                ? new UcxSources().byClassName()
                : Jextract.generate(
                        Path.of(jextract),
                        Jextract.ucxInclude(),
                        root.resolveSibling("../jextract").normalize());
    }

    /** Makes the folder hold exactly these classes. A file that is already right is untouched, so it is not recompiled. */
    static void write(Path folder, Map<String, String> sources) throws IOException {
        Files.createDirectories(folder);
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                if (!sources.containsKey(className(file))) {
                    Files.delete(file);
                }
            }
        }
        for (Map.Entry<String, String> source : sources.entrySet()) {
            Path file = folder.resolve(source.getKey() + ".java");
            if (!Files.exists(file) || !Files.readString(file).equals(source.getValue())) {
                Files.writeString(file, source.getValue());
            }
        }
    }
}
