package io.gatun.bench.table;

import io.gatun.bench.harness.BenchException;
import io.gatun.bench.report.Report;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs {@code gatun bench} on two ranks, each bound to a core.
 *
 * @param gatun the command
 */
record Launches(Path gatun) {
    Report run(String mpi, List<String> arguments) {
        try {
            Path json = Files.createTempFile("gatun", ".json");
            json.toFile().deleteOnExit();
            List<String> command = new ArrayList<>(List.of(gatun.toString(), "bench"));
            command.addAll(arguments);
            command.addAll(List.of("-n", "2", "--map-by", "core", "--mpi", mpi, "--json", json.toString()));
            System.err.println("gatun bench " + String.join(" ", arguments) + " --mpi " + mpi);
            Process process = new ProcessBuilder(command)
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
            if (process.onExit().join().exitValue() != 0) {
                throw new BenchException("That benchmark failed, with status " + process.exitValue() + ".");
            }
            return Report.fromJson(Files.readString(json));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the library's name and version. */
    static String library(Report report) {
        return report.environment().library().split(",", -1)[0];
    }

    /** Returns {@code UCX} and its version, of a UCX benchmark. */
    static String ucx(Report report) {
        return report.tables().getFirst().transport().split(" over ", -1)[0];
    }
}
