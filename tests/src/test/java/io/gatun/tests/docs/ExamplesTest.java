package io.gatun.tests.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.loader.MpiLauncher;
import io.gatun.mpi.ThreadLevel;
import io.gatun.tests.Job;
import io.gatun.tests.Skip;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles and runs the examples in the user's pages, and compares what they print with what the pages show. An HTML
 * comment on the line before a block can say {@code compiled only: why}, {@code not compiled: why}, or, before a {@code
 * console} block, {@code fails}.
 */
@Tag("once")
class ExamplesTest {
    /** Every other page is a user's page. The steps of install.md are run by the tests of the archive. */
    private static final Set<String> WITHOUT_AN_EXAMPLE = Set.of(
            "CHANGELOG.md",
            "DEVELOPERS.md",
            "architecture.md",
            "benchmarks.md",
            "bindings.md",
            "install.md",
            "internals.md",
            "library-bugs.md",
            "mpi-reference.md",
            "performance.md",
            "rdma-testing.md",
            "testing.md",
            "ucx-bugs.md");

    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    static Path classes;

    /** What a reader has who has saved the examples. */
    @TempDir
    static Path folder;

    @BeforeAll
    static void compileAndSaveTheExamples() throws IOException {
        Example.compile(examples().toList(), classes);
        for (Page.Block block : blocks().toList()) {
            if (block.fileName().isPresent()) {
                Files.writeString(folder.resolve(block.fileName().get()), block.text());
            }
        }
        Files.createSymbolicLink(folder.resolve("samples"), Page.ROOT.resolve("samples"));
        Path lib = Files.createDirectory(folder.resolve("lib"));
        for (String entry : CLASS_PATH.split(":")) {
            Path jar = Path.of(entry);
            if (jar.getFileName().toString().contains("netty")) {
                Files.copy(jar, lib.resolve(jar.getFileName()));
            }
        }
    }

    /** JUnit warns of a link that leaves a temporary folder. */
    @AfterAll
    static void unlinkTheSamples() throws IOException {
        Files.deleteIfExists(folder.resolve("samples"));
    }

    @ParameterizedTest
    @MethodSource("usersPages")
    void aUsersPageOpensWithAnExampleThatRuns(Page page) {
        Page.Block first = page.blocks().stream()
                .filter(block -> block.is("java") || block.is("console"))
                .findFirst()
                .orElseThrow(() -> new AssertionError(page + " has no example"));
        assertThat(page.text().lines().limit(first.line())).noneMatch(line -> line.startsWith("## "));
        if (first.is("java")) {
            Example example = new Example(first);
            assertThat(example.isRun()).as("%s is run", first).isTrue();
            assertThat(example.isJUnitTest() || example.transcript().isPresent())
                    .as("%s is a whole program, and the page shows how to run it", first)
                    .isTrue();
        }
    }

    @Test
    void aBlockThatIsNotRunSaysWhy() {
        assertThat(blocks().map(Page.Block::note))
                .allMatch(note -> note.matches("|fails|(compiled only|not compiled): .+"));
    }

    /** Gatun's own check is on where it works, so that an example cannot rely on buffering or leave a request open. */
    @ParameterizedTest
    @EnumSource(names = {"FUNNELED", "MULTIPLE"})
    void examplesPrintWhatThePagesShow(ThreadLevel level) throws IOException {
        List<Example> examples = examples()
                .filter(example -> example.sharesAJob() && example.needsMultiple() == (level == ThreadLevel.MULTIPLE))
                .toList();
        assertThat(examples).isNotEmpty();
        List<String> rank = java("-Dgatun.check=" + (level == ThreadLevel.FUNNELED), SharedJob.class.getName());
        rank.add(level.name());
        examples.forEach(example -> rank.add(example.className()));
        List<String> command = MpiLauncher.of(MpiLauncher.findLibrary()).command(SharedJob.RANKS, List.of(), rank);
        Job.command(command.toArray(String[]::new)).directory(folder).run().succeeded();

        for (Example example : examples) {
            Optional<Transcript> shown = example.transcript();
            if (shown.isPresent()) {
                String output = "";
                for (int i = 0; i < SharedJob.RANKS; i++) {
                    output += Files.readString(folder.resolve(SharedJob.outputOf(example.className(), i)));
                }
                shown.get().assertShownIn(output);
                assertThat(output.lines()).hasSameSizeAs(shown.get().shownLines());
            }
        }
    }

    @ParameterizedTest
    @MethodSource("otherTranscripts")
    void commandsPrintWhatThePagesShow(Transcript shown) {
        String prefix = System.getenv().getOrDefault("GATUN_TEST_PREFIX", "/usr");
        String tools = prefix + "/bin";
        if (shown.script().contains("mpicc")) {
            Skip.unlessInstalled(Files.exists(Path.of(tools, "mpicc")), "mpicc");
        }
        String path = String.join(
                ":",
                Page.ROOT.resolve("bin").toString(),
                Path.of(Job.JAVA).getParent().toString(),
                tools);
        Job.Result result = Job.command("sh", "-ec", shown.script())
                .env("PATH", path + ":" + System.getenv("PATH"))
                // conda-forge's mpicc asks for a compiler of conda-forge's, and may not record where its library is.
                .env("OMPI_CC", "gcc")
                .env("MPICH_CC", "gcc")
                .env("LD_RUN_PATH", prefix + "/lib")
                .directory(folder)
                .run();
        shown.assertShownIn(result.output());
        assertThat(result.status() != 0).as(result.output()).isEqualTo(shown.fails());
    }

    @Test
    void theJUnitExamplesPass() {
        List<String> command = java("org.junit.platform.console.ConsoleLauncher", "execute", "--fail-if-no-tests");
        examples().filter(Example::isJUnitTest).forEach(test -> command.add("--select-class=" + test.className()));
        assertThat(Job.command(command.toArray(String[]::new)).run().succeeded())
                .contains(" 0 tests aborted", " 0 tests skipped");
    }

    static Stream<Page> usersPages() {
        return Page.all().stream().filter(page -> !WITHOUT_AN_EXAMPLE.contains(page.name()));
    }

    /** Those that no shared job stands in for. */
    static Stream<Transcript> otherTranscripts() {
        List<Transcript> shared = examples()
                .filter(Example::sharesAJob)
                .flatMap(example -> example.transcript().stream())
                .toList();
        return blocks().filter(block -> block.is("console"))
                .map(Transcript::new)
                .filter(transcript -> !shared.contains(transcript));
    }

    private static Stream<Page.Block> blocks() {
        return usersPages().flatMap(page -> page.blocks().stream());
    }

    private static Stream<Example> examples() {
        return blocks().filter(block -> block.is("java") && !block.note().startsWith("not compiled"))
                .map(Example::new);
    }

    private static List<String> java(String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Job.JAVA, "--enable-native-access=ALL-UNNAMED", "-cp", classes + ":" + CLASS_PATH));
        command.addAll(List.of(arguments));
        return command;
    }
}
