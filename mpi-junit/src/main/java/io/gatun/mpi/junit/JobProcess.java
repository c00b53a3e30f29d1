package io.gatun.mpi.junit;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A launcher's process. Its output goes to the test JVM's {@code System.out}, where test runners collect it. */
final class JobProcess {
    private static final int LINES_KEPT = 60;
    private static final Duration EXIT_LIMIT = Duration.ofSeconds(10);

    private final String command;
    private final Process process;
    private final Thread copier;
    private final Deque<String> lastLines = new ArrayDeque<>();
    private volatile boolean muted;

    JobProcess(ProcessBuilder builder) throws IOException {
        command = builder.command().getFirst();
        process = builder.redirectErrorStream(true).start();
        copier = Thread.ofPlatform().daemon().name("gatun-junit-output").start(this::copyOutput);
    }

    private void copyOutput() {
        try (var output = process.inputReader()) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (!muted) {
                    System.out.println(line);
                    keep(line);
                }
            }
        } catch (IOException closed) {
            // The process was killed.
        }
    }

    private synchronized void keep(String line) {
        lastLines.add(line);
        if (lastLines.size() > LINES_KEPT) {
            lastLines.removeFirst();
        }
    }

    synchronized void forgetOutput() {
        lastLines.clear();
    }

    /** Drops further output: a launcher's complaints about ranks that were ended on purpose only mislead. */
    void mute() {
        muted = true;
    }

    synchronized String lastWords() {
        String status = process.isAlive() ? "" : command + " ended with status " + process.exitValue() + ". ";
        return lastLines.isEmpty() ? status : status + "The job's last output:\n" + String.join("\n", lastLines);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the action cannot fail
    void onExit(Runnable action) {
        process.onExit().thenRun(action);
    }

    /** Gives the launcher time to exit by itself. */
    void awaitExit() throws InterruptedException {
        if (process.waitFor(EXIT_LIMIT)) {
            copier.join(EXIT_LIMIT);
        }
    }

    /** Gives the launcher time to exit, and then kills whatever is left of the job. */
    void end() {
        List<ProcessHandle> job = process.descendants().toList();
        try {
            process.waitFor(EXIT_LIMIT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        job.forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }
}
