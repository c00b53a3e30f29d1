package io.gatun.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.loader.MpiLauncher;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Request;
import io.gatun.tests.Job;
import io.gatun.tests.insight.Debugger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code gatun run} shows of each rank, under each library's launcher. */
class HangTest {
    static final class Program {
        public static void main(String[] args) {
            Mpi.run(mpi -> {
                Comm world = mpi.world();
                System.out.println(System.getProperty("name") + " " + args[0]);
                if (args.length == 1 && world.rank() == 0) {
                    world.iSend(Buf.of(new int[1]), Mpi.PROC_NULL, 3).await();
                    var _ = world.iRecv(Buf.of(new int[2]), Mpi.ANY_SOURCE, 4);
                    // More at once than the report has places for, none of which may push that one out.
                    Request[] many = new Request[5000];
                    Arrays.setAll(many, _ -> world.iSend(Buf.of(new int[1]), Mpi.PROC_NULL, 3));
                    Request.awaitAll(many);
                    world.recv(Buf.of(new double[1000]), 1, 5);
                } else if (args.length == 1) {
                    System.out.print("no end of line");
                    Thread.sleep(60_000);
                }
            });
        }
    }

    private static Job run(List<String> options, String... arguments) {
        return Cli.gatun(Stream.of(
                        List.of("run", "-n", "2", "-cp", Cli.TEST_CLASSES, "-J-Dname=r{rank}-{rank}"),
                        options,
                        List.of(Program.class.getName(), "{rank}"),
                        List.of(arguments))
                .flatMap(List::stream)
                .toArray(String[]::new));
    }

    @Test
    void aStalledRankSaysWhatItWaitsForAndAgainWhenItIsToldToEnd() {
        try (Job.Running job = run(List.of("--prefix", "--stall", "1")).start()) {
            job.awaitOutput("pending:");
            if (MpiLauncher.of(MpiLauncher.findLibrary()).kind() != MpiLauncher.Kind.OPEN_MPI) {
                // From version 5, that launcher itself holds a line until it ends.
                job.awaitOutput("[1] no end of line");
            }
            job.process().destroy();
            String output = job.await().output().replaceAll("\\S+\\(HangTest.java:\\d+\\)", "HERE");
            String waits = """
                    [0] rank 0:   thread "main" is in recv(from rank 1, tag 5, 8,000 bytes, on the world) at HERE
                    [0] rank 0:   pending: iRecv(from any rank, tag 4, 8 bytes, on the world)
                    """;
            assertThat(output)
                    .contains("[0] r0-0 {rank}\n", "[1] r1-1 {rank}\n")
                    .contains("has waited 1 s, and goes on\n" + waits)
                    .doesNotContain("iSend");
            assertThat(output.replace("[0] ", ""))
                    .contains("SIGTERM\n" + waits.replace("[0] ", ""))
                    .contains("rank 1:   thread \"main\" is outside MPI, at HERE");
        }
    }

    @Test
    @Tag("once")
    void eachRankHasALogAndOneWaitsForADebugger(@TempDir Path folder) throws Exception {
        Path logs = folder.resolve("two $words");
        try (Job.Running job = run(List.of("--log", logs.toString(), "--debug", "1:25006"), "end")
                .start()) {
            assertThat(Debugger.visit(25_006)).isTrue();
            assertThat(job.await().succeeded()).doesNotContain("{rank}");
        }
        assertThat(Files.readString(logs.resolve("rank-0.log")))
                .contains("r0-0")
                .doesNotContain("Listening");
        assertThat(Files.readString(logs.resolve("rank-1.log"))).contains("r1-1", "Listening");
        assertThat(run(List.of("--debug", "2")).run().output()).contains("needs a rank from 0 to 1");
    }
}
