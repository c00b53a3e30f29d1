package io.gatun.loader.internal.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.loader.LoadException;
import io.gatun.loader.MpiAbi;
import io.gatun.loader.MpiLauncher;
import io.gatun.loader.MpiLibrary;
import io.gatun.loader.internal.Platform;
import io.gatun.loader.internal.library.JobEnvironment.Family;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With a made-up jar. The step {@code archive} of scripts/test runs the real one. */
class BundledMpiTest {
    @TempDir
    Path root;

    private BundledMpi bundled;
    private Path temporary;

    @BeforeEach
    void makeTheJar() throws IOException {
        String resources = "jar/META-INF/gatun-mpich/" + Platform.current().triplet;
        write(resources + "/contents", "0123\n8 bin/mpiexec.hydra\n7 lib/libmpi.so.12\n");
        write(resources + "/bin/mpiexec.hydra", "launcher");
        write(resources + "/lib/libmpi.so.12", "library");
        bundled = new BundledMpi(
                new URLClassLoader(new URL[] {root.resolve("jar").toUri().toURL()}, null));
        temporary = Files.createDirectory(root.resolve("tmp"));
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), text);
    }

    private Path libraryWithCacheIn(Path cache) {
        return bundled.library(new Search(Map.of("XDG_CACHE_HOME", cache.toString())), temporary);
    }

    @Test
    void itUnpacksOnceAndMendsOnlyWhatIsMissingOrShort() throws IOException {
        Path library = libraryWithCacheIn(root);
        Path launcher = MpiLauncher.of(library).program();
        assertThat(library).isEqualTo(root.resolve("gatun/gatun-mpich-0123/lib/libmpi.so.12"));
        Object loaded = Files.getAttribute(library, "unix:ino");

        Files.delete(launcher);
        libraryWithCacheIn(root);
        assertThat(launcher).hasContent("launcher").isExecutable();
        Files.writeString(launcher, "lau");
        libraryWithCacheIn(root);

        assertThat(launcher).hasContent("launcher");
        assertThat(library).hasContent("library");
        assertThat(Files.getAttribute(library, "unix:ino")).isEqualTo(loaded);
    }

    @Test
    void withoutACacheItUsesATemporaryFolderThatIsTheUsersAlone() throws IOException {
        Path unusable = write("a file", "");
        Path library = libraryWithCacheIn(unusable);
        assertThat(library).startsWith(temporary).hasContent("library");

        Path own = temporary.resolve(temporary.relativize(library).getName(0));
        Files.setPosixFilePermissions(own, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThatThrownBy(() -> libraryWithCacheIn(unusable))
                .isInstanceOf(LoadException.class)
                .hasMessageContainingAll(unusable.toString(), "open to other users", "XDG_CACHE_HOME");

        Files.setPosixFilePermissions(own, PosixFilePermissions.fromString("rwx------"));
        Files.createSymbolicLink(own, Files.move(own, root.resolve("elsewhere")));
        assertThatThrownBy(() -> libraryWithCacheIn(unusable)).hasMessageContaining("open to other users");
    }

    @Test
    void itSaysWhatItIsAndOnlyItsCollectivesAreToldToYield() {
        Path library = libraryWithCacheIn(root);
        Path site = Path.of("/opt/mpich/lib/libmpi.so.12");
        assertThat(new MpiLibrary(library, MpiAbi.MPICH, "MPICH", "5.0.2", "")).hasToString("MPICH 5.0.2 (bundled)");
        assertThat(new MpiLibrary(site, MpiAbi.MPICH, "MPICH", "5.0.2", "").isBundled())
                .isFalse();

        MpiLauncher launcher = MpiLauncher.of(library);
        assertThat(launcher.command(1, List.of(), List.of("a"))).doesNotContain("-genv");
        assertThat(launcher.command(100_000, List.of(), List.of("a"))).contains("-genv");
        assertThat(new MpiLauncher(launcher.kind(), launcher.program(), site).command(100_000, List.of(), List.of("a")))
                .doesNotContain("-genv");
    }

    @Test
    void aLauncherABatchJobOrACardShowsACluster() throws IOException {
        assertThat(BundledMpi.signOfACluster(null, Map.of(), root)).isNull();
        assertThat(BundledMpi.signOfACluster(new JobEnvironment(Family.SLURM, 2, null, 0), Map.of(), root))
                .contains("srun");
        assertThat(BundledMpi.signOfACluster(null, Map.of("PALS_RANKID", "0"), root))
                .contains("launcher");
        assertThat(BundledMpi.signOfACluster(null, Map.of("LSB_JOBID", "7"), root))
                .contains("LSB_JOBID");

        write("sys/class/cxi/cxi0", "");
        assertThat(BundledMpi.signOfACluster(null, Map.of(), root)).contains("Slingshot");
        write("sys/class/infiniband/mlx5_0/ports/1/state", "1: DOWN");
        assertThat(BundledMpi.signOfACluster(null, Map.of(), root)).contains("mlx5_0:1");
    }

    @Test
    void namingItWithoutItsJarIsAnError() {
        assertThatThrownBy(() -> MpiLauncher.findLibrary("bundled"))
                .hasMessageContainingAll("There is no bundled MPI", "io.gatun:gatun-mpich");
    }
}
