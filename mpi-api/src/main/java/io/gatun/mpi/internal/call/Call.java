package io.gatun.mpi.internal.call;

import io.gatun.loader.internal.memory.StackRoom;
import io.gatun.mpi.PersistentRequest;
import io.gatun.mpi.Request;
import io.gatun.mpi.Status;
import io.gatun.mpi.internal.frame.Frame;
import io.gatun.mpi.internal.frame.SharedHandle;
import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.memory.Holdings;
import io.gatun.mpi.internal.memory.Loan;
import io.gatun.mpi.internal.memory.Operand;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One call into MPI, in any {@link Form}. Entering checks the thread; {@link #reads} and its kin make buffers safe for
 * native code; {@link #finish} writes results back or hands everything to a request; closing releases what is left.
 *
 * <pre>{@code
 * try (Call call = Call.enter("bcast", form)) {
 *     Operand data = call.writes(buf);
 *     return call.finish(MPI_Bcast(form, data.address, data.count, data.type, root, comm.handle(call), call.request));
 * }
 * }</pre>
 *
 * Instances are reused, so that a blocking call allocates nothing. A usual call also stores no reference in one, since
 * under G1 that costs a fence.
 */
public final class Call extends Frame implements AutoCloseable {
    /** Whether it only tests, and so is too frequent for a trace. It counts while the call is observed, as do the rest. */
    public boolean polls;

    /** Its communicator's members. */
    public @Nullable Object members;

    // For observers to keep what they know of this call.
    public long startNanos;

    /** The size of the message that it sends, or -1. */
    public long sentBytes = -1;

    public @Nullable Object event;
    public @Nullable Object checked;

    /**
     * In the main thread's own call: that thread's id while it may enter and has not. Only that thread writes it while
     * MPI runs, and no stale value can equal another thread's id, so it needs no ordering.
     */
    long idleFor = ThreadGate.NOBODY;

    /** The main thread's id in its own call, and none in one that is lent. */
    long owner = ThreadGate.NOBODY;

    /** Set for good once entering may take more than marking the call as busy. */
    volatile boolean careful;

    /** As {@link ThreadGate#concurrent}, where it is quicker to read. */
    boolean concurrent;

    /** False if {@link Parking} is sure not to apply. */
    boolean mayPark;

    /** The thread that has borrowed it, or last did, and how many calls had been lent before; 0 once it is back. */
    @Nullable
    Thread thread;

    long loan;

    /** How many more native requests it has made than freed. */
    long requests;

    boolean observed;
    Observer[] observers = Observer.NONE;

    private Holdings holdings = new Holdings();
    private @Nullable RequestArrays arrays;

    private final List<SharedHandle> handles = new ArrayList<>();

    enum Purpose {
        LOCAL,
        COMMUNICATES,
        POLLS
    }

    Call(int nookBytes, boolean mayPark) {
        super(nookBytes);
        this.mayPark = mayPark;
    }

    /** Enters a call that moves no data between ranks. */
    public static Call enter(String function) {
        return ThreadGate.enter(function, Form.BLOCKING, Purpose.LOCAL);
    }

    /**
     * Enters a call that communicates, and so is observed. {@code operation} is the name of its blocking form. A hot
     * caller passes a literal, whose hash the compiler knows.
     */
    public static Call enter(String operation, Form form) {
        return ThreadGate.enter(operation, form, Purpose.COMMUNICATES);
    }

    /** Enters a call that looks for a message or a completion, and does not wait. */
    public static Call poll(String function) {
        return ThreadGate.enter(function, Form.BLOCKING, Purpose.POLLS);
    }

    @SuppressWarnings("ReferenceEquality") // Only to skip the store.
    void observe(boolean onlyPolls) {
        Observer[] now = Observer.all;
        if (observers != now) {
            observers = now;
        }
        polls = onlyPolls;
        observed = true;
        more = true;
        try {
            for (Observer observer : now) {
                observer.begins(this);
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** See {@link Parking}. */
    @Override
    public boolean parks() {
        return mayPark && Parking.applies();
    }

    public boolean isObserved() {
        return observed;
    }

    /** Announces a message, once its destination and tag are checked. Returns whether to send it synchronously. */
    public boolean announce(Buffer message) {
        return observed && announceToAll(message);
    }

    private boolean announceToAll(Buffer message) {
        boolean synchronous = false;
        for (Observer observer : observers) {
            synchronous |= observer.sends(this, message);
        }
        return synchronous;
    }

    /** Announces what a collective sends to each rank, in a call that {@linkplain #isObserved is observed}. */
    public void announce(IntToLongFunction blocks) {
        for (Observer observer : observers) {
            observer.spreads(this, blocks);
        }
    }

    void begin(String operation, Form form) {
        name(operation, form);
        holdings.begin();
    }

    void beginCarefully(String operation, Form form) {
        if (!holdings.isEmpty()) {
            // The last call ran out of stack while it closed.
            holdings.release(this);
        }
        begin(operation, form);
        if (ThreadGate.callsBack) {
            StackRoom.require();
        }
    }

    /** Before an operation that the library may call back into Java for: an upcall with no stack ends the JVM. */
    public void expectCallback() {
        StackRoom.require();
        if (!isBlocking()) {
            ThreadGate.expectCallbacksAnywhere();
        }
    }

    @Override
    public long receivedBytes() {
        return Statuses.bytes(this, status);
    }

    /** Returns what {@link #status} says of a message. */
    public Status readStatus(@Nullable Type type) {
        Status read = Statuses.read(this, status, type);
        if (observed) {
            found(read, type);
        }
        return read;
    }

    private void found(Status read, @Nullable Type type) {
        for (Observer observer : observers) {
            observer.found(this, read, type);
        }
    }

    /** Returns arrays for at least so many requests. */
    RequestArrays arraysFor(int requests) {
        if (arrays == null || arrays.capacity < requests) {
            arrays = new RequestArrays(2 * requests);
        }
        return arrays;
    }

    @Override
    public long reserve(long bytes) {
        Operand scratch = holdings.next();
        scratch.reserve(this, bytes);
        return scratch.address;
    }

    @Override
    public boolean use(SharedHandle handle) {
        if (concurrent && !handles.contains(handle)) {
            if (!handle.tryHold()) {
                return false;
            }
            handles.add(handle);
            more = true;
        }
        return true;
    }

    @Override
    public void stopUsing(SharedHandle handle) {
        if (handles.remove(handle)) {
            handle.release();
        }
    }

    @Override
    public void defer(Runnable cleanup) {
        holdings.defer(cleanup);
    }

    /** Runs an action, which may throw, when the operation has succeeded and its results are written back. */
    public void afterStore(Runnable action) {
        holdings.afterStore(action);
    }

    /** Returns an unbound operand, for the cases that the methods below do not cover. */
    public Operand operand() {
        return holdings.next();
    }

    /** MPI reads all of the buffer. */
    public Operand reads(Buffer buf) {
        return holdings.next().source(this, buf, Operand.Access.READ, buf.count, 1);
    }

    /** MPI writes all of the buffer. */
    public Operand writes(Buffer buf) {
        return holdings.next().result(this, buf, Operand.Access.WRITE, buf.count, 1);
    }

    /** MPI reads all of the buffer, and writes any of it. */
    public Operand updates(Buffer buf) {
        return holdings.next().result(this, buf, Operand.Access.UPDATE, buf.count, 1);
    }

    /** Checks the native result of a blocking call, and writes its results back. */
    public void end(int code) {
        check(code);
        holdings.store(this);
    }

    /** In a blocking call, as {@link #end}, and returns {@link Request#NULL}. Otherwise it makes the request. */
    public Request finish(int code) {
        if (!isBlocking()) {
            return finish(code, null);
        }
        end(code);
        return Request.NULL;
    }

    /** As {@link #finish(int)}, for a started operation whose status counts elements of {@code received}. */
    public Request finish(int code, @Nullable Type received) {
        if (!isPersistent()) {
            return start(code, received);
        }
        check(code);
        return new PersistentRequest(this, received);
    }

    /** As {@link #finish(int, Type)}, in a call that is known to be nonblocking. */
    public Request start(int code, @Nullable Type received) {
        check(code);
        return new Request(this, received);
    }

    /** As {@link #finish(int)}, for a receive, which can be cancelled. */
    public Request finishReceive(int code, Type received, int source) {
        Request started = finish(code, received);
        ((Operation) started).receivingFrom(source);
        return started;
    }

    /** As {@link #finish(int)}, for a nonblocking call that makes a value, which {@code done} gets on success. */
    public <T> Request finishWith(int code, Consumer<T> done, Function<Call, T> value) {
        hooks().review = completing -> {
            done.accept(value.apply(completing));
            return Statuses.EMPTY;
        };
        return finish(code);
    }

    /** Returns what this call's request is to do besides waiting, for the caller to add to. */
    public RequestHooks hooks() {
        return RequestHooks.of(holdings);
    }

    /** Closes a handle for its owner. This is harmless a second time, and after MPI has finished. */
    public static void close(SharedHandle handle, String function) {
        if (ThreadGate.isOpen()) {
            try (Call call = enter(function)) {
                handle.close(call);
            }
        }
    }

    /** Returns what the call holds, for an operation that outlives it, in exchange for empty holdings. */
    public Holdings exchange(Holdings empty) {
        Holdings detached = holdings;
        holdings = empty;
        empty.begin();
        return detached;
    }

    /** Moves what the call holds into a loan, if one can hold it, and returns whether it has. */
    public boolean moveInto(Loan loan) {
        return holdings.moveInto(loan);
    }

    /** Makes the operation write no results back, for one that has failed while the library still has its memory. */
    public void discardResults() {
        holdings.discardResults();
    }

    @Override
    public void close() {
        try {
            if (!holdings.isEmpty()) {
                holdings.release(this);
            }
            if (more) {
                closeMore();
            }
        } catch (RuntimeException | Error e) {
            // The next call releases what is left.
            careful = true;
            throw e;
        } finally {
            // Not through another method, for which the stack might have no room.
            idleFor = owner;
            if (owner == ThreadGate.NOBODY) {
                ThreadGate.takeBack(this);
            }
        }
    }

    private void closeMore() {
        more = false;
        if (observed) {
            observed = false;
            for (Observer observer : observers) {
                observer.ends(this);
            }
            startNanos = 0;
        }
        freeTemporary();
        while (!handles.isEmpty()) {
            handles.removeLast().release();
        }
    }
}
