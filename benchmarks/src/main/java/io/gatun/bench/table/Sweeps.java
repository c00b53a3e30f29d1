package io.gatun.bench.table;

import io.gatun.bench.harness.Contender;
import io.gatun.bench.report.Chart;
import io.gatun.bench.report.Chart.Panel;
import io.gatun.bench.report.Chart.Point;
import io.gatun.bench.report.Report;
import io.gatun.bench.report.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The chart: latency as a ratio to C, from 8 bytes to 4 MiB, with a panel for each library. */
final class Sweeps {
    private static final List<String> SWEEP = List.of("-m", "8:4M", "--time", "0.06", "--against-c");

    private final Launches launches;
    private final List<Panel> panels = new ArrayList<>();

    Sweeps(Launches launches) {
        this.launches = launches;
    }

    /** {@code peers} are the options that add other bindings. */
    void addMpi(String mpi, List<String> peers) {
        Report report = run(mpi, List.of("latency", "-a", "buffer,arrays"), peers);
        panels.add(panel(Launches.library(report), report));
    }

    void addUcx(String mpi) {
        Report report = run(mpi, List.of("ucx-tag-latency"), List.of("--against-jucx"));
        panels.add(panel(Launches.ucx(report) + ", tagged", report));
    }

    String svg() {
        return Chart.of(panels, List.of("Two ranks over shared memory. Lower is better, and the line at 1 is C."));
    }

    private Report run(String mpi, List<String> benchmark, List<String> peers) {
        return launches.run(
                mpi,
                List.of(benchmark, SWEEP, peers).stream().flatMap(List::stream).toList(),
                1);
    }

    private static Panel panel(String title, Report report) {
        Map<String, List<Point>> series = new LinkedHashMap<>();
        for (Table table : report.tables()) {
            String form = table.api().equals("buffer") ? "off-heap" : "arrays";
            table.rows()
                    .forEach(row -> row.figures().stream()
                            .filter(figure -> figure.ratioToC() != null)
                            .forEach(figure -> series.computeIfAbsent(
                                            figure.contender().replace(Contender.JAVA, "Gatun") + " " + form,
                                            _ -> new ArrayList<>())
                                    .add(new Point(
                                            row.size(),
                                            Objects.requireNonNull(figure.ratioToC())
                                                    .median()))));
        }
        return new Panel(title, "latency over C's", true, series);
    }
}
