package io.gatun.bench.table;

import io.gatun.bench.harness.Contender;
import io.gatun.bench.report.Figure;
import io.gatun.bench.report.Report;
import io.gatun.bench.report.Row;
import io.gatun.bench.report.Spread;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** The rows of the table: what is run, and what Gatun aims at. */
enum Target {
    LATENCY("off-heap, 8 B latency", 1.05, "latency -m 8:8"),
    LATENCY_INLINE("off-heap, 8 B, `Buf.of` inline", 1.05, "latency -m 8:8 -a buffer-inline"),
    LARGE("off-heap, 4 KiB to 4 MiB", 1.02, "latency -m 4K:4M"),
    ARRAY("array, 8 B latency", 1.12, "latency -m 8:8 -a arrays"),
    ARRAY_INLINE("array, 8 B, `Buf.of` inline", 1.12, "latency -m 8:8 -a arrays-inline"),
    ARRAY_LARGE("array, 1 MiB to 4 MiB", 1.10, "latency -m 1M:4M -a arrays"),
    RATE("nonblocking 8 B message rate", 0.90, "message-rate -m 8:8"),
    ALLREDUCE("allreduce of one double", 1.08, "allreduce -m 8:8"),
    ALLREDUCE_SCALAR("allreduce of one double, by value", 1.08, "allreduce -a scalar"),
    ALLREDUCE_INLINE("allreduce of one double, arrays, `Buf.of` inline", 1.08, "allreduce -m 8:8 -a arrays-inline"),
    UCX_TAG("UCX tagged 8 B latency", 1.05, "ucx-tag-latency -m 8:8 --against-jucx --against-plain-c"),
    UCX_AM("UCX active-message 8 B latency", 1.05, "ucx-am-latency -m 8:8 --against-jucx --against-plain-c"),
    HALO_G1("3-D halo on an array, G1", 1.15, "halo -J-XX:+UseG1GC"),
    HALO_SERIAL("3-D halo on an array, Serial", 1.15, "halo -J-XX:+UseSerialGC"),
    ALLOCATION(
            "allocation per blocking or persistent call",
            0,
            "latency,latency-persistent,allreduce,bcast -m 8:8 -a buffer,arrays --time 0.02"),
    STARTUP("start to first message, two ranks", 0.25, "startup");

    private final String label;
    private final double goal;
    private final String arguments;

    Target(String label, double goal, String arguments) {
        this.label = label;
        this.goal = goal;
        this.arguments = arguments;
    }

    String label() {
        return label;
    }

    boolean isUcx() {
        return arguments.startsWith("ucx-");
    }

    /** Returns whether Open MPI's Java bindings have the same test. */
    boolean hasBindings() {
        return this == LATENCY || this == LARGE || this == ARRAY || this == ARRAY_LARGE;
    }

    /** Returns what follows {@code gatun bench}. */
    List<String> arguments() {
        String rest = this == ALLOCATION ? "" : arguments.contains("8:8") ? " --against-c --time 0.5" : " --against-c";
        return List.of((arguments + rest).split(" ", -1));
    }

    String goal() {
        return switch (this) {
            case RATE -> format("%.2f or more", goal);
            case ALLOCATION -> "0 bytes";
            case STARTUP -> format("C's + %.2f s", goal);
            default -> format("%.2f", goal);
        };
    }

    /** Returns how bad Java's worst size is, in the unit of the goal. More is worse. */
    double badness(Report report) {
        return badness(worst(report, Contender.JAVA), Contender.JAVA);
    }

    /** Returns Java's figure at its worst size, in bold if that misses the goal, and C's own figure. */
    String cell(Report report) {
        Row row = worst(report, Contender.JAVA);
        double value = Math.abs(badness(row, Contender.JAVA));
        String figure = switch (this) {
            case ALLOCATION -> format("%.0f bytes", value);
            case STARTUP -> format("%+.2f s", badness(row, Contender.JAVA));
            default -> format("%.2f", value);
        };
        // Judged as it is printed.
        double shown = Math.round(badness(row, Contender.JAVA) * 100) / 100.0;
        boolean missed = shown > (this == RATE ? -goal : goal);
        String text = (missed ? "**" + figure + "**" : figure) + sizeNote(report, row);
        return row.figure(Contender.C)
                .map(c -> text + " (C: " + absolute(c, row) + ")")
                .orElse(text);
    }

    /** Returns another contender's ratio at its worst size. */
    String peerCell(Report report, String contender) {
        Row row = worst(report, contender);
        return format("%.2f", badness(row, contender)) + sizeNote(report, row);
    }

    private String absolute(Figure c, Row row) {
        return switch (this) {
            case RATE -> format("%.1f million/s", c.median() / (double) row.size());
            case STARTUP -> format("%.2f s", c.median());
            default -> format(c.median() < 10 ? "%.2f us" : "%.0f us", c.median());
        };
    }

    private String sizeNote(Report report, Row row) {
        if (this == ALLOCATION || rows(report).count() == 1) {
            return "";
        }
        return " at " + (row.size() >= 1 << 20 ? (row.size() >> 20) + " MiB" : (row.size() >> 10) + " KiB");
    }

    private Row worst(Report report, String contender) {
        return rows(report)
                .max(Comparator.comparingDouble(row -> badness(row, contender)))
                .orElseThrow();
    }

    private double badness(Row row, String contender) {
        Figure own = row.figure(contender).orElseThrow();
        if (this == ALLOCATION) {
            return own.allocatedBytes();
        }
        Spread ratio = Objects.requireNonNull(own.ratioToC());
        return switch (this) {
            case STARTUP -> own.median() - row.figure(Contender.C).orElseThrow().median();
            case RATE -> -ratio.median();
            default -> ratio.median();
        };
    }

    private static Stream<Row> rows(Report report) {
        return report.tables().stream().flatMap(table -> table.rows().stream());
    }

    private static String format(String format, double value) {
        return String.format(Locale.ROOT, format, value);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
