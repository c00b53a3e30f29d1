package io.gatun.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.loader.RdmaPort.Family;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RdmaPortTest {
    @TempDir
    Path root;

    private Path port(String device, String driver, String nodeType, int number) throws IOException {
        Path folder = root.resolve("sys/class/infiniband").resolve(device);
        Path port = Files.createDirectories(folder.resolve("ports/" + number));
        Files.writeString(folder.resolve("node_type"), nodeType + "\n");
        if (driver != null && Files.notExists(folder.resolve("device"))) {
            Path link = Files.createDirectories(folder.resolve("device")).resolve("driver");
            Files.createSymbolicLink(link, Path.of("../../bus/pci/drivers", driver));
        }
        return port;
    }

    @Test
    void aNodeWithNoCardHasNoPorts() {
        assertThat(RdmaPort.under(root)).isEmpty();
    }

    @Test
    void eachPortHasItsOwnStateAndRate() throws IOException {
        Path up = port("mlx5_0", "mlx5_core", "1: CA", 1);
        Files.writeString(up.resolve("state"), "4: ACTIVE\n");
        Files.writeString(up.resolve("rate"), "100 Gb/sec (4X EDR)\n");
        Files.writeString(up.resolve("link_layer"), "InfiniBand\n");
        Path down = port("mlx5_0", "mlx5_core", "1: CA", 2);
        Files.writeString(down.resolve("state"), "1: DOWN\n");
        Files.writeString(down.resolve("rate"), "2.5 Gb/sec (1X SDR)\n");
        Files.writeString(down.resolve("link_layer"), "Ethernet\n");

        assertThat(RdmaPort.under(root))
                .containsExactly(
                        new RdmaPort("mlx5_0", 1, "mlx5_core", Family.MLX5, "ACTIVE", 100, "InfiniBand"),
                        new RdmaPort("mlx5_0", 2, "mlx5_core", Family.MLX5, "DOWN", 2.5, "Ethernet"))
                .map(RdmaPort::toString)
                .containsExactly("mlx5_0:1 (InfiniBand, ACTIVE, 100 Gb/s)", "mlx5_0:2 (Ethernet, DOWN, 2.5 Gb/s)");
    }

    @ParameterizedTest
    @CsvSource({
        "ibp59s0,  mlx5_core, 1: CA,          MLX5",
        "mlx5_1,   ,          1: CA,          MLX5",
        "mlx4_0,   mlx4_core, 1: CA,          MLX4",
        "opap1s0,  hfi1,      1: CA,          OMNI_PATH",
        "qib0,     ib_qib,    1: CA,          TRUE_SCALE",
        "rdmap0s6, efa,       7: unspecified, EFA",
        "cxgb4_0,  cxgb4,     4: RNIC,        IWARP",
        "rxe0,     ,          1: CA,          SOFT_ROCE",
        "bnxt_re0, bnxt_en,   1: CA,          OTHER"
    })
    void theDriverDecidesTheFamilyEvenWhenAttributesAreMissing(
            String device, String driver, String nodeType, Family family) throws IOException {
        port(device, driver, nodeType, 1);
        assertThat(RdmaPort.under(root)).singleElement().satisfies(port -> {
            assertThat(port.family()).isEqualTo(family);
            assertThat(port.isActive()).isFalse();
        });
    }
}
