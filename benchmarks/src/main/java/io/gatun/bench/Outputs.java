package io.gatun.bench;

import io.gatun.bench.harness.BenchException;
import io.gatun.bench.report.Chart;
import io.gatun.bench.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The files that {@code --csv}, {@code --json} and {@code --svg} ask for. */
final class Outputs {
    private static final Path STANDARD_OUTPUT = Path.of("-");

    private Outputs() {}

    /** Fails before a run whose results would have nowhere to go. */
    static void check(BenchOptions options) {
        List<Path> files = files(options).stream()
                .map(file -> file.equals(STANDARD_OUTPUT)
                        ? file
                        : file.toAbsolutePath().normalize())
                .toList();
        if (files.stream().distinct().count() < files.size()) {
            throw new BenchException("--csv, --json and --svg each need a file of their own.");
        }
        for (Path file : files) {
            Path folder = file.resolveSibling("");
            boolean writable = Files.exists(file)
                    ? Files.isWritable(file) && !Files.isDirectory(file)
                    : Files.isDirectory(folder) && Files.isWritable(folder);
            if (!writable && !file.equals(STANDARD_OUTPUT)) {
                throw new BenchException(
                        file + " cannot be written. Name a file in a folder that exists and is yours.");
            }
        }
    }

    /** Returns whether one of them takes the table's place. */
    static boolean takeStandardOutput(BenchOptions options) {
        return files(options).contains(STANDARD_OUTPUT);
    }

    static void write(BenchOptions options, Report report) throws IOException {
        if (options.csv != null) {
            write(options.csv, report.toCsv());
        }
        if (options.json != null) {
            write(options.json, report.toJson());
        }
        if (options.svg != null) {
            write(options.svg, Chart.of(report));
        }
    }

    private static void write(Path file, String text) throws IOException {
        if (file.equals(STANDARD_OUTPUT)) {
            System.out.print(text);
            System.out.flush();
        } else {
            Files.writeString(file, text);
        }
    }

    private static List<Path> files(BenchOptions options) {
        return Stream.of(options.csv, options.json, options.svg)
                .filter(Objects::nonNull)
                .toList();
    }
}
