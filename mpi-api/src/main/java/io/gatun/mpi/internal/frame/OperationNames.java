package io.gatun.mpi.internal.frame;

import io.gatun.loader.internal.memory.StackRoom;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Numbers the names of operations, so that a call notes an int: under G1, storing a reference costs a fence. */
public final class OperationNames {
    /** Several times as many as there are names. */
    private static final int PLACES = 2048;

    /** A name lies at its hash, or else at the first place after that which was free. */
    private static final @Nullable String[] NAMES = new String[PLACES];

    private OperationNames() {}

    /** Compiled for a literal, this is one comparison. */
    @SuppressWarnings("ReferenceEquality") // Only to skip the search.
    static int numberOf(String name) {
        int place = name.hashCode() & (PLACES - 1);
        return NAMES[place] == name ? place : search(name, place);
    }

    public static String of(int number) {
        return Objects.requireNonNullElse(NAMES[number], "");
    }

    private static int search(String name, int from) {
        int place = from;
        while (!name.equals(NAMES[place] == null ? learn(place, name) : NAMES[place])) {
            place = (place + 1) & (PLACES - 1);
        }
        return place;
    }

    private static synchronized String learn(int place, String name) {
        // An operation's first call loads classes.
        StackRoom.require();
        String kept = Objects.requireNonNullElse(NAMES[place], name);
        NAMES[place] = kept;
        return kept;
    }
}
