package io.gatun.tests.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gatun.loader.MpiLauncher;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.tests.Job;
import io.gatun.tests.Skip;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs in which some ranks run C or Python. */
class MixedJobTest {
    private static final String ROW = System.getenv().getOrDefault("GATUN_TEST_ROW", "own");
    private static final List<String> ROOM = ROW.startsWith("openmpi")
            ? List.of("--oversubscribe", "--bind-to", "none", "--mca", "btl_tcp_if_include", "lo")
            : List.of();

    @TempDir
    Path directory;

    record Particle(int id, double mass) {}

    /** Rank 0, beside {@code mixed-rank.c}. */
    static class JavaRank {
        public static void main(String[] args) {
            Mpi.run(mpi -> {
                Comm comm = mpi.world();
                long[] plain = {1, -2, Long.MIN_VALUE / 2};
                comm.send(Buf.of(plain), 1, 7);
                assertEquals(
                        8, comm.recv(Buf.of(plain), Mpi.ANY_SOURCE, Mpi.ANY_TAG).tag());
                assertArrayEquals(new long[] {2, -4, Long.MIN_VALUE}, plain);

                double[] matrix = {1, 2, 3, 4, 5, 6};
                try (Datatype column = Datatype.DOUBLE.vector(2, 1, 3)) {
                    comm.send(Buf.of(matrix).as(column, 1), 1, 0);
                    comm.bcast(Buf.of(matrix, 2, 4).as(column, 1), 1);
                }
                assertArrayEquals(new double[] {1, 2, 1, 4, 5, 4}, matrix);
                Particle[] particles = new Particle[2];
                comm.recv(Buf.of(particles), 1, 0);
                assertArrayEquals(new Particle[] {new Particle(1, 0.5), new Particle(2, 1.5)}, particles);
                assertEquals(42, comm.allReduce(40, Op.SUM));

                try (Arena arena = mpi.arena()) {
                    MemorySegment large = arena.allocate(Long.parseLong(args[0]), 8);
                    LargeCountTest.fill(large, -1);
                    comm.send(Buf.of(large, Datatype.BYTE), 1, 0);
                    large.fill((byte) 0);
                    assertEquals(
                            large.byteSize(),
                            comm.recv(Buf.of(large, Datatype.BYTE), 1, 0).count());
                    LargeCountTest.verify("the echo", large);
                }
                System.out.println("Java is content");
            });
        }
    }

    /** A script chooses each rank's program, so nothing shows that one is not Java. These calls need no setting. */
    @Test
    void aJavaRankAndACRankExchangePlainDerivedAndLargeMessages() {
        // Past 2^31 once for each family of libraries, and past every eager limit elsewhere.
        String bytes =
                Long.toString(ROW.equals("openmpi") || ROW.equals("mpich5-abi") ? LargeCountTest.COUNT : 1 << 24);
        List<String> inJava = java(List.of(Job.OPTIMISED), JavaRank.class, List.of(bytes));
        Job job = LargeCountTest.withHugePages(hidden(2, compile("mixed-rank") + " " + bytes, inJava));
        assertThat(job.limit(Duration.ofMinutes(3)).run().succeeded()).contains("Java is content", "C is content");
    }

    /** The first Java rank is the launcher's first program, whose {@code MPI_APPNUM} is 0 as in any job. */
    @Test
    void everyChapterWorksBesideACRankWithNoSetting() throws IOException {
        List<String> chapters = new ArrayList<>(
                List.of("messages", "collectives", "datatypes", "communicators", "topologies", "windows", "files"));
        if (!ROW.equals("openmpi")) {
            chapters.add("persistent");
            chapters.addAll(ROW.startsWith("impi") ? List.of() : List.of("partitions"));
        }
        List<String> arguments = join(List.of(file()), chapters);
        List<String> inJava = java(List.of("-Dgatun.check=true"), Chapters.class, arguments);
        String output = several(inJava, join(List.of(compile("chapters")), arguments), inJava);
        chapters.forEach(chapter -> assertThat(output).contains("Java did " + chapter, "C did " + chapter));
        assertFileCounts(27);
    }

    @Test
    void javaRanksSpawnACProgramWithNoSetting() {
        Skip.onRows("over UCX it has no ports, which spawning needs", "mpich");
        String program = compile("chapters");
        assertThat(Job.ranks(2, Chapters.class, file(), program)
                        .launcherOptions(ROOM.toArray(String[]::new))
                        .run()
                        .succeeded())
                .contains("Java did " + program);
    }

    @Tag("once")
    @Test
    void javaRanksWorkBesideMpi4py() throws IOException {
        String python = "/usr/bin/python3";
        Skip.unlessInstalled(
                ROW.equals("openmpi")
                        && Job.command(python, "-c", "import mpi4py").run().status() == 0,
                "Debian's python3-mpi4py");
        List<String> inJava = java(List.of(), Chapters.class, List.of(file(), "python"));
        assertThat(several(List.of(python, "src/test/python/chapters.py", file()), inJava, inJava))
                .contains("Python did python", "Java did python");
        assertFileCounts(6);
    }

    @Tag("once")
    @Test
    void whereNothingShowsACRankAWaitingRankNamesTheSettingThatMakesItWork() throws IOException {
        String inC = compile("chapters") + " " + file() + " windows files";
        List<String> arguments = List.of(file(), "windows", "files");
        try (Job.Running stuck =
                hidden(3, inC, java(List.of(), Chapters.class, arguments)).start()) {
            stuck.awaitOutput("-Dgatun.mpi.mixed=true");
            assertThat(stuck.output()).contains("has waited 10 s", "is in winAllocate");
        }
        assertThat(hidden(3, inC, java(List.of("-Dgatun.mpi.mixed=true"), Chapters.class, arguments))
                        .run()
                        .succeeded())
                .contains("Java did files", "C did files")
                .doesNotContain("has waited");
        assertFileCounts(27);
    }

    private String file() {
        return directory.resolve("numbers").toString();
    }

    private void assertFileCounts(int ints) throws IOException {
        assertThat(MemorySegment.ofArray(Files.readAllBytes(Path.of(file()))).toArray(ValueLayout.JAVA_INT_UNALIGNED))
                .isEqualTo(IntStream.range(0, ints).toArray());
    }

    /** Runs one rank of each program, and returns the output. */
    private static String several(List<String> first, List<String> second, List<String> third) {
        List<String> then = List.of(":", "-n", "1", "env");
        return launch(1, join(join(join(first, then), join(second, then)), third))
                .run()
                .succeeded();
    }

    /** Rank 1 runs the C command. */
    private static Job hidden(int ranks, String inC, List<String> inJava) {
        String script = "if [ \"${OMPI_COMM_WORLD_RANK:-$PMI_RANK}\" = 1 ]; then exec $0; else exec \"$@\"; fi";
        return launch(ranks, join(List.of("sh", "-c", script, inC), inJava));
    }

    private static Job launch(int ranks, List<String> words) {
        return Job.command(MpiLauncher.of(MpiLauncher.findLibrary())
                .command(ranks, ROOM, words)
                .toArray(String[]::new));
    }

    private static List<String> java(List<String> options, Class<?> main, List<String> arguments) {
        return join(
                join(List.of(Job.JAVA, "--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"), options),
                join(List.of("-cp", System.getProperty("java.class.path"), main.getName()), arguments));
    }

    private static List<String> join(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** Intel's runtime has no header, so it takes that of Debian's MPICH, whose ABI it has. */
    private String compile(String name) {
        Skip.onRows("its runtime package has no header for this ABI", "impi-abi");
        Path library = MpiLauncher.findLibrary();
        Path folder = library.getParent();
        String machine = (System.getProperty("os.arch").equals("amd64") ? "x86_64" : "aarch64") + "-linux-gnu";
        Path debian = Path.of("/usr/include", machine, ROW.equals("impi") ? "mpich" : ROW);
        Path include = Files.exists(debian) ? debian : folder.resolveSibling("include");
        Skip.unlessInstalled(Files.exists(include.resolve("mpi.h")), "mpi.h");
        String program = directory.resolve(name).toString();
        Job.command(
                        "gcc",
                        "-o",
                        program,
                        "-O1",
                        "-I" + include,
                        ROW.endsWith("-abi") ? "-DMPI_ABI" : "-UMPI_ABI",
                        "src/test/c/" + name + ".c",
                        library.toString(),
                        "-Wl,-rpath," + folder)
                .run()
                .succeeded();
        return program;
    }
}
