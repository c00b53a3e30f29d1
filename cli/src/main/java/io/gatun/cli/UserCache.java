package io.gatun.cli;

import io.gatun.loader.internal.library.Search;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.UUID;

/** Where the command keeps what it can make again. A cluster's nodes share it. */
final class UserCache {
    private static final Duration KEPT = Duration.ofDays(60);

    private UserCache() {}

    static Path folder() {
        return new Search(System.getenv()).cache().resolve("run");
    }

    /** Returns a file that is named after its content, so that a later change never disturbs a running job. */
    static Path store(byte[] content, String suffix, String what) {
        Path folder = folder();
        Path file = folder.resolve(UUID.nameUUIDFromBytes(content) + suffix);
        try {
            Files.createDirectories(folder);
            // Replacing a file would break the jobs that have it open over NFS.
            if (!file.toFile().setLastModified(System.currentTimeMillis())) {
                Path partial = Files.write(Files.createTempFile(folder, null, suffix), content);
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            }
            removeUnused("*" + suffix);
        } catch (IOException e) {
            throw new UsageException(what + " cannot be kept in " + folder + ": " + e
                    + "\nSet XDG_CACHE_HOME to a folder that you can write and that all nodes see.");
        }
        return file;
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
