package io.gatun.bench.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.bench.harness.Pairing.Outcome;
import io.gatun.bench.harness.Pairing.Times;
import io.gatun.bench.report.Environment;
import io.gatun.bench.report.Metric;
import io.gatun.bench.report.Report;
import io.gatun.bench.report.Row;
import io.gatun.bench.report.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TargetTest {
    private static Row row(Metric metric, long size, double javaNanos, double cNanos) {
        List<Times> times = List.of(
                new Times("Java", new double[] {javaNanos}, javaNanos, 1, 1, 24),
                new Times("C", new double[] {cNanos}, cNanos, 1, 1, 0));
        return Row.of(size, metric, new Outcome(1, times, new double[0]), List.of(), null);
    }

    private static String cell(Target target, Row... rows) {
        Table table = new Table("", "", "", "", "", Metric.LATENCY, List.of(rows));
        return target.cell(new Report(new Environment("", "", "", "", "", ""), List.of(table)));
    }

    @Test
    void aCellShowsTheWorstSizeAndAMissIsBold() {
        assertThat(cell(Target.LATENCY, row(Metric.LATENCY, 8, 210, 200))).isEqualTo("1.05 (C: 0.20 us)");
        assertThat(cell(Target.LARGE, row(Metric.LATENCY, 4096, 1030, 1000), row(Metric.LATENCY, 8192, 2000, 2000)))
                .isEqualTo("**1.03** at 4 KiB (C: 1.00 us)");
        assertThat(cell(Target.RATE, row(Metric.MESSAGE_RATE, 8, 105, 100))).isEqualTo("0.95 (C: 10.0 million/s)");
        assertThat(cell(Target.RATE, row(Metric.MESSAGE_RATE, 8, 125, 100))).startsWith("**0.80**");
        assertThat(cell(Target.STARTUP, row(Metric.TIME, 8, 7e8, 4e8))).isEqualTo("**+0.30 s** (C: 0.40 s)");
        assertThat(cell(Target.ALLOCATION, row(Metric.LATENCY, 8, 1, 1))).startsWith("**24 bytes**");
    }

    @Test
    void anUpdateReplacesThePagesTableAndNothingElse() throws IOException {
        String page = Files.readString(Path.of("../docs/performance.md"));

        String updated = PerformanceTable.replaceBlock(PerformanceTable.replaceBlock(page, "first\n"), "second\n");

        assertThat(updated)
                .startsWith(page.substring(0, page.indexOf("| case |")) + "second\n")
                .endsWith(page.substring(page.lastIndexOf("<!--")))
                .doesNotContain("| case |");
    }
}
