package mpi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints for the library, as keys and values in the order in which they were first set. */
@SuppressWarnings("AvoidCommonTypeNames") // The API's own name.
public final class Info implements Freeable, Cloneable {
    private final boolean predefined;

    // Guarded by this. The environment's are read at first use.
    private @Nullable Map<String, String> hints;
    private boolean isNull;

    /** Makes one with no hints. */
    public Info() throws MPIException {
        this(Map.of());
    }

    Info(Map<String, String> hints) {
        this.predefined = false;
        this.hints = new LinkedHashMap<>(hints);
    }

    private Info(boolean isNull) {
        this.predefined = true;
        this.isNull = isNull;
    }

    static Info none() {
        return new Info(true);
    }

    static Info environment() {
        return new Info(false);
    }

    /** Returns the hints to pass to a call. */
    synchronized Map<String, String> core() {
        return isNull ? Map.of() : new LinkedHashMap<>(hints());
    }

    private synchronized Map<String, String> hints() {
        if (isNull) {
            throw new Refusal(MPI.ERR_INFO, "the Info is MPI.INFO_NULL, or has been freed");
        }
        if (hints == null) {
            hints = new LinkedHashMap<>(Core.running().launchInfo());
        }
        return hints;
    }

    private synchronized Map<String, String> open() throws MPIException {
        return ErrorScope.global().get(this::hints);
    }

    private static MPIException refuse(int code, String problem) {
        return ErrorScope.global().raise(new Refusal(code, problem));
    }

    /** Sets a hint. The library's limits on length apply when it is used. */
    public synchronized void set(String key, String value) throws MPIException {
        if (key.isBlank() || value.isBlank()) {
            throw refuse(
                    key.isBlank() ? MPI.ERR_INFO_KEY : MPI.ERR_INFO_VALUE, "a hint's key and value cannot be blank");
        }
        open().put(key, value);
    }

    /** Returns a hint's value, or null if it is not set. */
    public synchronized @Nullable String get(String key) throws MPIException {
        return open().get(key);
    }

    /** Removes a hint, which must be set. */
    public synchronized void delete(String key) throws MPIException {
        if (open().remove(key) == null) {
            throw refuse(MPI.ERR_INFO_NOKEY, "the hint " + key + " is not set");
        }
    }

    /** Returns the number of hints. */
    public synchronized int size() throws MPIException {
        return open().size();
    }

    /** Returns the key of one hint. */
    public synchronized String getKey(int i) throws MPIException {
        if (i < 0 || i >= size()) {
            throw refuse(
                    i < 0 ? MPI.ERR_ARG : MPI.ERR_INFO_KEY, "there is no key " + i + " among " + size() + " hints");
        }
        return List.copyOf(open().keySet()).get(i);
    }

    /** As {@link #dup}. */
    @Override
    public Info clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw ErrorScope.unchecked(e);
        }
    }

    /** Returns a copy. */
    public synchronized Info dup() throws MPIException {
        return new Info(open());
    }

    @Override
    public synchronized void free() throws MPIException {
        if (predefined) {
            throw refuse(MPI.ERR_INFO, "a predefined Info cannot be freed");
        }
        open().clear();
        isNull = true;
    }

    /** Returns whether this is {@link MPI#INFO_NULL}, or has been freed. */
    public synchronized boolean isNull() {
        return isNull;
    }
}
