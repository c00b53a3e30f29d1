package io.gatun.mpi.internal.environment;

import static io.gatun.mpi.raw.mpi_h.MPI_Comm_create_keyval;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_delete_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_free_keyval;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_get_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_set_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Type_create_keyval;
import static io.gatun.mpi.raw.mpi_h.MPI_Type_delete_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Type_free_keyval;
import static io.gatun.mpi.raw.mpi_h.MPI_Type_get_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Type_set_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_create_keyval;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_delete_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_free_keyval;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_get_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_set_attr;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.JobGuard;
import io.gatun.mpi.internal.call.MpiObject;
import io.gatun.mpi.internal.call.MpiObject.Kind;
import io.gatun.mpi.internal.call.ThreadGate;
import io.gatun.mpi.internal.frame.HandleCount;
import io.gatun.mpi.internal.frame.Memory;
import io.gatun.mpi.raw.MPI_Comm_copy_attr_function;
import io.gatun.mpi.raw.MPI_Comm_delete_attr_function;
import java.lang.foreign.Arena;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;

/** A key of attributes: MPI's number for it on each kind of object (communicator, datatype or window), and its values. */
public final class Keyvals<T> {
    /** MPI holds a number for each value. */
    private static final Map<Long, Entry<?>> ENTRIES = new ConcurrentHashMap<>();

    private static final AtomicLong LAST = new AtomicLong();

    private final Function<T, Optional<T>> copier;
    private final Consumer<? super T> deleter;
    /** Made at the first use with each kind of object. Guarded by this. */
    private final Map<Kind, Integer> keyvals = new EnumMap<>(Kind.class);

    private boolean closed;

    private record Entry<T>(Keyvals<T> key, T value) {
        Optional<Entry<T>> copy() {
            return key.copier.apply(value).map(copy -> new Entry<>(key, copy));
        }

        void delete() {
            key.deleter.accept(value);
        }
    }

    public Keyvals(Function<T, Optional<T>> copier, Consumer<? super T> deleter) {
        this.copier = copier;
        this.deleter = deleter;
    }

    public synchronized void close() {
        if (!keyvals.isEmpty() && ThreadGate.isOpen()) {
            try (Call call = Call.enter("AttributeKey.close")) {
                keyvals.forEach((kind, keyval) -> {
                    call.setInt(call.out, keyval);
                    call.check(
                            switch (kind) {
                                case COMM -> MPI_Comm_free_keyval(call.out);
                                case TYPE -> MPI_Type_free_keyval(call.out);
                                default -> MPI_Win_free_keyval(call.out);
                            });
                    HandleCount.freed();
                });
            }
        }
        keyvals.clear();
        closed = true;
    }

    @SuppressWarnings("unchecked") // Only set and copy store under this key's numbers.
    public Optional<T> get(MpiObject object) {
        try (Call call = Call.enter("getAttr")) {
            int code = switch (object.kind()) {
                case COMM -> MPI_Comm_get_attr(object.handle(call), keyval(call, object.kind()), call.out2, call.out);
                case TYPE -> MPI_Type_get_attr(object.handle(call), keyval(call, object.kind()), call.out2, call.out);
                default -> MPI_Win_get_attr(object.handle(call), keyval(call, object.kind()), call.out2, call.out);
            };
            return call.intResult(code) == 0
                    ? Optional.empty()
                    : Optional.ofNullable((Entry<T>) ENTRIES.get(call.longAt(call.out2)))
                            .map(Entry::value);
        }
    }

    public void set(MpiObject object, T value) {
        try (Call call = Call.enter("setAttr")) {
            long number = store(new Entry<>(this, Objects.requireNonNull(value)));
            try {
                call.check(
                        switch (object.kind()) {
                            case COMM -> MPI_Comm_set_attr(object.handle(call), keyval(call, object.kind()), number);
                            case TYPE -> MPI_Type_set_attr(object.handle(call), keyval(call, object.kind()), number);
                            default -> MPI_Win_set_attr(object.handle(call), keyval(call, object.kind()), number);
                        });
            } catch (MpiException e) {
                ENTRIES.remove(number);
                throw e;
            }
        }
    }

    public void delete(MpiObject object) {
        // Open MPI fails to delete what is not there, and MPICH succeeds.
        if (get(object).isEmpty()) {
            return;
        }
        try (Call call = Call.enter("deleteAttr")) {
            call.check(
                    switch (object.kind()) {
                        case COMM -> MPI_Comm_delete_attr(object.handle(call), keyval(call, object.kind()));
                        case TYPE -> MPI_Type_delete_attr(object.handle(call), keyval(call, object.kind()));
                        default -> MPI_Win_delete_attr(object.handle(call), keyval(call, object.kind()));
                    });
        }
    }

    private synchronized int keyval(Call call, Kind kind) {
        if (closed) {
            throw call.refuse(ErrorClass.KEYVAL, "was given a key that is closed");
        }
        ThreadGate.expectCallbacksAnywhere();
        return keyvals.computeIfAbsent(kind, _ -> {
            int code = switch (kind) {
                case COMM -> MPI_Comm_create_keyval(Callbacks.COPY, Callbacks.DELETE, call.out, 0);
                case TYPE -> MPI_Type_create_keyval(Callbacks.COPY, Callbacks.DELETE, call.out, 0);
                default -> MPI_Win_create_keyval(Callbacks.COPY, Callbacks.DELETE, call.out, 0);
            };
            return (int) HandleCount.created(call.intResult(code));
        });
    }

    private static long store(Entry<?> entry) {
        long number = LAST.incrementAndGet();
        ENTRIES.put(number, entry);
        return number;
    }

    /** One pair serves every key and kind of object: their C types differ only in a handle that is not used. */
    private static final class Callbacks {
        static final long COPY = MPI_Comm_copy_attr_function.allocate(
                (_, _, _, in, out, flag) -> guarded(() -> copy(in, out, flag)), Arena.global());
        static final long DELETE = MPI_Comm_delete_attr_function.allocate(
                (_, _, value, _) -> guarded(
                        () -> Objects.requireNonNull(ENTRIES.remove(value)).delete()),
                Arena.global());

        private static void copy(long number, long out, long flag) {
            var copy = Objects.requireNonNull(ENTRIES.get(number)).copy();
            Memory.ALL.set(JAVA_INT, flag, copy.isPresent() ? 1 : 0);
            copy.ifPresent(entry -> Memory.ALL.set(JAVA_LONG, out, store(entry)));
        }

        private static int guarded(Runnable callback) {
            return JobGuard.callback("an attribute's callback", callback::run);
        }
    }
}
