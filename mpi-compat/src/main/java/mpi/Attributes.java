package mpi;

import io.gatun.mpi.Mpi;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The values cached on one object. They are kept serialized, so that a value is fixed when it is set. */
final class Attributes {
    /** The kinds of object, whose keys do not mix. */
    enum Kind {
        COMM,
        DATATYPE,
        WIN
    }

    /** Above every predefined key. */
    private static final AtomicInteger NEXT_KEY = new AtomicInteger(16);

    private static final Map<Integer, Kind> KEYS = new ConcurrentHashMap<>();

    private final Kind kind;
    private final Map<Integer, byte[]> values = Collections.synchronizedMap(new HashMap<>());

    Attributes(Kind kind) {
        this.kind = kind;
    }

    static int createKey(Kind kind) throws MPIException {
        Mpi _ = ErrorScope.global().get(Core::running);
        int key = NEXT_KEY.getAndIncrement();
        KEYS.put(key, kind);
        return key;
    }

    static void freeKey(Kind kind, int key) throws MPIException {
        if (!KEYS.remove(key, kind)) {
            throw ErrorScope.global().raise(unknown(kind, key));
        }
    }

    private static Refusal unknown(Kind kind, int key) {
        return new Refusal(
                MPI.ERR_KEYVAL, key + " is no key that createKeyval has made for a " + kind + ", or it has been freed");
    }

    Attributes copy() {
        Attributes copy = new Attributes(kind);
        synchronized (values) {
            copy.values.putAll(values);
        }
        return copy;
    }

    /** A freed key lasts as long as its values do. */
    private void requireKey(ErrorScope errors, int key) throws MPIException {
        if (KEYS.get(key) != kind && !values.containsKey(key)) {
            throw errors.raise(unknown(kind, key));
        }
    }

    void set(ErrorScope errors, int key, @Nullable Object value) throws MPIException {
        requireKey(errors, key);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        } catch (IOException e) {
            throw new MPIException(e);
        }
        values.put(key, bytes.toByteArray());
    }

    @Nullable
    Object get(ErrorScope errors, int key) throws MPIException {
        requireKey(errors, key);
        byte[] bytes = values.get(key);
        if (bytes == null) {
            return null;
        }
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new MPIException(e);
        }
    }

    void delete(ErrorScope errors, int key) throws MPIException {
        requireKey(errors, key);
        values.remove(key);
    }
}
