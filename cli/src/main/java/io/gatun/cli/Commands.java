package io.gatun.cli;

import io.gatun.loader.internal.Libc;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Command lines: quoting and splitting them as a shell does, and running them. */
final class Commands {
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");
    private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
    private static final Pattern WORD = Pattern.compile("(?:'[^']*'|\"[^\"]*\"|\\S)++");

    private Commands() {}

    /**
     * What a command did.
     *
     * @param status its exit status, or {@link #TIMED_OUT}
     * @param output its standard output and error
     */
    record Result(int status, String output) {
        static final int TIMED_OUT = -1;
    }

    /** Returns text that a shell turns back into these words. */
    static String quote(List<String> words) {
        return words.stream()
                .map(word -> PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }

    /** Splits text at white space that is not in quotes. Nothing is expanded. */
    static List<String> split(String text) {
        return WORD.matcher(text)
                .results()
                .map(word -> QUOTED.matcher(word.group()).replaceAll("$1$2"))
                .toList();
    }

    /** Runs a command for its output. One that outlasts the limit, or this process, is told to end. */
    static Result capture(List<String> command, Duration limit) throws IOException {
        Path log = Files.createTempFile("gatun", ".log");
        log.toFile().deleteOnExit();
        Process process = new ProcessBuilder(command)
                .redirectInput(Path.of("/dev/null").toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        try {
            boolean ended = process.waitFor(limit);
            if (!ended) {
                List<ProcessHandle> descendants = process.descendants().toList();
                process.destroy();
                process.waitFor(5, TimeUnit.SECONDS);
                process.destroyForcibly();
                descendants.forEach(ProcessHandle::destroyForcibly);
            }
            String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
            return new Result(ended ? process.exitValue() : Result.TIMED_OUT, output);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while running " + command.getFirst(), e);
        }
    }

    /** Replaces this process with a command, and returns the exception to throw if that fails. */
    static UsageException become(List<String> command) {
        Libc.exec(command);
        return new UsageException(command.getFirst() + " cannot be run. Check that it is a program for this machine.");
    }
}
