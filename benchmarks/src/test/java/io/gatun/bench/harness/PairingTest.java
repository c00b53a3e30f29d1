package io.gatun.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.bench.harness.Pairing.Effort;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PairingTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 9, 10, 9973, 10_000_000, Integer.MAX_VALUE})
    void theIterationsAskedForAreSplitEvenlyAndExactly(int iterations) {
        for (double estimate : new double[] {1, 300, 1e9}) {
            IntSummaryStatistics batches = Arrays.stream(
                            Pairing.batches(new Effort(iterations, 0, 0, 0, false), estimate, 500_000))
                    .summaryStatistics();

            assertThat(batches.getSum()).isEqualTo(iterations);
            assertThat(batches.getMin()).isPositive().isGreaterThanOrEqualTo(batches.getMax() - 1);
        }
    }

    @Test
    void aTimeIsFilledWithBatchesOfTheLengthAskedFor() {
        assertThat(Pairing.batches(new Effort(0, 200_000_000, 0, 0, false), 500, 500_000))
                .hasSize(400)
                .containsOnly(1000);
    }
}
