package io.gatun.tests.compat.old;

import java.nio.file.Path;
import java.util.Arrays;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** On one rank: starts a child, meets it again through a published port, and prints what it answers. */
public final class Spawning {
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final Intracomm WORLD = MPI.COMM_WORLD;
    private static final Info NO_HINTS = MPI.INFO_NULL;

    private Spawning() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intercomm parent = Intercomm.getParent();
        if (parent.isNull()) {
            parent();
        } else {
            child(parent, args[0]);
        }
        MPI.Finalize();
    }

    private static String[] arguments(String task) {
        return new String[] {
            "--enable-native-access=ALL-UNNAMED",
            "-Djava.library.path=" + System.getProperty("java.library.path"),
            "-cp",
            System.getProperty("java.class.path"),
            Spawning.class.getName(),
            task
        };
    }

    private static void parent() throws MPIException {
        String first = Intracomm.openPort();
        String second = Intracomm.openPort(NO_HINTS);
        Intracomm.publishName("first", first);
        Intracomm.publishName("second", NO_HINTS, second);
        int[] codes = {-1};
        Intercomm child = WORLD.spawn(JAVA, arguments("connect"), 1, NO_HINTS, 0, codes);
        int[] answers = {hear(WORLD.accept(first, 0)), hear(WORLD.accept(second, NO_HINTS, 0)), hear(child), codes[0], 0
        };
        Intracomm.unpublishName("first", first);
        Intracomm.unpublishName("second", NO_HINTS, second);
        Intracomm.closePort(first);
        Intracomm.closePort(second);
        answers[4] = hear(WORLD.spawnMultiple(
                new String[] {JAVA},
                new String[][] {arguments("answer")},
                new int[] {1},
                new Info[] {NO_HINTS},
                0,
                null));
        System.out.println("heard " + Arrays.toString(answers));
    }

    private static void child(Intercomm parent, String task) throws MPIException {
        if (task.equals("connect")) {
            tell(WORLD.connect(Intracomm.lookupName("first"), 0), 1);
            tell(WORLD.connect(Intracomm.lookupName("second", NO_HINTS), NO_HINTS, 0), 2);
        }
        tell(parent, task.length());
    }

    private static int hear(Intercomm link) throws MPIException {
        int[] value = new int[1];
        link.recv(value, 1, MPI.INT, 0, 0);
        link.disconnect();
        return value[0];
    }

    private static void tell(Intercomm link, int value) throws MPIException {
        link.send(new int[] {value}, 1, MPI.INT, 0, 0);
        link.disconnect();
    }
}
