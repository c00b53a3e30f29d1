package io.gatun.cli;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Where the command keeps what it can make again. A cluster's nodes share it. */
final class UserCache {
    private static final Duration KEPT = Duration.ofDays(60);

    private UserCache() {}

    static Path folder() {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return (cache.isEmpty() ? Path.of(home, ".cache") : Path.of(cache))
                .resolve("gatun/run")
                .toAbsolutePath();
    }

    /** Removes the files that have not been written or touched for a long time. */
    static void removeUnused(String glob) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder(), glob)) {
            for (Path file : files) {
                long used = file.toFile().lastModified();
                if (used != 0 && used < System.currentTimeMillis() - KEPT.toMillis()) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }
}
