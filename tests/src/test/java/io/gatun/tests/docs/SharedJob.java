package io.gatun.tests.docs;

import io.gatun.mpi.Mpi;
import io.gatun.mpi.ThreadLevel;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Runs many examples in one job. MPI starts only once in a process, so they call this class in place of {@link Mpi}. */
public final class SharedJob {
    static final int RANKS = 4;

    private SharedJob() {}

    /** Takes the thread level and the examples' classes. Each rank's output of each goes to a file of its own. */
    public static void main(String[] args) {
        Mpi.run(ThreadLevel.valueOf(args[0]), mpi -> {
            PrintStream console = System.out;
            for (String example : List.of(args).subList(1, args.length)) {
                if (mpi.world().rank() == 0) {
                    console.println("running " + example);
                }
                try (var out = new PrintStream(outputOf(example, mpi.world().rank()), StandardCharsets.UTF_8)) {
                    System.setOut(out);
                    callMain(Class.forName(example));
                } finally {
                    System.setOut(console);
                }
                mpi.world().barrier();
            }
        });
    }

    static String outputOf(String example, int rank) {
        return example + "." + rank + ".out";
    }

    public static void run(Mpi.Body body) {
        try {
            body.run(Mpi.current());
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    /** As under any launcher, the program's own number of ranks is ignored. */
    public static void run(int ranks, Mpi.Body body) {
        run(body);
    }

    public static void run(ThreadLevel level, Mpi.Body body) {
        if (level != Mpi.current().threadLevel()) {
            throw new AssertionError("only the program that opens a page can choose its thread level");
        }
        run(body);
    }

    private static void callMain(Class<?> program) throws ReflectiveOperationException {
        Constructor<?> constructor = program.getDeclaredConstructor();
        constructor.setAccessible(true);
        Method main = program.getDeclaredMethod("main");
        main.setAccessible(true);
        main.invoke(constructor.newInstance());
    }
}
