package io.gatun.mpi.internal.process;

import io.gatun.loader.MpiLauncher;
import io.gatun.loader.internal.Libc;
import io.gatun.loader.internal.library.JobEnvironment;
import io.gatun.loader.internal.library.LoadedMpi;
import io.gatun.loader.internal.library.Search;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Turns a JVM that no launcher started into the launcher of its own command line. */
public final class SelfLaunch {
    /** The property that gives the number of ranks. */
    public static final String RANKS = "gatun.mpi.ranks";

    /** Each word has a leading mark, since launchers act on some even after the program's name. This removes it. */
    private static final String UNMARK = "for word; do shift; set -- \"$@\" \"${word#%}\"; done; exec \"$@\"";

    private SelfLaunch() {}

    /** Returns only if this process is to be a rank. */
    public static void toRanks(String asked) {
        int ranks = count(asked);
        if (ranks == 1
                || JobEnvironment.current() != null
                || JobEnvironment.hasOtherLauncher(System.getenv())
                || LoadedMpi.isDeliberateSingleton()) {
            return;
        }
        if (isDebugged()) {
            System.err.println("gatun: Running one rank instead of " + ranks + ", in this JVM, where the debugger is."
                    + " To debug one rank of several, use gatun run --debug.");
            return;
        }
        if (!isTheProgram()) {
            throw refusal("cannot start " + ranks + " ranks, since the java command of this JVM runs a tool or a"
                    + " framework and not the program itself: call it from main, or use gatun run or @MpiTest, or run"
                    + " one rank with -D" + RANKS + "=1");
        }
        Libc.requireUsable();
        MpiLauncher launcher = MpiLauncher.of(MpiLauncher.findLibrary());
        // Bound to one core, a JVM would have no more for its threads, and would pick the serial collector.
        List<String> options = launcher.kind() == MpiLauncher.Kind.OPEN_MPI ? List.of("--bind-to", "none") : List.of();
        Libc.exec(launcher.command(ranks, options, rankCommand(launcher)));
        throw refusal("cannot run " + launcher.program() + ": check that it is a program for this machine");
    }

    private static List<String> rankCommand(MpiLauncher launcher) {
        byte[] commandLine = Search.read(Path.of("/proc/self/cmdline")).getBytes(StandardCharsets.ISO_8859_1);
        String[] own = new String(commandLine, Libc.commandEncoding()).split("\0", -1);
        List<String> words = new ArrayList<>(
                List.of(JavaCommand.java(), "--enable-native-access=ALL-UNNAMED", launcher.libraryOption()));
        words.addAll(Arrays.asList(own).subList(1, own.length - 1));
        List<String> command = new ArrayList<>(List.of("sh", "-c", UNMARK, "sh"));
        for (String word : words) {
            command.add("%" + word);
        }
        return command;
    }

    private static boolean isDebugged() {
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            if (option.startsWith("-agentlib:jdwp") || option.startsWith("-Xrunjdwp")) {
                return true;
            }
        }
        return false;
    }

    /** Build tools and test runners call a program by reflection or on a thread of theirs. So does {@code java A.java}. */
    private static boolean isTheProgram() {
        StackTraceElement[] stack = Thread.currentThread().getStackTrace();
        boolean reflected = false;
        for (StackTraceElement frame : stack) {
            reflected |= frame.getClassName().equals(Method.class.getName());
        }
        return Search.real(Path.of("/proc/self/exe")).endsWith("java")
                && Thread.currentThread().getName().equals("main")
                && (!reflected || "jdk.compiler".equals(stack[stack.length - 1].getModuleName()));
    }

    private static int count(String text) {
        try {
            int ranks = Integer.parseInt(text.strip());
            if (ranks > 0) {
                return ranks;
            }
        } catch (NumberFormatException e) {
            // Refused below.
        }
        throw refusal("was asked for \"" + text + "\" ranks: give it, or " + RANKS + ", a whole number from 1");
    }

    private static MpiException refusal(String why) {
        return new MpiException("Mpi.run", ErrorClass.ARG, why);
    }
}
