package io.gatun.tests.compat.old;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;

/** Checks on four ranks, written against Open MPI's Java bindings alone. Each one adds a line to the rank's output. */
public abstract class Chapter {
    /** The ranks that every chapter expects. */
    public static final int RANKS = 4;

    static final List<String> LINES = new ArrayList<>();

    protected final Intracomm world = MPI.COMM_WORLD;
    protected final int rank = world.getRank();
    protected final int next = (rank + 1) % RANKS;
    protected final int previous = (rank + RANKS - 1) % RANKS;

    protected Chapter() throws MPIException {}

    protected abstract void run() throws Exception;

    /** A call that should fail. */
    protected interface Attempt {
        void run() throws Exception;
    }

    protected final void check(String what, Object expected, Object actual) {
        String line = getClass().getSimpleName() + ": " + what + " = " + show(actual);
        LINES.add(show(expected).equals(show(actual)) ? line : "WRONG " + line + ", but expected " + show(expected));
    }

    /** Expects an error class, or the class of an exception. */
    protected final void fails(String what, Object expected, Attempt attempt) {
        try {
            attempt.run();
            check(what, expected, "no failure");
        } catch (Exception e) {
            check(
                    what,
                    expected,
                    e instanceof MPIException m && expected instanceof Integer ? m.getErrorClass() : e.getClass());
        }
    }

    private static String show(Object value) {
        return Arrays.deepToString(new Object[] {value instanceof IntBuffer buffer ? array(buffer) : value});
    }

    protected static int[] array(IntBuffer buffer) {
        int[] values = new int[buffer.capacity()];
        buffer.duplicate().clear().get(values);
        return values;
    }

    protected static int[] ints(int... values) {
        return values;
    }

    protected static IntBuffer direct(int... values) {
        return MPI.newIntBuffer(values.length).put(0, values);
    }

    protected static Object[] all(Object... values) {
        return values;
    }

    protected static Object[] envelope(Status status, Datatype type) throws MPIException {
        return all(status.getSource(), status.getTag(), status.getCount(type));
    }
}
