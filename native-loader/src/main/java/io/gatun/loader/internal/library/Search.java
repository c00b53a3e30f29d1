package io.gatun.loader.internal.library;

import io.gatun.loader.LoadException;
import io.gatun.loader.internal.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/** One search of the file system for a library. It loads nothing, and remembers where it looked. */
public final class Search {
    private final Map<String, String> environment;
    private final Set<String> tried = new LinkedHashSet<>();

    /** Begins a search that follows an environment's {@code PATH} and {@code LD_LIBRARY_PATH}. */
    public Search(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Returns the value of a system property, else of its variable, else null. Blank counts as unset. */
    @Nullable
    public String setting(String property, String variable) {
        String value = System.getProperty(property, "");
        if (value.isBlank()) {
            value = environment.getOrDefault(variable, "");
        }
        return value.isBlank() ? null : value.strip();
    }

    /** Resolves what a user named: a file, a prefix, a library folder or a soname. */
    @Nullable
    public Path named(String name, List<String> sonames) {
        Path path = Path.of(name).toAbsolutePath();
        if (Files.isDirectory(path)) {
            Path found = inPrefix(path, sonames, "as named");
            return found != null ? found : inFolders(List.of(path), sonames, "as named");
        }
        if (Files.exists(path)) {
            return path;
        }
        note(path + " (as named): no such file or folder");
        return name.contains("/") ? null : asTheLinkerWould(List.of(name));
    }

    @Nullable
    public Path asTheLinkerWould(List<String> sonames) {
        Path found = onLibraryPath(sonames);
        return found != null ? found : inSystem(sonames);
    }

    @Nullable
    public Path inPrefix(Path prefix, List<String> sonames, String why) {
        List<Path> folders = List.of(
                prefix.resolve("lib"),
                prefix.resolve("lib64"),
                prefix.resolve("lib").resolve(Platform.current().triplet),
                prefix.resolve("lib/release"));
        Path found = first(folders, sonames);
        if (found == null) {
            note(prefix + " (" + why + "): none in its lib folders");
        }
        return found;
    }

    @Nullable
    public Path onLibraryPath(List<String> sonames) {
        List<Path> folders = path("LD_LIBRARY_PATH");
        if (folders.isEmpty()) {
            note("LD_LIBRARY_PATH: not set");
        }
        return inFolders(folders, sonames, "LD_LIBRARY_PATH");
    }

    @Nullable
    public Path inFolders(List<Path> folders, List<String> sonames, String why) {
        for (Path folder : folders) {
            Path found = first(List.of(folder), sonames);
            if (found != null) {
                return found;
            }
            note(folder + " (" + why + "): none there");
        }
        return null;
    }

    /** Looks in the dynamic linker's cache, whose paths are plain C strings, and then in its default folders. */
    @Nullable
    public Path inSystem(List<String> sonames) {
        String cache = read(Path.of("/etc/ld.so.cache"));
        for (String soname : sonames) {
            String ending = "/" + soname + "\0";
            for (int at = cache.indexOf(ending); at >= 0; at = cache.indexOf(ending, at + 1)) {
                int start = cache.indexOf('/', cache.lastIndexOf(0, at) + 1);
                Path file = Path.of(cache.substring(start, at + ending.length() - 1));
                if (usable(file)) {
                    return file;
                }
            }
        }
        note("/etc/ld.so.cache (the system's libraries): none listed");
        return inPrefix(Path.of("/usr"), sonames, "the system's libraries");
    }

    private @Nullable Path first(List<Path> folders, List<String> sonames) {
        for (String soname : sonames) {
            for (Path folder : folders) {
                for (String name : matching(folder, soname)) {
                    if (usable(folder.resolve(name))) {
                        return folder.resolve(name);
                    }
                }
            }
        }
        return null;
    }

    /** A soname may hold one {@code *}. */
    private static List<String> matching(Path folder, String soname) {
        int star = soname.indexOf('*');
        String[] all = star < 0 ? null : folder.toFile().list();
        if (all == null) {
            return List.of(soname);
        }
        List<String> names = new ArrayList<>();
        for (String name : all) {
            if (name.startsWith(soname.substring(0, star)) && name.endsWith(soname.substring(star + 1))) {
                names.add(name);
            }
        }
        names.sort(null);
        return names;
    }

    private boolean usable(Path file) {
        if (!file.toFile().isFile()) {
            return false;
        }
        if (Elf.isForeign(file)) {
            note(file + ": built for another processor");
            return false;
        }
        return true;
    }

    /** Returns the folders of a variable such as {@code PATH}. */
    public List<Path> path(String variable) {
        return folders(environment.getOrDefault(variable, ""));
    }

    Map<String, String> environment() {
        return environment;
    }

    /** Returns Gatun's folder in the user's cache. */
    public Path cache() {
        String cache = environment.getOrDefault("XDG_CACHE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return (cache.isEmpty() ? Path.of(home, ".cache") : Path.of(cache))
                .resolve("gatun")
                .toAbsolutePath();
    }

    /** Returns the first program of that name on {@code PATH}. */
    public @Nullable Path program(String name) {
        for (Path folder : path("PATH")) {
            File file = folder.resolve(name).toFile();
            if (file.isFile() && file.canExecute()) {
                return file.toPath();
            }
        }
        return null;
    }

    public void note(String line) {
        tried.add(line);
    }

    public LoadException failure(String what, String fix) {
        StringBuilder message = new StringBuilder(what);
        if (!tried.isEmpty()) {
            message.append("\nTried:");
        }
        for (String line : tried) {
            message.append("\n  ").append(line);
        }
        return new LoadException(message.append('\n').append(fix).toString());
    }

    public static List<Path> folders(String list) {
        List<Path> folders = new ArrayList<>();
        for (StringTokenizer names = new StringTokenizer(list, ":"); names.hasMoreTokens(); ) {
            try {
                folders.add(Path.of(names.nextToken()).toAbsolutePath());
            } catch (InvalidPathException e) {
                // In the C locale of a batch job, Java cannot name a folder that has an accent.
            }
        }
        return folders;
    }

    /** Returns the prefix of a program in {@code PREFIX/bin}. */
    public static Path prefixOf(Path program) {
        return parent(parent(real(program)));
    }

    /** Returns a file's folder; the root is its own. */
    public static Path parent(Path path) {
        Path parent = path.toAbsolutePath().getParent();
        return parent == null ? path : parent;
    }

    /** Resolves symbolic links, where the file exists. */
    public static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            return path;
        }
    }

    /** Returns a file's bytes as characters, or nothing if it cannot be read, as is usual in procfs and sysfs. */
    public static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }

    /** Returns the rest of the line after a label in a procfs file, or nothing. */
    public static String field(String text, String label) {
        int start = text.indexOf(label);
        int end = text.indexOf('\n', start);
        return start < 0
                ? ""
                : text.substring(start + label.length(), end < 0 ? text.length() : end)
                        .strip();
    }
}
