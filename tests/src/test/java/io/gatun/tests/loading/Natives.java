package io.gatun.tests.loading;

import io.gatun.tests.Job;
import io.gatun.tests.Skip;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The installed libraries that tests of loading mix, and the stubs that they compile. */
public final class Natives {
    private Natives() {}

    /** Returns the prefix of one of the conda-forge environments, or skips. */
    public static Path conda(String name) {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache");
        Path prefix = Path.of(cache, "gatun", name);
        Skip.unlessInstalled(Files.isDirectory(prefix), "conda-forge's " + name);
        return prefix;
    }

    /** Returns one of Debian's libraries, or skips. */
    public static Path debian(String soname) {
        String machine = System.getProperty("os.arch").equals("amd64") ? "x86_64" : "aarch64";
        Path library = Path.of("/usr/lib", machine + "-linux-gnu", soname);
        Skip.unlessInstalled(Files.exists(library), "Debian's " + soname);
        return library;
    }

    /** Compiles a file of {@code src/test/c} into a shared library. */
    public static Path compile(String source, Path library, String... options) throws IOException {
        Files.createDirectories(library.getParent());
        List<String> command = new ArrayList<>(List.of("gcc", "-shared", "-fPIC", "-o", library.toString()));
        command.add("-Wl,-soname," + library.getFileName());
        command.add("src/test/c/" + source);
        command.addAll(List.of(options));
        Job.command(command.toArray(String[]::new)).run().succeeded();
        return library;
    }
}
