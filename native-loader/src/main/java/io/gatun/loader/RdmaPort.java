package io.gatun.loader;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One port of an RDMA device, as the kernel describes it in sysfs.
 *
 * @param device the kernel's name, such as {@code mlx5_0}
 * @param number the port's number on its device, from 1
 * @param driver the kernel driver, such as {@code mlx5_core}; empty for a software device
 * @param family the kind of card, which decides what can drive it
 * @param state the link's state in capitals, such as {@code ACTIVE} or {@code DOWN}
 * @param gigabitsPerSecond the link's rate; 0 when the kernel gives none
 * @param linkLayer {@code InfiniBand}, {@code Ethernet} (RoCE and iWARP) or {@code Unknown}
 */
public record RdmaPort(
        String device,
        int number,
        String driver,
        Family family,
        String state,
        double gigabitsPerSecond,
        String linkLayer) {

    /** The kinds of card that need different libraries. */
    public enum Family {
        /** NVIDIA (Mellanox) Connect-IB and ConnectX-4 or later: UCX, fastest through mlx5_dv. */
        MLX5,
        /** Mellanox ConnectX-3 or earlier: UCX through plain verbs. */
        MLX4,
        /** Intel or Cornelis Omni-Path: PSM2, or libfabric's opx. */
        OMNI_PATH,
        /** QLogic or Intel TrueScale: PSM. */
        TRUE_SCALE,
        /** Amazon's Elastic Fabric Adapter: libfabric's efa. */
        EFA,
        /** An iWARP or usNIC card, which UCX cannot drive: libfabric. */
        IWARP,
        /** The kernel's software RoCE (rxe): UCX through plain verbs. */
        SOFT_ROCE,
        /** Any other InfiniBand or RoCE card: UCX through plain verbs. */
        OTHER;

        /** {@return whether UCX's rc and ud transports are the right way to drive such a card} */
        public boolean wantsUcx() {
            return this == MLX5 || this == MLX4 || this == SOFT_ROCE || this == OTHER;
        }
    }

    /** {@return whether the link is up and can carry traffic} */
    public boolean isActive() {
        return state.equals("ACTIVE");
    }

    /** {@return the name that UCX and Open MPI use for this port, such as {@code mlx5_0:1}} */
    public String name() {
        return device + ":" + number;
    }

    @Override
    public String toString() {
        String rate = String.format(Locale.ROOT, "%.1f", gigabitsPerSecond).replace(".0", "");
        return name() + " (" + linkLayer + ", " + state + ", " + rate + " Gb/s)";
    }

    /** {@return this node's ports in order of name; a node with no card costs one system call} */
    public static List<RdmaPort> onThisNode() {
        return under(Path.of("/"));
    }

    /**
     * Reads the ports of a file tree. An attribute that cannot be read counts as empty.
     *
     * @param root the folder that holds {@code sys/class/infiniband}
     * @return the ports in order of name
     */
    public static List<RdmaPort> under(Path root) {
        List<RdmaPort> ports = new ArrayList<>();
        for (Path device : children(root.resolve("sys/class/infiniband"))) {
            String name = device.getFileName().toString();
            String driver = driver(device);
            Family family = family(name, driver, value(device.resolve("node_type")));
            for (Path port : children(device.resolve("ports"))) {
                String number = port.getFileName().toString();
                if (number.matches("\\d{1,6}")) {
                    ports.add(new RdmaPort(
                            name,
                            Integer.parseInt(number),
                            driver,
                            family,
                            value(port.resolve("state")).toUpperCase(Locale.ROOT),
                            rate(value(port.resolve("rate"))),
                            value(port.resolve("link_layer"))));
                }
            }
        }
        return List.copyOf(ports);
    }

    // udev renames devices (ibp59s0, rdmap0s6), so the driver decides, and the name only without one.
    private static Family family(String device, String driver, String nodeType) {
        String key = driver.isEmpty() ? device : driver;
        if (key.startsWith("mlx5")) {
            return Family.MLX5;
        } else if (key.startsWith("mlx4")) {
            return Family.MLX4;
        } else if (key.startsWith("hfi")) {
            return Family.OMNI_PATH;
        } else if (key.contains("qib")) {
            return Family.TRUE_SCALE;
        } else if (key.startsWith("efa")) {
            return Family.EFA;
        } else if (nodeType.equalsIgnoreCase("RNIC") || nodeType.startsWith("usNIC")) {
            return Family.IWARP;
        }
        return device.startsWith("rxe") ? Family.SOFT_ROCE : Family.OTHER;
    }

    private static double rate(String text) {
        Matcher number = Pattern.compile("\\d+(\\.\\d+)?").matcher(text);
        return number.lookingAt() ? Double.parseDouble(number.group()) : 0;
    }

    private static String driver(Path device) {
        try {
            return String.valueOf(
                    Files.readSymbolicLink(device.resolve("device/driver")).getFileName());
        } catch (IOException _) {
            return "";
        }
    }

    /** An attribute without the code that the kernel puts before a name, as in {@code 4: ACTIVE}. */
    private static String value(Path attribute) {
        try {
            String text = Files.readString(attribute);
            return text.substring(text.indexOf(':') + 1).strip();
        } catch (IOException _) {
            return "";
        }
    }

    private static List<Path> children(Path folder) {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (IOException _) {
            return List.of();
        }
    }
}
