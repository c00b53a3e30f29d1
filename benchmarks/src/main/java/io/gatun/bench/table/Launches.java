package io.gatun.bench.table;

import io.gatun.bench.harness.BenchException;
import io.gatun.bench.report.Report;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Runs {@code gatun bench} on two ranks, each bound to a core.
 *
 * @param gatun the command
 * @param folder holds each launch's results; a launch whose results are there is not repeated
 */
record Launches(Path gatun, Path folder) {
    /** {@code number} tells launches of the same thing apart. */
    Report run(String mpi, List<String> arguments, int number) {
        String words = String.join(" ", arguments) + " --mpi " + mpi;
        String id =
                UUID.nameUUIDFromBytes(words.getBytes(StandardCharsets.UTF_8)).toString();
        Path json = folder.resolve(arguments.getFirst() + "-" + id.substring(0, 8) + "-" + number + ".json");
        try {
            if (!Files.exists(json)) {
                System.err.println("gatun bench " + words);
                Path partial = Path.of(json + ".part");
                launch(mpi, arguments, partial);
                Files.move(partial, json);
            }
            return Report.fromJson(Files.readString(json));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void launch(String mpi, List<String> arguments, Path json) throws IOException {
        Files.createDirectories(folder);
        List<String> command = new ArrayList<>(List.of(gatun.toString(), "bench"));
        command.addAll(arguments);
        command.addAll(List.of("-n", "2", "--map-by", "core", "--mpi", mpi, "--json", json.toString()));
        Process process = new ProcessBuilder(command)
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        if (process.onExit().join().exitValue() != 0) {
            throw new BenchException("That benchmark failed, with status " + process.exitValue() + ".");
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
