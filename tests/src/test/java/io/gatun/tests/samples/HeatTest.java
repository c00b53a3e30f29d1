package io.gatun.tests.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.samples.Checkpoint;
import io.gatun.samples.Heat;
import io.gatun.samples.Plate;
import io.gatun.tests.Job;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeatTest {
    @TempDir
    Path folder;

    /** Steps a whole plate with no MPI. */
    private static double[] serially(double[] start, int n, long steps) {
        double[] u = start;
        for (long step = 0; step < steps; step++) {
            double[] old = u;
            u = new double[n * n];
            for (int at = 0; at < u.length; at++) {
                double above = at < n ? 0 : old[at - n];
                double below = at >= u.length - n ? 0 : old[at + n];
                double left = at % n == 0 ? 0 : old[at - 1];
                double right = at % n == n - 1 ? 0 : old[at + 1];
                u[at] = (old[at] + above + below + left + right) / 5;
            }
        }
        return u;
    }

    private static double[] after(Plate plate, int steps) {
        for (int step = 0; step < steps; step++) {
            plate.step();
        }
        return plate.gather();
    }

    @MpiTest(ranks = 4)
    @Tag("once")
    void aGridOfTwoByTwoGivesTheSerialBits(Comm comm) {
        try (Plate plate = new Plate(comm, 13)) {
            double[] start = plate.gather();
            assertThat(after(plate, 20)).isEqualTo(comm.rank() == 0 ? serially(start, 13, 20) : new double[0]);
        }
    }

    @MpiTest(ranks = 3)
    void aCheckpointGoesOnWithAnotherRankCount(Comm comm) throws IOException {
        Path checkpoint = folder.resolve("checkpoint");
        double[] start;
        try (Plate plate = new Plate(comm, 13)) {
            start = plate.gather();
            after(plate, 5);
            Checkpoint.save(plate, checkpoint);
        }
        comm.barrier();
        try (Comm fewer = comm.split(comm.rank() < 2 ? 0 : Mpi.UNDEFINED, 0)) {
            if (!fewer.isNull()) {
                try (Plate plate = new Plate(fewer, 13)) {
                    Checkpoint.restore(plate, checkpoint);
                    assertThat(after(plate, 7)).isEqualTo(comm.rank() == 0 ? serially(start, 13, 12) : new double[0]);
                    assertThat(plate.steps()).isEqualTo(12);
                }
            }
        }
    }

    /** With Open MPI 4.1's data sieving, many saves lose some of the last rank's points. */
    @MpiTest(ranks = 3)
    void everySaveHoldsEveryRanksPoints(Comm comm) throws IOException {
        Path checkpoint = folder.resolve("checkpoint");
        int rounds = System.getenv().getOrDefault("GATUN_TEST_ROW", "").startsWith("openmpi") ? 40 : 2;
        int wrong = 0;
        try (Plate plate = new Plate(comm, 13)) {
            for (int round = 0; round < rounds; round++) {
                double[] points = after(plate, 1);
                Checkpoint.save(plate, checkpoint);
                if (comm.rank() == 0) {
                    double[] saved = new double[points.length];
                    ByteBuffer.wrap(Files.readAllBytes(checkpoint))
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .position(32)
                            .asDoubleBuffer()
                            .get(saved);
                    wrong += Arrays.equals(saved, points) ? 0 : 1;
                }
            }
        }
        assertThat(wrong).as("wrong saves of %d", rounds).isZero();
    }

    private static byte[] file(long version, long n, double... points) {
        ByteBuffer bytes = ByteBuffer.allocate(32 + 8 * points.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.put("GATUNHT\n".getBytes(StandardCharsets.US_ASCII))
                .putLong(version)
                .putLong(n)
                .putLong(9);
        bytes.asDoubleBuffer().put(points);
        return bytes.array();
    }

    @MpiTest(ranks = 1)
    void formatOneOpensAndAnythingElseIsRefused(Comm comm) throws IOException {
        Path path = folder.resolve("checkpoint");
        try (Plate plate = new Plate(comm, 2)) {
            Checkpoint.restore(plate, Files.write(path, file(1, 2, 1, 2, 3, 4)));
            assertThatThrownBy(() -> Checkpoint.restore(plate, Files.write(path, new byte[0])))
                    .hasMessageContaining("not a heat checkpoint");
            assertThatThrownBy(() -> Checkpoint.restore(plate, Files.write(path, file(2, 2, 0, 0, 0, 0))))
                    .hasMessageContaining("has format 2");
            assertThatThrownBy(() -> Checkpoint.restore(plate, Files.write(path, file(1, 1, 0))))
                    .hasMessageContaining("1 points a side, not 2");
            assertThatThrownBy(() -> Checkpoint.restore(plate, Files.write(path, file(1, 2, 0, 0, 0))))
                    .hasMessageContaining("damaged");
            assertThat(plate.gather()).containsExactly(1, 2, 3, 4);
            assertThat(plate.steps()).isEqualTo(9);
        }
    }

    /** Wherever the kill lands, the file is a whole checkpoint; the link shows that the old one is never written to. */
    @Test
    @Tag("once")
    void aWarnedJobThatIsKilledWhileWritingGoesOnFromAWholeCheckpoint() throws Exception {
        Path checkpoint = folder.resolve("heat.checkpoint");
        Path part = folder.resolve("heat.checkpoint.part");
        Path link = folder.resolve("link");
        byte[] first;
        try (Job.Running job =
                Job.ranks(2, Heat.class, "200", "1000000000", folder.toString()).start()) {
            job.awaitOutput("starting at step 0");
            warn(job.process().toHandle());
            job.awaitOutput("checkpoint at step");
            first = Files.readAllBytes(Files.createLink(link, checkpoint));
            var ranks = job.jvms();
            warn(ranks.getLast());
            long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
            while (!Files.exists(part) && Files.isSameFile(checkpoint, link)) {
                assertThat(System.nanoTime() - deadline)
                        .as("no second checkpoint")
                        .isNegative();
                Thread.onSpinWait();
            }
            ranks.forEach(ProcessHandle::destroyForcibly);
            job.await();
        }
        assertThat(link).hasBinaryContent(first);

        ByteBuffer saved = ByteBuffer.wrap(Files.readAllBytes(checkpoint)).order(ByteOrder.LITTLE_ENDIAN);
        long step = saved.getLong(24);
        assertThat(Job.ranks(3, Heat.class, "200", "" + (step + 50), folder.toString())
                        .run()
                        .succeeded())
                .contains("starting at step " + step);

        double[] points = new double[200 * 200];
        saved.position(32).asDoubleBuffer().get(points);
        double[] expected = serially(points, 200, 50);
        double hottest = Arrays.stream(expected).max().orElseThrow();
        BufferedImage image = ImageIO.read(folder.resolve("heat.png").toFile());
        for (int at = 0; at < expected.length; at++) {
            int rgb = image.getRGB(at % 200, at / 200);
            int glow = ((rgb >> 16) & 255) + ((rgb >> 8) & 255) + (rgb & 255);
            assertThat((long) glow).isEqualTo(Math.round(765 * expected[at] / hottest));
        }
    }

    private static void warn(ProcessHandle process) {
        Job.command("sh", "-c", "kill -USR1 " + process.pid()).run().succeeded();
    }
}
