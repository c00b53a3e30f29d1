package io.gatun.tests.compat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gatun.tests.Job;
import io.gatun.tests.compat.old.Chapter;
import io.gatun.tests.compat.old.OldProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Old programs on each library. */
class OldProgramTest {
    /** For JVMs that share two cores and run each line once. */
    static final String[] QUICK_START = {"-XX:TieredStopAtLevel=1", "-XX:+UseG1GC"};

    @Test
    void everyChapterGivesItsExpectedValues(@TempDir Path folder) throws IOException {
        Job.ranks(Chapter.RANKS, OldProgram.class, folder.toString(), Protections.class.getName())
                .jvmOptions(QUICK_START)
                .run()
                .succeeded();

        List<String> lines = output(folder);
        assertTrue(lines.stream().anyMatch(line -> line.contains("Protections: ")));
    }

    /** Returns what all the ranks wrote, after checking that each value is the one that the program expected. */
    static List<String> output(Path folder) throws IOException {
        List<String> lines = new ArrayList<>();
        for (int rank = 0; rank < Chapter.RANKS; rank++) {
            for (String line : Files.readAllLines(folder.resolve("rank" + rank))) {
                lines.add("rank " + rank + ": " + line);
            }
        }
        assertEquals(
                List.of(), lines.stream().filter(line -> line.contains("WRONG")).toList());
        assertTrue(lines.size() > 200 * Chapter.RANKS, "only " + lines.size() + " checks ran");
        return lines;
    }

    @Test
    void theDefaultErrorHandlerEndsTheJob() {
        Job.Result result = Job.ranks(2, BadRank.class).jvmOptions(QUICK_START).run();

        assertNotEquals(0, result.status(), result.output());
        assertTrue(result.output().contains("rank 1: send was given rank 5"), result.output());
        assertTrue(result.output().contains("setErrhandler(MPI.ERRORS_RETURN)"), result.output());
        assertFalse(result.output().contains("went on"), result.output());
    }

    static final class BadRank {
        static void main(String[] args) throws MPIException {
            MPI.Init(args);
            try {
                if (MPI.COMM_WORLD.getRank() == 1) {
                    MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 5, 0);
                }
            } catch (MPIException e) {
                System.out.println("went on");
            }
            MPI.COMM_WORLD.barrier();
            MPI.Finalize();
        }
    }
}
