package io.gatun.mpi;

import java.util.LinkedHashMap;
import java.util.Map;

/** The open objects that come from the world, or from one session, and so must not be used once that has finished. */
final class Dependents {
    static final Dependents WORLD = new Dependents();

    private final LinkedHashMap<Object, Runnable> open = new LinkedHashMap<>();

    /** {@code end} makes further use of the object throw. Ranks run these in the same order. */
    synchronized void add(Object dependent, Runnable end) {
        open.put(dependent, end);
    }

    synchronized void remove(Object dependent) {
        open.remove(dependent);
    }

    /** Ends them, the newest first. If no call will be let in any more, {@code all} may be false: that leaves what has no use but calls. */
    void end(boolean all) {
        Map<Object, Runnable> ending;
        synchronized (this) {
            ending = new LinkedHashMap<>(open.reversed());
            open.clear();
        }
        for (var entry : ending.entrySet()) {
            if (all || entry.getKey() instanceof Win || entry.getKey() instanceof Tools) {
                entry.getValue().run();
            }
        }
    }
}
