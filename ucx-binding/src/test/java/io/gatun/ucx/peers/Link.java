package io.gatun.ucx.peers;

import io.gatun.ucx.UcxOptions;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The transport that a run of the suite must use: shm, tcp, or an RDMA transport by UCX's name for it. */
record Link(String name) implements Serializable {
    /** From the property {@code gatun.test.links}. */
    static List<Link> chosen() {
        return Stream.of(System.getProperty("gatun.test.links", "shm,tcp").split(","))
                .map(Link::new)
                .toList();
    }

    boolean isSharedMemory() {
        return name.equals("shm");
    }

    boolean isTcp() {
        return name.equals("tcp");
    }

    boolean isRdma() {
        return !isSharedMemory() && !isTcp();
    }

    /** Shared memory is what the defaults must choose on one host. rc and dc connect through ud. */
    UcxOptions options() {
        UcxOptions patient = UcxOptions.defaults().withLinger(Duration.ofSeconds(30));
        if (isSharedMemory()) {
            return patient;
        }
        String wireup = name.matches("(rc|dc)_.*") ? ",ud" + name.substring(2) + ":aux" : "";
        return patient.with("TLS", name + wireup);
    }

    /** Matches the lanes that UCX prints for an endpoint on this link. */
    String lanePattern() {
        return isSharedMemory() ? "(sysv|posix|xpmem|cma|knem)/" : name + "/";
    }

    @Override
    public String toString() {
        return name;
    }
}
