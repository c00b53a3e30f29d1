package io.gatun.bench.report;

import java.util.Arrays;

/** A median, between its lower and upper quartile. */
public record Spread(double low, double median, double high) {
    public static Spread of(double[] values) {
        return new Spread(percentile(values, 25), percentile(values, 50), percentile(values, 75));
    }

    /** Returns the least of the values that so many percent of them do not exceed. */
    static double percentile(double[] values, double percent) {
        double[] sorted = values.clone();
        Arrays.sort(sorted);
        return sorted[Math.max(1, (int) Math.ceil(percent * sorted.length / 100)) - 1];
    }
}
