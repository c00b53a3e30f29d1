package io.gatun.tests.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** A Java block. One with imports is a whole file, and any other is a fragment of the body of {@code Mpi.run}. */
record Example(Page.Block block) {
    private static final String AROUND_A_FRAGMENT = """
            import io.gatun.loader.MemoryKind; import io.gatun.mpi.*; import io.gatun.ucx.*; \
            void main() { Mpi.run(mpi -> { Comm world = mpi.world(); %s }); }
            """;

    String className() {
        return block.fileName()
                .map(file -> file.replace(".java", ""))
                .orElse(block.page().name().replaceAll("\\W", "_") + "_line_" + block.line());
    }

    boolean isRun() {
        return block.note().isEmpty();
    }

    boolean isJUnitTest() {
        return block.text().contains("@MpiTest");
    }

    /** A page's fragments have the thread level of the program that opens it. */
    boolean needsMultiple() {
        return block.page().blocks().getFirst().text().contains("ThreadLevel.MULTIPLE");
    }

    /** The block on its page that runs it. */
    Optional<Transcript> transcript() {
        return block.page().blocks().stream()
                .filter(other -> other.is("console"))
                .map(Transcript::new)
                .filter(other -> block.fileName()
                        .filter(file -> other.script().contains(" " + file))
                        .isPresent())
                .findFirst();
    }

    /** Whether it needs nothing but the ranks of {@link SharedJob}. Any other program is run by its transcript. */
    boolean sharesAJob() {
        String plainRun = "gatun run -n " + SharedJob.RANKS + " " + className() + ".java";
        return isRun()
                && !isJUnitTest()
                && transcript().map(shown -> shown.script().equals(plainRun)).orElse(true);
    }

    /** Compiles the examples together, into a folder that also gets their sources. */
    static void compile(List<Example> examples, Path folder) throws IOException {
        assertThat(examples).extracting(Example::className).doesNotHaveDuplicates();
        for (Example example : examples) {
            Files.writeString(example.fileIn(folder), example.source());
        }
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        List<String> options =
                List.of("-proc:none", "-d", folder.toString(), "-cp", System.getProperty("java.class.path"));
        StringWriter messages = new StringWriter();
        try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, null)) {
            var sources = files.getJavaFileObjectsFromPaths(
                    examples.stream().map(example -> example.fileIn(folder)).toList());
            boolean compiled =
                    javac.getTask(messages, files, null, options, null, sources).call();
            assertThat(compiled).as("%s", messages).isTrue();
        }
    }

    private Path fileIn(Path folder) {
        return folder.resolve(className() + ".java");
    }

    private String source() {
        boolean whole = block.text().lines().anyMatch(line -> line.startsWith("import "));
        String source = whole ? block.text() : AROUND_A_FRAGMENT.formatted(block.text());
        return sharesAJob() ? source.replace("Mpi.run(", SharedJob.class.getName() + ".run(") : source;
    }
}
