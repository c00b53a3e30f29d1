package io.gatun.ucx.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Two network namespaces joined by a virtual cable, and to nothing else. They need no root. */
final class Hosts implements AutoCloseable {
    /** From the range that is set aside for documentation. */
    static final List<String> ADDRESSES = List.of("198.51.100.1", "198.51.100.2");

    /** Each keeps a namespace alive until its input closes. */
    private final List<Process> holders = new ArrayList<>();

    private final boolean root = System.getProperty("user.name").equals("root");

    Hosts() throws IOException, InterruptedException {
        try {
            hold(root ? List.of("unshare", "--net") : List.of("unshare", "--net", "--map-root-user"));
            hold(join(enter(0), "unshare", "--net"));
            run(
                    0,
                    "ip link add wire type veth peer name wire netns "
                            + holders.get(1).pid());
            for (int host = 0; host < 2; host++) {
                run(host, "ip addr add " + ADDRESSES.get(host) + "/24 dev wire && ip link set wire up");
            }
            for (int host = 0; host < 2; host++) {
                run(host, "timeout 10 sh -c 'until ip link show wire | grep -q state.UP; do sleep 0.05; done'");
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /**
     * The words that run a command on a host. UCX reads devices from sysfs, which shows those of the namespace that
     * mounted it.
     */
    List<String> on(int host) {
        return join(enter(host), "unshare", "--mount", "sh", "-c", "mount -t sysfs sysfs /sys && exec \"$@\"", "sh");
    }

    @Override
    public void close() {
        holders.forEach(Process::destroy);
    }

    private List<String> enter(int host) {
        List<String> words = List.of(
                "nsenter", "--net", "--target", Long.toString(holders.get(host).pid()));
        return root ? words : join(words, "--user", "--preserve-credentials");
    }

    private void hold(List<String> unshare) throws IOException {
        Process holder = new ProcessBuilder(join(unshare, "sh", "-c", "echo ready && exec cat"))
                .redirectErrorStream(true)
                .start();
        holders.add(holder);
        String said = holder.inputReader().readLine();
        if (!"ready".equals(said)) {
            throw new IOException(said);
        }
    }

    private void run(int host, String script) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(join(enter(host), "sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; " + script))
                .redirectErrorStream(true)
                .start();
        String said = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(script + ": " + said);
        }
    }

    private static List<String> join(List<String> first, String... more) {
        return Stream.concat(first.stream(), Stream.of(more)).toList();
    }
}
