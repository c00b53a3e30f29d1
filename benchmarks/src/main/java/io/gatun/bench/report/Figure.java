package io.gatun.bench.report;

import io.gatun.bench.harness.Pairing.Times;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One contender's result at one size, in its table's unit.
 *
 * @param mean that of all timed iterations, as OSU reports it
 * @param median that of the median batch
 * @param best the mean of the fastest rank, where all ranks are timed
 * @param worst that of the slowest
 * @param allocatedBytes Java heap per operation, on the timing thread
 * @param ratioToC this figure over C's, round by round
 */
public record Figure(
        String contender,
        double mean,
        double median,
        double best,
        double worst,
        double operationsPerSecond,
        double allocatedBytes,
        @Nullable Spread ratioToC) {

    /** {@code c} is the C twin's, if it ran. */
    public static Figure of(Times own, @Nullable Times c, Metric metric, long size) {
        Spread ratio = null;
        if (c != null && !c.name().equals(own.name())) {
            double[] slower = new double[own.rounds().length];
            Arrays.setAll(slower, round -> own.rounds()[round] / c.rounds()[round]);
            ratio = Spread.of(
                    metric.isRate()
                            ? Arrays.stream(slower).map(factor -> 1 / factor).toArray()
                            : slower);
        }
        return new Figure(
                own.name(),
                metric.of(own.mean(), size),
                metric.of(Spread.percentile(own.rounds(), 50), size),
                metric.of(own.fastestRank(), size),
                metric.of(own.slowestRank(), size),
                1e9 / own.mean(),
                own.allocatedBytes(),
                ratio);
    }
}
