package io.gatun.loader.internal.library;

import io.gatun.loader.RdmaPort;
import io.gatun.loader.internal.Platform;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The MPICH in the jar {@code gatun-mpich}, which runs from a copy in the user's cache. */
public final class BundledMpi {
    /** How a user names it, in place of a path. */
    public static final String NAME = "bundled";

    private static final String FOLDER_PREFIX = "gatun-mpich-";
    private static final String LIBRARY = "lib/libmpi.so.12";

    private final ClassLoader loader;
    private final String resources = "META-INF/gatun-mpich/" + Platform.current().triplet + "/";
    /** Each file's size, by its path in the prefix. */
    private final Map<String, Long> sizes = new LinkedHashMap<>();
    /** Named for its content, so that no other build ever changes the files of a running job. */
    private final String folder;

    /** Reads {@code contents}: a line with a digest, then a line with each file's size and path. */
    BundledMpi(ClassLoader loader) throws IOException {
        this.loader = loader;
        try (InputStream contents = open("contents")) {
            String[] lines = new String(contents.readAllBytes(), StandardCharsets.UTF_8).split("\n", 0);
            folder = FOLDER_PREFIX + lines[0];
            for (int i = 1; i < lines.length; i++) {
                String[] words = lines[i].split(" ", 2);
                sizes.put(words[1], Long.parseLong(words[0]));
            }
        }
    }

    /** Tells whether a library is an unpacked copy of it. */
    public static boolean is(Path library) {
        return String.valueOf(Search.parent(Search.parent(library)).getFileName())
                .startsWith(FOLDER_PREFIX);
    }

    /** Returns the sign that this machine is meant to have an MPI of its own, or null. {@code root} holds sysfs. */
    static @Nullable String signOfACluster(@Nullable JobEnvironment job, Map<String, String> environment, Path root) {
        if (job != null || JobEnvironment.hasOtherLauncher(environment)) {
            return "this process was started by " + (job == null ? "a launcher" : job);
        }
        String batch = JobEnvironment.batchVariable(environment);
        if (batch != null) {
            return "this is a batch job (" + batch + " is set)";
        }
        List<RdmaPort> ports = RdmaPort.under(root);
        if (!ports.isEmpty()) {
            return "this node has an RDMA card (" + ports.getFirst().name() + ")";
        }
        String[] slingshot = root.resolve("sys/class/cxi").toFile().list();
        return slingshot != null && slingshot.length > 0 ? "this node has a Slingshot card" : null;
    }

    /** Returns the library in the user's cache, or in a temporary folder if the cache cannot hold programs. */
    Path library(Search search) {
        return library(search, Path.of(System.getProperty("java.io.tmpdir")));
    }

    Path library(Search search, Path temporary) {
        Path cache = search.cache();
        try {
            return unpack(cache);
        } catch (IOException e) {
            search.note(cache + ": " + e);
        }
        try {
            return unpack(privateFolder(temporary));
        } catch (IOException e) {
            search.note(temporary + ": " + e);
        }
        throw search.failure(
                "The bundled MPI cannot be unpacked.",
                "Set XDG_CACHE_HOME to a folder that you can write, and from which programs may run.");
    }

    private Path unpack(Path parent) throws IOException {
        Path prefix = parent.resolve(folder);
        for (Map.Entry<String, Long> file : sizes.entrySet()) {
            if (isMissing(prefix, file)) {
                write(prefix, file);
            }
        }
        Path library = prefix.resolve(LIBRARY);
        if (!Files.isExecutable(library)) {
            throw new IOException("programs may not run from there");
        }
        return library;
    }

    /** A cleaner of temporary folders removes single files, and a power cut leaves short ones. */
    private static boolean isMissing(Path prefix, Map.Entry<String, Long> file) {
        return prefix.resolve(file.getKey()).toFile().length() != file.getValue();
    }

    /** Processes take turns, so that none replaces a file that another has loaded. A file appears whole. */
    private void write(Path prefix, Map.Entry<String, Long> file) throws IOException {
        Path target = prefix.resolve(file.getKey());
        Files.createDirectories(Search.parent(target));
        synchronized (BundledMpi.class) {
            try (FileChannel turn = FileChannel.open(
                            prefix.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                    var _ = turn.lock();
                    InputStream content = open(file.getKey())) {
                if (isMissing(prefix, file)) {
                    Path partial = prefix.resolve("partial");
                    Files.copy(content, partial, StandardCopyOption.REPLACE_EXISTING);
                    Files.setPosixFilePermissions(partial, PosixFilePermissions.fromString("rwxr-xr-x"));
                    Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
                }
            }
        }
    }

    /** Anybody can make a folder of that name, so it serves only if it is this user's alone. */
    private static Path privateFolder(Path temporary) throws IOException {
        Object user = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        Path own = temporary.resolve("gatun-" + user);
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
        Files.createDirectories(own, PosixFilePermissions.asFileAttribute(ownerOnly));
        if (!user.equals(Files.getAttribute(own, "unix:uid", LinkOption.NOFOLLOW_LINKS))
                || !ownerOnly.equals(Files.getPosixFilePermissions(own, LinkOption.NOFOLLOW_LINKS))) {
            throw new IOException(own + " is open to other users");
        }
        return own;
    }

    private InputStream open(String name) throws IOException {
        InputStream content = loader.getResourceAsStream(resources + name);
        if (content == null) {
            throw new FileNotFoundException("no jar has " + resources + name);
        }
        return content;
    }
}
