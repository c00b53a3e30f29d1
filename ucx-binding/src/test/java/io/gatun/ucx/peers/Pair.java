package io.gatun.ucx.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.opentest4j.TestAbortedException;

/** Two JVMs, which run the two halves of test after test. A crash or a hang fails only its own test. */
final class Pair implements AutoCloseable {
    private static final int LIMIT_SECONDS = Integer.getInteger("gatun.test.seconds", 180);

    /** One half of a test. It is sent to another JVM, so it must not capture the test. */
    interface Script extends Serializable {
        void run(Side side) throws Exception;
    }

    record Start(Script script, Link link, int index, String host) implements Serializable {}

    record End(Throwable failure, boolean mayLog) implements Serializable {}

    private record Report(Jvm from, End end) {}

    /** What the next test runs on. */
    Link link;

    private final Hosts hosts;
    private final Jvm[] jvms = new Jvm[2];
    private final BlockingQueue<Report> reports = new LinkedBlockingQueue<>();

    Pair(boolean separateHosts) throws IOException, InterruptedException {
        try {
            this.hosts = separateHosts ? new Hosts() : null;
        } catch (IOException e) {
            if (System.getenv("GATUN_TEST_STRICT") == null) {
                abort("this user cannot make two network namespaces: " + e.getMessage());
            }
            throw e;
        }
    }

    void run(Script both) throws Exception {
        run(both, both);
    }

    /** Fails if a side throws, dies, hangs, or prints anything that it has not excused. */
    void run(Script first, Script second) throws Exception {
        run(first, second, false);
    }

    /** As {@link #run}, but the first side kills the second. */
    void runWithVictim(Script survivor, Script victim) throws Exception {
        run(survivor, victim, true);
    }

    private void run(Script first, Script second, boolean secondDies) throws Exception {
        for (int index = 0; index < 2; index++) {
            if (jvms[index] == null) {
                jvms[index] = new Jvm(index);
            }
        }
        // Both have their scripts before either's first note can be passed on.
        synchronized (jvms) {
            jvms[0].send(new Start(first, link, 0, host()));
            jvms[1].send(new Start(second, link, 1, host()));
        }
        try {
            for (int ended = 0; ended < 2; ) {
                Report report = reports.poll(LIMIT_SECONDS, TimeUnit.SECONDS);
                if (report == null) {
                    throw new AssertionError("no end after " + LIMIT_SECONDS + " s" + logs());
                } else if (report.from() == jvms[report.from().index]) {
                    judge(report, secondDies && report.from().index == 1);
                    ended++;
                }
            }
        } catch (AssertionError | TestAbortedException e) {
            stop(0);
            stop(1);
            throw e;
        }
    }

    private void judge(Report report, boolean isVictim) throws Exception {
        String side = "side " + report.from().index;
        if (report.end() == null && isVictim) {
            stop(1);
        } else if (report.end() == null) {
            throw new AssertionError(
                    side + " died with status " + report.from().process.waitFor() + logs());
        } else if (report.end().failure() instanceof TestAbortedException skip) {
            throw skip;
        } else if (report.end().failure() != null) {
            throw new AssertionError(
                    side + ": " + report.end().failure() + logs(), report.end().failure());
        } else {
            String log = report.from().takeLog();
            assertThat(report.end().mayLog() ? "" : log)
                    .as("what %s printed", side)
                    .isEmpty();
        }
    }

    /** Where the first side listens. */
    private String host() {
        return hosts != null ? Hosts.ADDRESSES.getFirst() : System.getProperty("gatun.test.host", "127.0.0.1");
    }

    private String logs() throws IOException {
        StringBuilder logs = new StringBuilder();
        for (Jvm jvm : jvms) {
            if (jvm != null) {
                logs.append("\n--- side ")
                        .append(jvm.index)
                        .append(" printed:\n")
                        .append(jvm.takeLog());
            }
        }
        return logs.toString();
    }

    private void stop(int index) throws IOException, InterruptedException {
        Jvm jvm = jvms[index];
        jvms[index] = null;
        if (jvm != null) {
            jvm.process.destroyForcibly().waitFor();
            Files.delete(jvm.log);
        }
    }

    @Override
    public void close() throws IOException, InterruptedException {
        stop(0);
        stop(1);
        if (hosts != null) {
            hosts.close();
        }
    }

    private final class Jvm {
        final int index;
        final Path log = Files.createTempFile("gatun-peer", ".log");
        final Process process;
        private final ObjectOutputStream input;
        private int logRead;

        Jvm(int index) throws IOException {
            this.index = index;
            List<String> command = new ArrayList<>(hosts == null ? List.of() : hosts.on(index));
            command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx256m", "-Xmn8m"));
            command.addAll(List.of("-XX:+DisplayVMOutputToStderr", "-XX:+ErrorFileToStderr", "-XX:-UsePerfData"));
            command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path")));
            command.add(Side.class.getName());
            ProcessBuilder builder = new ProcessBuilder(command).redirectError(log.toFile());
            builder.environment().put("UCX_LOG_FILE", "stderr");
            process = builder.start();
            input = new ObjectOutputStream(process.getOutputStream());
            Thread.ofPlatform().daemon().start(this::relay);
        }

        void send(Object message) throws IOException {
            input.writeObject(message);
            input.reset();
            input.flush();
        }

        String takeLog() throws IOException {
            String all = Files.readString(log);
            String news = all.substring(logRead, Math.min(all.length(), logRead + 8000));
            logRead = all.length();
            return news;
        }

        private void relay() {
            try (ObjectInputStream output = new ObjectInputStream(process.getInputStream())) {
                while (true) {
                    Object message = output.readObject();
                    if (message instanceof End end) {
                        reports.add(new Report(this, end));
                    } else {
                        pass(message);
                    }
                }
            } catch (IOException | ClassNotFoundException _) {
                reports.add(new Report(this, null));
            }
        }

        private void pass(Object note) {
            synchronized (jvms) {
                try {
                    Jvm other = jvms[1 - index];
                    if (other != null && jvms[index] == this) {
                        other.send(note);
                    }
                } catch (IOException _) {
                    // The other side is dead, and its own relay reports that.
                }
            }
        }
    }
}
