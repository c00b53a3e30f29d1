package io.gatun.tests.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.samples.Shuffle;
import io.gatun.tests.Job;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.UcxContext;
import io.gatun.ucx.Worker;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** UCX and MPI in one process, on each MPI library. */
class WithMpiTest {
    /** Opens UCX before MPI, shuffles with a second context while MPI runs, and uses the first after MPI has finished. */
    static final class UcxFirst {
        public static void main(String[] args) {
            try (UcxContext context = UcxContext.open()) {
                Worker worker = context.newWorker();
                Shuffle.main(args);
                byte[] in = new byte[2];
                worker.connect(worker.address()).tagSend(UcxBuffer.of(new byte[] {4, 2}), 1);
                worker.tagRecv(UcxBuffer.of(in), 1, Worker.EXACT_TAG).await();
                System.out.println("afterwards " + Arrays.toString(in));
            }
        }
    }

    @Test
    void theShuffleSampleStartsMpiFirstAndMatchesItsSerialResult() {
        assertThat(Job.ranks(3, Shuffle.class, "400000")
                        .jvmOptions("-XX:TieredStopAtLevel=1")
                        .run()
                        .succeeded())
                .isEqualTo("1200000 keys on 3 ranks: matches the serial result\n");
    }

    @Test
    void ucxCanStartBeforeMpiAndOutliveIt() {
        assertThat(Job.ranks(2, UcxFirst.class, "1")
                        .jvmOptions("-XX:TieredStopAtLevel=1")
                        .run()
                        .succeeded()
                        .lines())
                .containsExactlyInAnyOrder(
                        "2 keys on 2 ranks: matches the serial result", "afterwards [4, 2]", "afterwards [4, 2]");
    }
}
