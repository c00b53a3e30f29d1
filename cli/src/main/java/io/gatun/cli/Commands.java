package io.gatun.cli;

import static java.lang.foreign.ValueLayout.ADDRESS;

import io.gatun.loader.internal.Libc;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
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
    private static final int SIG_SETMASK = 2;
    private static final int SIGSET_BYTES = 128;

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

    /**
     * Replaces this process with a command. The launcher then gets signals and gives its exit status at first hand, and
     * no idle JVM stays on the node.
     *
     * @return only on failure: the exception to throw
     */
    static UsageException become(List<String> command) {
        System.out.flush();
        try (Arena arena = Arena.ofConfined()) {
            List<byte[]> words = encode(command);
            MemorySegment argv = arena.allocate(ADDRESS, words.size() + 1L);
            for (int i = 0; i < words.size(); i++) {
                MemorySegment word = arena.allocate(words.get(i).length + 1L);
                argv.setAtIndex(ADDRESS, i, word.copyFrom(MemorySegment.ofArray(words.get(i))));
            }
            // The JVM blocks SIGQUIT in its threads, and the mask would be inherited.
            Libc.call(
                    Libc.function("sigprocmask"),
                    SIG_SETMASK,
                    arena.allocate(SIGSET_BYTES).address(),
                    0);
            Libc.call(Libc.function("execvp"), argv.get(ADDRESS, 0).address(), argv.address(), 0);
        }
        return new UsageException(command.getFirst() + " cannot be run. Check that it is a program for this machine.");
    }

    /** Encodes words as this JVM decoded its own. */
    private static List<byte[]> encode(List<String> words) {
        Charset charset = Charset.forName(System.getProperty("sun.jnu.encoding"), StandardCharsets.UTF_8);
        return words.stream().map(word -> word.getBytes(charset)).toList();
    }
}
