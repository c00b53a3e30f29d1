package io.gatun.tests.loading;

import io.gatun.tests.Job;
import io.gatun.tests.Skip;

/** Tests that make hosts, clocks and file systems of their own out of Linux namespaces. */
public final class Namespaces {
    private Namespaces() {}

    /** Skips unless this process is the machine's root, and so may make them and run daemons in them. */
    public static void require() {
        Job.Result probe = Job.command("sh", "-c", "grep -q 4294967295 /proc/self/uid_map && unshare -nmupTf true")
                .run();
        Skip.unlessInstalled(probe.status() == 0, "unshare, with root's right to make namespaces,");
    }
}
