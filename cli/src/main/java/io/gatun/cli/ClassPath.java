package io.gatun.cli;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The parts of this command's own class path: jars in the distribution, class folders in a checkout. */
final class ClassPath {
    private ClassPath() {}

    /** Returns what a program needs to use Gatun, and none of the command's own dependencies. */
    static List<String> libraries(boolean compat) {
        List<String> entries = new ArrayList<>();
        for (String entry : everything()) {
            Path path = Path.of(entry);
            String name = String.valueOf(path.getFileName());
            if (name.matches("(gatun-(loader|ucx|mpi)|slf4j-api)(-\\d.*)?\\.jar")
                    || path.endsWith("native-loader/target/classes")
                    || path.endsWith("ucx-binding/target/classes")
                    || path.endsWith("mpi-api/target/classes")
                    || (compat
                            && (name.startsWith("gatun-mpi-compat-") || path.endsWith("mpi-compat/target/classes")))) {
                entries.add(entry);
            }
        }
        return entries;
    }

    /** Returns the whole of it, for ranks that run the command's own classes. */
    static List<String> everything() {
        return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
    }

    static String join(List<String> entries) {
        return String.join(File.pathSeparator, entries);
    }
}
