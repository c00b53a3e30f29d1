package io.gatun.cli;

import java.nio.file.Path;

/** Where the command keeps what it can make again. A cluster's nodes share it. */
final class UserCache {
    private UserCache() {}

    static Path folder() {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return (cache.isEmpty() ? Path.of(home, ".cache") : Path.of(cache))
                .resolve("gatun/run")
                .toAbsolutePath();
    }
}
