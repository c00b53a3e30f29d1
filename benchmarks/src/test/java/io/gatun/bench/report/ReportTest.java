package io.gatun.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.bench.harness.Pairing.Outcome;
import io.gatun.bench.harness.Pairing.Times;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;

class ReportTest {
    private static final Environment WHERE =
            new Environment("=MPI <1> & \"2\"", "rank 0, 1", "JVM\nsecond line", "CPU", "", "today");

    /** The machine is ten times slower in the last two rounds, and Java alone has a hiccup in the first. */
    private static Row row(Metric metric, long size) {
        Times java = new Times("Java", new double[] {9000, 1100, 1200, 12_500, 13_000}, 2000, 1500, 2500, 0);
        Times c = new Times("C", new double[] {1000, 1000, 1000, 10_000, 10_000}, 1600, 1600, 1600, 0);
        double[] singles = IntStream.rangeClosed(1, 100)
                .mapToDouble(i -> 100.0 * (101 - i))
                .toArray();
        return Row.of(size, metric, new Outcome(500, List.of(java, c), singles), List.of(50.0, 99.0), true);
    }

    private static Report report(Metric metric, long... sizes) {
        List<Row> rows =
                Arrays.stream(sizes).mapToObj(size -> row(metric, size)).toList();
        return new Report(WHERE, List.of(new Table("name", "Title", "buffer", "", "wire", metric, rows)));
    }

    private static List<String> columns(Metric metric, boolean collective) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        Table table = report(metric, 1000).tables().getFirst();
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.GERMANY);
        try {
            new Columns(new PrintStream(text), WHERE, table, true, collective, collective)
                    .print(table.rows().getFirst());
        } finally {
            Locale.setDefault(before);
        }
        List<String> lines = text.toString(UTF_8).lines().toList();
        assertThat(lines.subList(0, lines.size() - 1)).allMatch(line -> line.startsWith("# "));
        return lines.subList(lines.size() - 2, lines.size());
    }

    @Test
    void theRatioIsTakenRoundByRoundSoThatTheMachinesMoodsCancel() {
        assertThat(row(Metric.LATENCY, 8).figures().getFirst().ratioToC()).isEqualTo(new Spread(1.2, 1.25, 1.3));
        assertThat(row(Metric.BANDWIDTH, 8).figures().getFirst().ratioToC())
                .isEqualTo(new Spread(1 / 1.3, 0.8, 1 / 1.2));
    }

    @Test
    void osusColumnsComeFirstInTheirWidthsInAnyLocale() {
        assertThat(columns(Metric.LATENCY, false))
                .zipSatisfy(
                        List.of(
                                "# Size            Latency (us)          Validation    P50 Tail Lat(us)",
                                "1000                      2.00                Pass                5.00"),
                        (line, start) -> assertThat(line).startsWith(start));
        assertThat(columns(Metric.LATENCY, true).getLast().split(" +"))
                .containsExactly(
                        "1000", "2.00", "1.50", "2.50", "500", "Pass", "5.00", "9.90", "1.60", "1.250", "1.200-1.300");
        assertThat(columns(Metric.MESSAGE_RATE, false).getLast().split(" +"))
                .startsWith("1000", "500.00", "500000.00", "Pass", "200.00", "101.01", "625000.00", "0.800");
    }

    @Test
    void csvHasALineForEachContenderAndKeepsTextAsText() throws Exception {
        List<CSVRecord> lines = CSVParser.parse(
                        report(Metric.LATENCY, 8, 16).toCsv(),
                        CSVFormat.DEFAULT.builder().setHeader().get())
                .getRecords();

        assertThat(lines).hasSize(4).allMatch(CSVRecord::isConsistent);
        assertThat(lines.getFirst().toMap())
                .containsEntry("mean", "2.0")
                .containsEntry("ratio_to_c", "1.25")
                .containsEntry("P99", "9.9")
                .containsEntry("library", "'=MPI <1> & \"2\"")
                .containsEntry("jvm", "JVM\nsecond line");
        assertThat(lines.get(1).toMap()).containsEntry("contender", "C").containsEntry("P99", "");
    }

    @Test
    void jsonReadsBackAsItWas() {
        Report report = report(Metric.BANDWIDTH, 8, 16);

        assertThat(Report.fromJson(report.toJson())).isEqualTo(report);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "8", "0 1 2", "3 6 12", "1 1024 1073741824"})
    void theChartIsWellFormedAndEveryPointLiesInItsPanel(String sizes) throws Exception {
        for (Metric metric : Metric.values()) {
            long[] parsed =
                    Arrays.stream(sizes.split(" ")).mapToLong(Long::parseLong).toArray();
            String svg = Chart.of(report(metric, parsed));
            Document chart = DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(new ByteArrayInputStream(svg.getBytes(UTF_8)));

            assertThat(chart.getDocumentElement().getTextContent()).contains(WHERE.library(), "ratio to C");
            var dots = chart.getElementsByTagName("circle");
            assertThat(dots.getLength()).isGreaterThan(parsed.length);
            for (int i = 0; i < dots.getLength(); i++) {
                var dot = dots.item(i).getAttributes();
                assertThat(Double.parseDouble(dot.getNamedItem("cx").getNodeValue()))
                        .isBetween(66.0, 446.0);
                assertThat(Double.parseDouble(dot.getNamedItem("cy").getNodeValue()))
                        .isBetween(42.0, 264.0);
            }
        }
    }
}
