package io.gatun.tests;

import io.gatun.loader.MpiLauncher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Runs whole processes under a time limit, for tests that watch a crash, an exit status or the output.
 *
 * {@snippet :
 * Job.Result result = Job.ranks(2, Crash.class, "segv").jvmOptions("-Xmx64m").run();
 * }
 */
public final class Job {
    /** The {@code java} command that runs the tests. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** Most jobs end before the optimising compiler pays, so it is off unless a job has this among its options. */
    public static final String OPTIMISED = "-XX:TieredStopAtLevel=4";

    private final Function<Job, List<String>> command;
    private final List<String> jvmOptions = new ArrayList<>();
    private final List<String> launcherOptions = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private Path directory = Path.of("").toAbsolutePath();
    private Duration limit = Duration.ofSeconds(90);

    private Job(Function<Job, List<String>> command) {
        this.command = command;
    }

    /** A main class on so many ranks, under the launcher of the row's library or of this job's GATUN_MPI_LIBRARY. */
    public static Job ranks(int ranks, Class<?> main, String... args) {
        return new Job(job -> {
            String chosen = job.environment.get("GATUN_MPI_LIBRARY");
            return MpiLauncher.of(chosen == null ? MpiLauncher.findLibrary() : MpiLauncher.findLibrary(chosen))
                    .command(ranks, job.launcherOptions, job.javaCommand(main, args));
        });
    }

    /** A main class in one JVM, with no launcher. */
    public static Job java(Class<?> main, String... args) {
        return new Job(job -> job.javaCommand(main, args));
    }

    /** Any command. */
    public static Job command(String... command) {
        return new Job(_ -> List.of(command));
    }

    public Job jvmOptions(String... options) {
        jvmOptions.addAll(List.of(options));
        return this;
    }

    public Job launcherOptions(String... options) {
        launcherOptions.addAll(List.of(options));
        return this;
    }

    /** Sets a variable, or removes it if the value is null. */
    public Job env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    public Job directory(Path directory) {
        this.directory = directory;
        return this;
    }

    /** Replaces the limit of 90 s. A job that passes its limit is killed, and fails the test with its output. */
    public Job limit(Duration limit) {
        this.limit = limit;
        return this;
    }

    public Result run() {
        try (Running running = start()) {
            return running.await();
        }
    }

    public Running start() {
        try {
            return new Running(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<String> javaCommand(Class<?> main, String... args) {
        List<String> words =
                new ArrayList<>(List.of(JAVA, "-ea", "-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"));
        words.addAll(jvmOptions);
        words.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        words.addAll(List.of(args));
        return words;
    }

    /** How a job ended. The output is standard output and standard error together. */
    public record Result(int status, String output, Duration duration) {
        /** Returns the output, after checking that the status is 0. */
        public String succeeded() {
            if (status != 0) {
                throw new AssertionError("the job ended with status " + status + ":\n" + output);
            }
            return output;
        }
    }

    /** A job that has started. Closing it kills what is left of it. */
    public static final class Running implements AutoCloseable {
        private final Path output = Files.createTempFile("gatun-job", ".txt");
        private final long started = System.nanoTime();
        private final Duration limit;
        private final Process process;

        private Running(Job job) throws IOException {
            ProcessBuilder builder = new ProcessBuilder(job.command.apply(job));
            job.environment.forEach((name, value) -> builder.environment().compute(name, (_, _) -> value));
            limit = job.limit;
            process = builder.directory(job.directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
        }

        public Process process() {
            return process;
        }

        /** The JVMs under the launcher. */
        public List<ProcessHandle> jvms() {
            return process.descendants()
                    .filter(child -> child.info().command().orElse("").endsWith("/java"))
                    .toList();
        }

        /** The output so far. */
        public String output() {
            try {
                return new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Waits until the job has printed this text. */
        public void awaitOutput(String text) {
            while (!output().contains(text)) {
                if (ends(Duration.ofMillis(10)) && !output().contains(text)) {
                    throw new AssertionError("the job ended without printing \"" + text + "\":\n" + output());
                }
                checkLimit();
            }
        }

        /** Waits until the job ends. */
        public Result await() {
            while (!ends(limit.minus(elapsed()))) {
                checkLimit();
            }
            return new Result(process.exitValue(), output(), elapsed());
        }

        private void checkLimit() {
            if (elapsed().compareTo(limit) > 0) {
                throw new AssertionError("the job passed its limit of " + limit.toSeconds() + " s:\n" + output());
            }
        }

        private Duration elapsed() {
            return Duration.ofNanos(System.nanoTime() - started);
        }

        private boolean ends(Duration within) {
            try {
                return process.waitFor(within);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError(e);
            }
        }

        @Override
        public void close() {
            // The ranks go first, so that the launcher removes what they leave in shared memory.
            List<ProcessHandle> all = process.descendants().toList();
            List<ProcessHandle> ranks = jvms();
            ranks.forEach(ProcessHandle::destroyForcibly);
            if (!ranks.isEmpty()) {
                ends(Duration.ofSeconds(3));
            }
            all.forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            output.toFile().delete();
        }
    }
}
