package io.gatun.bench.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** All the results of one command. */
public record Report(Environment environment, List<Table> tables) {
    private static final Gson GSON =
            new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

    public static Report fromJson(String json) {
        return GSON.fromJson(json, Report.class);
    }

    public String toJson() {
        return GSON.toJson(this) + "\n";
    }

    /** Returns a line for each contender at each size. Each carries the environment, so that files can be joined. */
    public String toCsv() {
        List<String> percentiles = tables.stream()
                .flatMap(table -> table.rows().stream())
                .flatMap(row -> row.percentiles().keySet().stream())
                .distinct()
                .toList();
        List<String> header = new ArrayList<>(List.of(("benchmark api detail contender size iterations unit mean median"
                        + " operations_per_second ratio_to_c ratio_low ratio_high allocated_bytes valid")
                .split(" ", -1)));
        header.addAll(percentiles);
        header.addAll(List.of("library", "transport", "placement", "jvm", "machine", "settings", "date"));
        StringBuilder text = new StringBuilder();
        try (CSVPrinter csv = new CSVPrinter(
                text, CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get())) {
            csv.printRecord(header);
            for (Table table : tables) {
                for (Row row : table.rows()) {
                    for (Figure figure : row.figures()) {
                        csv.printRecord(line(table, row, figure, percentiles));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private List<Object> line(Table table, Row row, Figure figure, List<String> percentiles) {
        Spread ratio = figure.ratioToC();
        List<Object> line =
                new ArrayList<>(List.of(table.benchmark(), table.api(), table.detail(), figure.contender()));
        line.addAll(List.of(row.size(), row.iterations(), table.metric().unit()));
        line.addAll(List.of(figure.mean(), figure.median(), figure.operationsPerSecond()));
        line.addAll(ratio == null ? List.of("", "", "") : List.of(ratio.median(), ratio.low(), ratio.high()));
        line.addAll(List.of(figure.allocatedBytes(), Objects.toString(row.valid(), "")));
        boolean isJava = figure.equals(row.figures().getFirst());
        for (String name : percentiles) {
            line.add(isJava ? Objects.toString(row.percentiles().get(name), "") : "");
        }
        Environment where = environment;
        Stream.of(where.library(), table.transport(), where.placement(), where.jvm(), where.machine(), where.settings())
                // A spreadsheet would take these for formulas.
                .map(text -> text.replaceFirst("^[-=+@\t\r]", "'$0"))
                .forEach(line::add);
        line.add(where.date());
        return line;
    }
}
