package io.gatun.tests.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.tests.Job;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Makes each call with no stack, and then with a frame more each time, so that it overflows at every point in turn. */
@Tag("once")
class StackOverflowTest {
    /** The argument is how often each call is made beforehand. */
    static final class Diver {
        private static final int ENOUGH = 20;

        private static int succeeded;
        private static Throwable wrong;

        public static void main(String[] args) {
            Mpi.run(mpi -> {
                try (Op sum = Op.ofDoubles(Double::sum, true)) {
                    for (int length : new int[] {100, 4096}) {
                        tryEach(mpi.world(), sum, length, Integer.parseInt(args[0]));
                    }
                }
            });
            System.out.println("all right");
        }

        private static void tryEach(Comm comm, Op sum, int length, int warmUp) {
            double[] out = new double[length];
            double[] in = new double[length];
            Arrays.setAll(out, i -> i + 1);
            Buf from = Buf.of(out);
            Buf to = Buf.of(in);
            List<Runnable> calls = List.of(
                    () -> comm.sendRecv(from, 0, 0, to, 0, 0),
                    () -> comm.allReduce(from, to, Op.SUM),
                    () -> comm.iAllGather(from, to).await(),
                    () -> sum.reduceLocal(from, to));
            for (Runnable call : calls) {
                for (int i = 0; i < warmUp; i++) {
                    call.run();
                }
                for (int i = 0; i < 3; i++) {
                    succeeded = 0;
                    dive(call);
                }
                if (wrong != null) {
                    throw new AssertionError(wrong);
                }
                Arrays.fill(in, 0);
                call.run();
                assertArrayEquals(out, in);
            }
        }

        @SuppressWarnings("InfiniteRecursion") // The overflow ends it.
        private static void dive(Runnable call) {
            try {
                dive(call);
            } catch (StackOverflowError _) {
                // This is the deepest frame.
            }
            try {
                if (succeeded < ENOUGH) {
                    call.run();
                    succeeded++;
                }
            } catch (StackOverflowError _) {
                // The caller has a frame more.
            } catch (Throwable e) {
                wrong = e;
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "5000"})
    void theJvmAndLaterCallsSurvive(String warmUp) {
        assertThat(Job.java(Diver.class, warmUp)
                        .jvmOptions(Job.OPTIMISED, "-XX:+UseG1GC", "-Xss256k", "-XX:MaxJavaStackTraceDepth=12")
                        .run()
                        .succeeded())
                .contains("all right");
    }
}
