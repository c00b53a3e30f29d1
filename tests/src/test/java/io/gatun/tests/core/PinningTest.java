package io.gatun.tests.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gatun.loader.internal.memory.Pins;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Request;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.Job;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The same results on every collector, whether arrays are pinned or staged. */
class PinningTest {
    private static String stress(boolean pins, int rounds, String options) {
        String output = Job.ranks(2, PinStress.class, Boolean.toString(pins), Integer.toString(rounds))
                .jvmOptions("-Xms8m", "-Xmx256m", "-XX:MinHeapFreeRatio=5", "-XX:MaxHeapFreeRatio=10")
                .jvmOptions(options.split(" ", -1))
                .run()
                .succeeded();
        assertThat(output).contains("rank 0 checked every element", "rank 1 checked every element");
        return output;
    }

    @Test
    void g1PinsWhileItsHeapGrowsAndShrinks() {
        assertThat(stress(true, 4, "-XX:+UseG1GC")).doesNotContain("had 1 sizes");
    }

    @Tag("once")
    @ParameterizedTest
    @CsvSource({
        "true, -XX:+UseShenandoahGC -XX:ShenandoahGCMode=satb",
        "true, -XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational",
        "false, -XX:+UseSerialGC",
        "false, -XX:+UseParallelGC",
        "false, -XX:+UseZGC",
        "false, -XX:+UseG1GC -Xcheck:jni",
        "false, -XX:+UseG1GC -Dgatun.pin=false"
    })
    void otherCollectorsPinOnlyWhereThatIsSafe(boolean pins, String options) {
        stress(pins, pins ? 4 : 2, options);
    }

    @Tag("once")
    @MpiTest(
            ranks = 1,
            jvmOptions = {"-XX:+UseG1GC", "-Xms64m", "-Xmx64m"})
    void anArrayStaysPinnedUntilItsLastOperationEnds(Comm comm) {
        int parts = 20;
        int[] in = new int[parts * 2500];
        Request[] requests = IntStream.range(0, parts)
                .mapToObj(i -> comm.iRecv(Buf.of(in, i * 2500, 2500), 0, i))
                .toArray(Request[]::new);
        for (int i = 0; i < parts; i++) {
            assertEquals(1, Pins.held());
            System.gc();
            comm.send(Buf.of(IntStream.range(i * 2500, (i + 1) * 2500).toArray()), 0, i);
            requests[i].await();
        }
        assertArrayEquals(IntStream.range(0, in.length).toArray(), in);
        assertEquals(0, Pins.held());
    }

    /** Posts receives all over a filling heap, empties it, and then needs most of it in one piece. */
    static final class Scattered {
        private static volatile Object sink;

        public static void main(String[] args) {
            Mpi.run(mpi -> {
                for (int length : new int[] {1 << 10, 1 << 17}) {
                    scatter(mpi.world(), length);
                }
                // In the middle of the heap.
                sink = new byte[(int) (Runtime.getRuntime().maxMemory() / 2)];
                Request large = mpi.world().iRecv(Buf.of(new byte[8 << 20]), 0, 0);
                assertEquals(1, Pins.held());
                mpi.world().send(Buf.NONE, 0, 0);
                large.await();
                System.out.println("all right");
            });
        }

        private static void scatter(Comm comm, int length) {
            long heap = Runtime.getRuntime().maxMemory();
            long[][] in = new long[16][];
            Request[] requests = new Request[in.length];
            List<byte[]> ballast = new ArrayList<>();
            for (int i = 0; i < in.length; i++) {
                while (ballast.size() < heap * 6 / 10 / 4096 * i / in.length) {
                    ballast.add(new byte[4080]);
                }
                in[i] = new long[length];
                requests[i] = comm.iRecv(Buf.of(in[i]), 0, i);
            }
            ballast.clear();
            sink = new byte[(int) (heap * 7 / 10)];
            sink = null;
            for (int i = 0; i < in.length; i++) {
                long[] out = LongStream.range(i, i + length).toArray();
                comm.send(Buf.of(out), 0, i);
                requests[i].await();
                assertArrayEquals(out, in[i]);
            }
        }
    }

    @Tag("once")
    @ParameterizedTest
    @ValueSource(strings = {"-Xms16m", "-Xms512m"})
    void pinsLeaveANearlyEmptyHeapInOnePiece(String start) {
        assertThat(Job.java(Scattered.class)
                        .jvmOptions("-XX:+UseG1GC", "-Xmx512m", start)
                        .run()
                        .succeeded())
                .contains("all right");
    }

    @Tag("once")
    @MpiTest(
            ranks = 1,
            jvmOptions = {"-XX:+UseG1GC", "-Xms64m", "-Xmx64m"})
    void pastTheBoundOnPinsArraysAreStaged(Comm comm) {
        int[][] in = new int[100][3000];
        Request[] requests =
                Arrays.stream(in).map(row -> comm.iRecv(Buf.of(row), 0, 0)).toArray(Request[]::new);
        assertThat(Pins.held()).isBetween(1, 8);
        for (int i = 0; i < in.length; i++) {
            comm.send(Buf.of(IntStream.range(i, i + 3000).toArray()), 0, 0);
        }
        Request.awaitAll(requests);
        for (int i = 0; i < in.length; i++) {
            assertArrayEquals(IntStream.range(i, i + 3000).toArray(), in[i]);
        }
        assertEquals(0, Pins.held());
    }
}
