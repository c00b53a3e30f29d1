package io.gatun.tests.compat.old;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;

/** Runs every chapter, and any others that the arguments name after a folder, where each rank leaves its output. */
public final class OldProgram {
    private OldProgram() {}

    public static void main(String[] args) throws Exception {
        Startup.Before before = new Startup.Before();
        String[] left = MPI.Init(args);
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
        Path folder = Path.of(left[0]);

        Startup startup = new Startup(before);
        List<Chapter> chapters = new ArrayList<>(List.of(
                startup,
                new Messages(),
                new Requests(),
                new Datatypes(),
                new Structs(),
                new Collectives(),
                new Reductions(),
                new Communicators(),
                new Topologies(),
                new Windows(),
                new FileIo(folder)));
        for (int i = 1; i < left.length; i++) {
            chapters.add(Class.forName(left[i])
                    .asSubclass(Chapter.class)
                    .getConstructor()
                    .newInstance());
        }
        for (Chapter chapter : chapters) {
            try {
                chapter.run();
            } catch (Exception | AssertionError e) {
                // The real bindings would leave the other ranks waiting.
                e.printStackTrace();
                MPI.COMM_WORLD.abort(1);
            }
            MPI.COMM_WORLD.barrier();
        }

        MPI.Finalize();
        startup.afterFinalize();
        Files.write(folder.resolve("rank" + startup.rank), Chapter.LINES);
        System.exit(0);
    }
}
