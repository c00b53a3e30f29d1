package io.gatun.mpi.internal.process;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.internal.comm.MixedJob;
import io.gatun.mpi.raw.Abi;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The command that starts a main class the way that this process was started. */
public final class JavaCommand {
    private static final String AMONG_JAVA = "-D" + MixedJob.SPAWNED + "=false";

    private JavaCommand() {}

    static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    static boolean isOne(List<String> command) {
        return command.contains(AMONG_JAVA);
    }

    /** Returns any command as it must be if a parent or another child may not be Java. */
    static List<String> amongOthers(List<String> command) {
        return command.stream()
                .map(word -> word.equals(AMONG_JAVA) ? "-D" + MixedJob.SPAWNED + "=true" : word)
                .toList();
    }

    public static List<String> of(List<String> jvmOptions, Class<?> main, String... args) {
        List<String> words = new ArrayList<>();
        words.add(java());
        words.add("--enable-native-access=ALL-UNNAMED");
        String modules = System.getProperty("jdk.module.path");
        if (modules != null && JavaCommand.class.getModule().isNamed()) {
            words.addAll(List.of("-p", modules, "--add-modules=ALL-MODULE-PATH"));
            words.add("--enable-native-access=io.gatun.mpi,io.gatun.loader,io.gatun.ucx");
        }
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("gatun.") && !name.equals(MixedJob.SPAWNED)) {
                words.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        words.add("-Dgatun.mpi.library=" + Abi.library().path());
        words.add(AMONG_JAVA);
        words.addAll(jvmOptions);
        String classPath = System.getProperty("java.class.path", "");
        words.addAll(classPath.isEmpty() ? List.of() : List.of("-cp", classPath));
        words.add(entryPoint(main));
        words.addAll(List.of(args));
        return words;
    }

    /** A JVM that cannot find its main method exits before it starts MPI, and the parents would wait for it. */
    private static String entryPoint(Class<?> main) {
        boolean runnable = Stream.concat(Arrays.stream(main.getDeclaredMethods()), Arrays.stream(main.getMethods()))
                .anyMatch(method -> method.getName().equals("main"));
        if (!runnable) {
            throw new MpiException(
                    "Program.java", ErrorClass.SPAWN, "was given " + main + ", which has no main method");
        }
        if (ClassLoader.getSystemResource(main.getName().replace('.', '/') + ".class") != null) {
            return main.getName();
        }
        String source = System.getProperty("jdk.launcher.sourcefile");
        if (source != null && Path.of(source).endsWith(main.getSimpleName() + ".java")) {
            return Path.of(source).toAbsolutePath().toString();
        }
        throw new MpiException(
                "Program.java",
                ErrorClass.SPAWN,
                "was given " + main + ", which is neither on the class path nor the source file that was launched");
    }
}
