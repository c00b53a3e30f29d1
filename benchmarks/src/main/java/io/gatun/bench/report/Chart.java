package io.gatun.bench.report;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** An SVG of line plots over message sizes, two to a row. */
public final class Chart {
    /** A value at a message size. */
    public record Point(long size, double value) {}

    /**
     * One plot.
     *
     * @param ratio whether the values are ratios, which get a line at 1
     * @param series the points of each line, by its name
     */
    public record Panel(String title, String unit, boolean ratio, Map<String, List<Point>> series) {}

    private static final int WIDTH = 470;
    private static final int HEIGHT = 310;
    private static final int LEFT = 66;
    private static final int RIGHT = WIDTH - 24;
    private static final int TOP = 60;
    private static final int BOTTOM = HEIGHT - 46;
    private static final int CAPTION_LINE = 16;
    /** Distinct to colour-blind readers too. */
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9");

    private final StringBuilder svg = new StringBuilder();
    private final Map<String, String> colours = new LinkedHashMap<>(Map.of("C", "#444444"));

    private Chart() {}

    /** Returns each table's medians and, where C ran, the ratios to it. */
    public static String of(Report report) {
        List<Panel> panels = new ArrayList<>();
        for (Table table : report.tables()) {
            Map<String, List<Point>> medians = new LinkedHashMap<>();
            Map<String, List<Point>> ratios = new LinkedHashMap<>();
            for (Row row : table.rows()) {
                for (Figure figure : row.figures()) {
                    medians.computeIfAbsent(figure.contender(), _ -> new ArrayList<>())
                            .add(new Point(row.size(), figure.median()));
                    if (figure.ratioToC() != null) {
                        ratios.computeIfAbsent(figure.contender(), _ -> new ArrayList<>())
                                .add(new Point(row.size(), figure.ratioToC().median()));
                    }
                }
            }
            String name = table.benchmark() + " (" + table.api() + ")";
            panels.add(new Panel(name, table.metric().unit().replace("us", "microseconds"), false, medians));
            if (!ratios.isEmpty()) {
                String better = table.metric().isRate() ? "higher" : "lower";
                panels.add(new Panel(name + ": " + better + " is better", "ratio to C", true, ratios));
            }
        }
        Environment where = report.environment();
        return of(panels, List.of(where.library(), where.jvm(), where.machine()));
    }

    /** Returns the panels, above some lines of small print. */
    public static String of(List<Panel> panels, List<String> caption) {
        Chart chart = new Chart();
        int plots = (panels.size() + 1) / 2 * HEIGHT;
        int height = plots + CAPTION_LINE * (caption.size() + 1);
        chart.add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
                        + " font-family='sans-serif' font-size='12' fill='#222222'>",
                2 * WIDTH, height);
        chart.add("<rect width='%d' height='%d' fill='white'/>", 2 * WIDTH, height);
        for (int i = 0; i < panels.size(); i++) {
            chart.add("<g transform='translate(%d %d)'>", i % 2 * WIDTH, i / 2 * HEIGHT);
            chart.draw(panels.get(i));
            chart.add("</g>");
        }
        for (int i = 0; i < caption.size(); i++) {
            chart.text(LEFT, plots + CAPTION_LINE * (i + 1.0), "font-size='11' fill='#666666'", caption.get(i));
        }
        return chart.svg + "</svg>\n";
    }

    private void draw(Panel panel) {
        List<Point> all = panel.series().values().stream().flatMap(List::stream).toList();
        Axis x = Axis.ofSizes(all.stream().mapToDouble(Point::size).summaryStatistics(), LEFT, RIGHT);
        DoubleSummaryStatistics values = all.stream()
                .mapToDouble(Point::value)
                .filter(value -> value > 0)
                .summaryStatistics();
        if (panel.ratio() || values.getCount() == 0) {
            values.accept(1);
        }
        Axis y = Axis.ofValues(values, BOTTOM, TOP);

        text(LEFT, 24, "font-size='14' font-weight='bold'", panel.title());
        text((LEFT + RIGHT) / 2.0, BOTTOM + 36, "text-anchor='middle'", "message size");
        text(-(TOP + BOTTOM) / 2.0, 18, "text-anchor='middle' transform='rotate(-90)'", panel.unit());
        x.ticks().forEach((size, label) -> {
            line(x.at(size), TOP, x.at(size), BOTTOM, "#e4e4e4");
            text(x.at(size), BOTTOM + 17, "text-anchor='middle'", label);
        });
        y.ticks().forEach((value, label) -> {
            line(LEFT, y.at(value), RIGHT, y.at(value), "#e4e4e4");
            text(LEFT - 7, y.at(value) + 4, "text-anchor='end'", label);
        });
        if (panel.ratio()) {
            line(LEFT, y.at(1), RIGHT, y.at(1), colour("C"));
        }

        double legend = Math.min(
                LEFT,
                WIDTH
                        - panel.series().keySet().stream()
                                .mapToDouble(Chart::legendWidth)
                                .sum());
        for (Map.Entry<String, List<Point>> series : panel.series().entrySet()) {
            String colour = colour(series.getKey());
            List<Point> points = series.getValue().stream()
                    .filter(point -> point.value() > 0)
                    .toList();
            String path = points.stream()
                    .map(p -> String.format(Locale.ROOT, "%.1f,%.1f", x.at((double) p.size()), y.at(p.value())))
                    .collect(Collectors.joining(" "));
            // C's line is dashed, since Java's often lies under it.
            String dashes = series.getKey().equals("C") ? " stroke-dasharray='4 4'" : "";
            add("<polyline points='%s' fill='none' stroke='%s' stroke-width='1.8'%s/>", path, colour, dashes);
            points.forEach(point -> dot(x.at((double) point.size()), y.at(point.value()), 2.2, colour));
            dot(legend + 4, 42, 4, colour);
            text(legend + 12, 46, "font-size='11'", series.getKey());
            legend += legendWidth(series.getKey());
        }
    }

    private static double legendWidth(String series) {
        return 24 + 6.0 * series.length();
    }

    private String colour(String series) {
        int next = (colours.size() - 1) % COLOURS.size();
        return colours.computeIfAbsent(series, _ -> COLOURS.get(next));
    }

    private void dot(double x, double y, double radius, String colour) {
        add("<circle cx='%.1f' cy='%.1f' r='%.1f' fill='%s'/>", x, y, radius, colour);
    }

    private void line(double x1, double y1, double x2, double y2, String colour) {
        add("<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' stroke='%s'/>", x1, y1, x2, y2, colour);
    }

    private void text(double x, double y, String style, String text) {
        String escaped = text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replaceAll("\\p{Cntrl}", " ");
        add("<text x='%.1f' y='%.1f' %s>%s</text>", x, y, style, escaped);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    private void add(String format, Object... arguments) {
        svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
    }
}
