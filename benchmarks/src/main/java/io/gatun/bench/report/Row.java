package io.gatun.bench.report;

import io.gatun.bench.harness.Contender;
import io.gatun.bench.harness.Pairing.Outcome;
import io.gatun.bench.harness.Pairing.Times;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The results at one message size.
 *
 * @param valid whether every contender's data arrived whole; null if that was not checked
 * @param percentiles of Java's single iterations: {@code P99} is the figure that 99% of them matched or beat
 * @param figures Java's first
 */
public record Row(
        long size, long iterations, @Nullable Boolean valid, Map<String, Double> percentiles, List<Figure> figures) {

    public static Row of(long size, Metric metric, Outcome outcome, List<Double> percents, @Nullable Boolean valid) {
        Times c = outcome.times().stream()
                .filter(times -> times.name().equals(Contender.C))
                .findFirst()
                .orElse(null);
        Map<String, Double> percentiles = new LinkedHashMap<>();
        for (double percent : percents) {
            percentiles.put(
                    "P" + BigDecimal.valueOf(percent).stripTrailingZeros().toPlainString(),
                    metric.of(Spread.percentile(outcome.singles(), percent), size));
        }
        List<Figure> figures = outcome.times().stream()
                .map(times -> Figure.of(times, c, metric, size))
                .toList();
        return new Row(size, outcome.iterations(), valid, percentiles, figures);
    }

    public Optional<Figure> figure(String contender) {
        return figures.stream()
                .filter(figure -> figure.contender().equals(contender))
                .findFirst();
    }
}
