package io.gatun.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.mpi.Mpi;
import io.gatun.tests.Job;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code gatun run} under each library's own launcher. */
class RunTest {
    private static final List<String> AWKWARD = List.of(
            "wait",
            "two words",
            "",
            "it's",
            "\"q\"",
            "$HOME",
            ":",
            "--mca",
            "pml",
            "none",
            "-n",
            "--",
            "%d",
            "@file",
            "*");

    private static Job.Running start(List<String> wrapper, List<String> options, List<String> arguments) {
        String[] words = Stream.of(
                        List.of("run", "-n", "2", "-cp", Cli.TEST_CLASSES),
                        options,
                        List.of(Probe.class.getName()),
                        arguments)
                .flatMap(List::stream)
                .toArray(String[]::new);
        Job.Running job = Cli.under(wrapper, words).start();
        try {
            job.awaitOutput("rank 0 of 2");
            job.awaitOutput("rank 1 of 2");
        } catch (AssertionError e) {
            job.close();
            throw e;
        }
        return job;
    }

    private static void signal(String name, Job.Running job) {
        Job.command("kill", "-" + name, Long.toString(job.process().pid()))
                .run()
                .succeeded();
    }

    @Test
    void theRanksStatusComesBack() {
        Job.Result result = Cli.gatun("run", "-n", "2", "-cp", Cli.TEST_CLASSES, Probe.class.getName(), "seven")
                .run();
        assertThat(result.status()).as(result.output()).isEqualTo(7);
    }

    /** The first to make the file fails, and the other waits in MPI's start. */
    static final class Early {
        public static void main(String[] args) throws IOException {
            if (new File(args[0]).createNewFile()) {
                System.err.println("no input");
                System.exit(3);
            }
            Mpi.run(mpi -> mpi.world().barrier());
        }
    }

    @Test
    void aRankThatFailsBeforeMpiStartsEndsTheJob(@TempDir Path folder) {
        String first = folder.resolve("first").toString();
        for (Job job : List.of(
                Cli.gatun("run", "-n", "2", "-cp", Cli.TEST_CLASSES, Early.class.getName(), first),
                Cli.gatun(
                        "run",
                        "--with",
                        "sh -c 'echo no input >&2; exit 3'",
                        "-cp",
                        Cli.TEST_CLASSES,
                        Part.class.getName()))) {
            Job.Result result = job.run();
            assertThat(result.status()).as(result.output()).isEqualTo(3);
            assertThat(result.output()).contains("no input");
        }
    }

    static final class Part {
        public static void main(String[] args) {
            Mpi.run(mpi -> System.out.print(
                    "rank " + mpi.world().rank() + " of " + mpi.world().size() + ": " + List.of(args) + ", mixed "
                            + System.getProperty("gatun.mpi.mixed") + "\n"));
        }
    }

    /** Returns a {@code --with} whose program the command does not know to be Java. */
    static String otherPart(String arguments) {
        return "'" + Job.JAVA
                + "' -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED -Dgatun.mpi.mixed=true -cp '"
                + System.getProperty("java.class.path") + "' " + Part.class.getName() + " " + arguments;
    }

    @Test
    void otherProgramsFollowTheJavaRanksInOneWorld() {
        String other = "-n 2 " + otherPart(": --mca 'a $b'");

        assertThat(Cli.gatun("run", "--with", other, "-cp", Cli.TEST_CLASSES, Part.class.getName(), ":")
                        .run()
                        .succeeded()
                        .lines())
                .containsExactlyInAnyOrder(
                        "rank 0 of 3: [:], mixed true",
                        "rank 1 of 3: [:, --mca, a $b], mixed true",
                        "rank 2 of 3: [:, --mca, a $b], mixed true");
    }

    @Test
    void ranksArePlacedAndGetTheirArgumentsAndSigusr1() {
        Cli.requireTwoCores();
        try (Job.Running job = start(List.of(), List.of("--map-by", "package"), AWKWARD)) {
            signal("USR1", job);
            Job.Result result = job.await();

            assertThat(result.succeeded()).contains("signalled 0", "signalled 1");
            List<String> ranks = result.output()
                    .lines()
                    .filter(line -> line.startsWith("rank "))
                    .toList();
            assertThat(ranks)
                    .hasSize(2)
                    .allSatisfy(line ->
                            assertThat(line).contains("; G1 ", "; heap 25%;").endsWith("arguments " + AWKWARD));
            assertThat(ranks.stream().map(line -> line.replaceAll(".*; cpus (.*?);.*", "$1")))
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void ctrlCLeavesNoRankBehind() throws Exception {
        // A shell starts a background job with SIGINT ignored, and this test may be running as one.
        try (Job.Running job = start(List.of("env", "--default-signal=INT"), List.of(), List.of("wait"))) {
            List<ProcessHandle> ranks = job.jvms();
            assertThat(ranks).hasSize(2);

            signal("INT", job);
            job.await();

            for (ProcessHandle rank : ranks) {
                // A zombie that waits for init to reap it has no command.
                for (int tries = 0; rank.info().command().isPresent() && tries < 300; tries++) {
                    TimeUnit.MILLISECONDS.sleep(100);
                }
                assertThat(rank.info().command()).isEmpty();
            }
        }
    }
}
