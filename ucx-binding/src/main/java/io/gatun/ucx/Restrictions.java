package io.gatun.ucx;

import io.gatun.loader.RdmaPort;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The two settings that shut transports out. UCX decides what they allow; this only finds the one to blame.
 *
 * @param tls {@code UCX_TLS}
 * @param devices {@code UCX_NET_DEVICES}
 */
record Restrictions(String tls, String devices) {
    static Restrictions of(Map<String, String> settings) {
        return new Restrictions(settings.getOrDefault("TLS", "all"), settings.getOrDefault("NET_DEVICES", "all"));
    }

    /** Whether they name an active port and a family of transports that has its fast path, as sites' settings do. */
    boolean plainlyAllow(List<RdmaPort> ports) {
        List<String> names = List.of(tls.split(","));
        return !tls.startsWith("^")
                && !devices.startsWith("^")
                && !Collections.disjoint(
                        names,
                        List.of("all", "ib", "rc", "ud", "dc", "rc_x", "ud_x", "dc_x", "rc_mlx5", "ud_mlx5", "dc_mlx5"))
                && !Collections.disjoint(
                        List.of(devices.split(",")),
                        Stream.concat(Stream.of("all"), ports.stream().map(RdmaPort::name))
                                .toList());
    }

    boolean tlsExcludesRdma() {
        return excludes(tls, name -> name.matches("\\\\?(ib|(rc|ud|dc)(_\\w+)?)"));
    }

    /** The family is {@code cuda} or {@code rocm}. */
    boolean tlsExcludes(String family) {
        return excludes(tls, name -> name.equals(family) || name.equals(family + "_copy"));
    }

    boolean devicesExclude(List<RdmaPort> ports) {
        return excludes(
                devices, name -> ports.stream().anyMatch(p -> name.equals(p.name()) || name.equals(p.device())));
    }

    /** A list is {@code all}, the names allowed, or {@code ^} and the names forbidden. */
    private static boolean excludes(String list, Predicate<String> wanted) {
        boolean forbids = list.startsWith("^");
        List<String> names = List.of(list.substring(forbids ? 1 : 0).split(","));
        return !names.contains("all") && forbids == names.stream().anyMatch(wanted);
    }

    @Override
    public String toString() {
        return "UCX_TLS=" + tls + " and UCX_NET_DEVICES=" + devices;
    }
}
