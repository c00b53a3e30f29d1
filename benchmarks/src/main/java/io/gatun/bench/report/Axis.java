package io.gatun.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.DoubleSummaryStatistics;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;

/**
 * An axis of a {@link Chart}, from the pixel of its first tick to that of its last.
 *
 * @param scale what is spaced evenly along it
 * @param ticks the label of each marked value; at least two
 */
record Axis(DoubleUnaryOperator scale, NavigableMap<Double, String> ticks, double from, double to) {
    private static final int MOST_TICKS = 7;

    /** Powers of two. An empty message goes one step before one byte. */
    static Axis ofSizes(DoubleSummaryStatistics sizes, double from, double to) {
        DoubleUnaryOperator log = size -> size < 1 ? -1 : Math.log(size) / Math.log(2);
        int low = sizes.getMin() < 1 ? -1 : Math.getExponent(sizes.getMin());
        int high = Math.max(low + 1, sizes.getMax() < 1 ? 0 : Math.getExponent(2 * sizes.getMax() - 1));
        int step = Math.ceilDiv(high - low, MOST_TICKS);
        NavigableMap<Double, String> ticks = new TreeMap<>();
        for (int power = high; power > low + step / 2; power -= step) {
            ticks.put((double) (1L << power), bytes(1L << power));
        }
        ticks.put(low < 0 ? 0.0 : (double) (1L << low), bytes(low < 0 ? 0 : 1L << low));
        return new Axis(log, ticks, from, to);
    }

    /** Logarithmic if the values, which are positive, span more than a factor of ten. */
    static Axis ofValues(DoubleSummaryStatistics values, double from, double to) {
        double min = values.getMin();
        double max = values.getMax();
        NavigableMap<Double, String> ticks = new TreeMap<>();
        if (max > 10 * min) {
            for (int power = (int) Math.floor(Math.log10(min)); power <= Math.ceil(Math.log10(max)); power++) {
                ticks.put(Math.pow(10, power), number(Math.pow(10, power)));
            }
            return new Axis(Math::log, ticks, from, to);
        }
        double least = Math.max(max - min, max / 10) / (MOST_TICKS - 1);
        double decade = Math.pow(10, Math.floor(Math.log10(least)));
        double step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
        for (long i = (long) Math.ceil(min / step) - 1; i <= Math.floor(max / step) + 1; i++) {
            ticks.put(i * step, number(i * step));
        }
        return new Axis(value -> value, ticks, from, to);
    }

    double at(double value) {
        double first = scale.applyAsDouble(ticks.firstKey());
        return from
                + (to - from) * (scale.applyAsDouble(value) - first) / (scale.applyAsDouble(ticks.lastKey()) - first);
    }

    private static String number(double value) {
        return new BigDecimal(value, new MathContext(6)).stripTrailingZeros().toPlainString();
    }

    private static String bytes(long size) {
        return size >= 1 << 20 ? (size >> 20) + " MiB" : size >= 1 << 10 ? (size >> 10) + " KiB" : size + " B";
    }
}
