package io.gatun.mpi.internal.frame;

import io.gatun.mpi.Mpi;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What a call or a request is about, for a person to read. A rank or tag that it does not have is {@link #NONE}.
 *
 * @param communicator its {@link #label}, or 0
 */
public record Subject(
        String function,
        long communicator,
        int destination,
        int sendTag,
        int source,
        int receiveTag,
        int root,
        long bytes) {
    public static final int NONE = Mpi.UNDEFINED;

    /** The numbers of the predefined communicators. Each rank numbers the others as it makes them. */
    public static final int WORLD = 1;

    public static final int SELF = 2;

    /** Returns that of a call of which only the name is known. */
    public static Subject of(String function) {
        return new Subject(function, 0, NONE, NONE, NONE, NONE, NONE, 0);
    }

    public static long label(int number, int size) {
        return (long) number << Integer.SIZE | size;
    }

    public static String nameOf(long label) {
        int number = (int) (label >> Integer.SIZE);
        return switch (number) {
            case 0 -> "";
            case WORLD -> "the world";
            case SELF -> "self";
            default -> "communicator " + (number - SELF) + " (size " + (int) label + ")";
        };
    }

    @Override
    public String toString() {
        List<String> parts = new ArrayList<>();
        if (destination != NONE) {
            parts.add(sendTag == NONE ? "target " + rank(destination) : "to " + rank(destination) + tag(sendTag));
        }
        if (source != NONE) {
            parts.add("from " + rank(source) + tag(receiveTag));
        }
        if (root != NONE) {
            parts.add("root " + Ranks.nameOf(root));
        }
        if (bytes > 0) {
            parts.add(String.format(Locale.ROOT, "%,d bytes", bytes));
        }
        if (communicator != 0) {
            parts.add("on " + nameOf(communicator));
        }
        return parts.isEmpty() ? function : function + "(" + String.join(", ", parts) + ")";
    }

    private static String rank(int rank) {
        return rank == Mpi.ANY_SOURCE ? "any rank" : rank == Mpi.PROC_NULL ? "nobody" : "rank " + rank;
    }

    private static String tag(int tag) {
        return tag == Mpi.ANY_TAG ? ", any tag" : ", tag " + tag;
    }
}
