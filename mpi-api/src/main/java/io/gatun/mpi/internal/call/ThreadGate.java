package io.gatun.mpi.internal.call;

import io.gatun.loader.internal.memory.Pins;
import io.gatun.loader.internal.memory.StackRoom;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.raw.Form;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides which thread may be inside MPI, and lends each the scratch memory of a {@link Call}. */
public final class ThreadGate {
    static final long NOBODY = 0;
    /** Thousands of virtual threads may each be in a call. */
    private static final int LENT_NOOK_BYTES = 128;

    private static final Object LOCK = new Object();

    static long main = NOBODY;
    static @Nullable Thread mainThread;

    /** It has room to stage any array that is not worth a pin. Not final, which would cost an instruction at each use. */
    @SuppressWarnings("FieldCanBeFinal")
    static Call mainCall = new Call((int) Pins.WORTHWHILE_BYTES, false);

    /** Whether the level is {@link ThreadLevel#MULTIPLE}. */
    static boolean concurrent;

    /** Whether any of the library's functions may call Java, and not only a reduction that was given some. */
    static boolean callsBack;

    private static ThreadLevel level = ThreadLevel.FUNNELED;

    // Guarded by LOCK.
    private static final ArrayDeque<Call> SPARE = new ArrayDeque<>();
    private static final List<Call> LENDABLE = new ArrayList<>();
    private static long loans;
    private static int users;
    private static boolean everOpened;
    private static int lent;
    private static boolean anyThreadFinishes;
    private static @Nullable Thread lastInside;

    private ThreadGate() {}

    /** Throws if the world or a session cannot start now at this level. */
    public static void requireOpenable(String function, ThreadLevel asked) {
        synchronized (LOCK) {
            if (users == 0 && everOpened) {
                // Datatypes and operations would be left with handles that the library has freed.
                throw new MpiException(
                        function, ErrorClass.OTHER, "was called after MPI finished: keep a session open until the end");
            }
            if (users > 0 && asked.compareTo(level) > 0) {
                throw new MpiException(
                        function,
                        ErrorClass.OTHER,
                        "asked for thread level " + asked + ", but MPI is running at " + level + ": start it with "
                                + asked);
            }
        }
    }

    public static boolean hasOneUser() {
        synchronized (LOCK) {
            return users == 1;
        }
    }

    /** Lets calls in, for the world or for a session. The first user fixes the level and the main thread. */
    public static void open(ThreadLevel granted) {
        synchronized (LOCK) {
            if (users++ == 0) {
                level = granted;
                concurrent = granted == ThreadLevel.MULTIPLE;
                mainCall.concurrent = concurrent;
                mainCall.mayPark = concurrent || Observer.CHECKS;
                mainThread = Thread.currentThread();
                main = mainThread.threadId();
                mainCall.owner = main;
                mainCall.idleFor = granted == ThreadLevel.SERIALIZED ? NOBODY : main;
                everOpened = true;
            }
        }
    }

    /** Lets any thread call and finish MPI. Below {@link ThreadLevel#MULTIPLE} they take {@link Turns}. */
    public static void relax() {
        synchronized (LOCK) {
            anyThreadFinishes = true;
            if (!concurrent && !Turns.on) {
                mainCall.idleFor = level == ThreadLevel.SERIALIZED ? main : mainCall.idleFor;
                level = ThreadLevel.FUNNELED;
                Turns.start();
                mainCall.mayPark = true;
            }
        }
    }

    /** Throws unless this is the main thread, outside any call, and no other thread is inside MPI. */
    public static void requireAlone(String function) {
        synchronized (LOCK) {
            if (!isMainThread() && !anyThreadFinishes) {
                throw new MpiException(function, ErrorClass.OTHER, "must be called by " + describeMain());
            }
            if (lent > 0 || (level != ThreadLevel.SERIALIZED && mainCall.idleFor != main)) {
                throw new MpiException(
                        function, ErrorClass.OTHER, "was called while a thread is still inside MPI: wait for it first");
            }
        }
    }

    /** Ends one {@link #open}. The last must follow {@link #requireAlone}. */
    public static void shut() {
        synchronized (LOCK) {
            if (--users == 0) {
                mainCall.idleFor = NOBODY;
            }
        }
    }

    public static boolean isOpen() {
        synchronized (LOCK) {
            return users > 0;
        }
    }

    public static ThreadLevel level() {
        return level;
    }

    /** From now on, each call first makes sure of room on the stack: an upcall without any ends the JVM. */
    public static void expectCallbacksAnywhere() {
        if (!callsBack) {
            callsBack = true;
            mainCall.careful = true;
        }
    }

    public static boolean isMainThread() {
        return Thread.currentThread().threadId() == main;
    }

    static Call enter(String operation, Form form, Call.Purpose purpose) {
        long thread = Thread.currentThread().threadId();
        StackRoom.requireToUndo(thread);
        Call call = mainCall;
        if (thread != call.idleFor || call.careful) {
            return enterCarefully(operation, form, purpose);
        }
        call.begin(operation, form);
        // Last, so that running out of stack leaves the gate open. Closing the call opens it again.
        call.idleFor = NOBODY;
        return call;
    }

    /** For another thread, a call inside a call, threads that take turns, observers, and callbacks. */
    private static Call enterCarefully(String operation, Form form, Call.Purpose purpose) {
        Call call = mainCall;
        if (Thread.currentThread().threadId() != call.idleFor || Turns.shared) {
            call = lend(operation, form);
        } else {
            call.beginCarefully(operation, form);
            call.idleFor = NOBODY;
        }
        if (purpose != Call.Purpose.LOCAL && Observer.all.length != 0) {
            call.observe(purpose == Call.Purpose.POLLS);
        }
        return call;
    }

    /** Returns how many native requests have been made and not freed. */
    public static long openRequests() {
        synchronized (LOCK) {
            return mainCall.requests
                    + LENDABLE.stream().mapToLong(call -> call.requests).sum();
        }
    }

    static void takeBack(Call call) {
        synchronized (LOCK) {
            lent--;
            call.loan = 0;
            SPARE.push(call);
        }
        if (Turns.on) {
            Turns.give();
        }
    }

    /** Returns the outermost call of each thread that is in one. What it sees of other threads may be a moment old. */
    static Map<Thread, Call> inside() {
        Map<Thread, Call> calls = new LinkedHashMap<>();
        synchronized (LOCK) {
            if (users > 0 && mainCall.idleFor != main && level != ThreadLevel.SERIALIZED) {
                calls.put(Objects.requireNonNull(mainThread), mainCall);
            }
            LENDABLE.stream()
                    .filter(call -> call.loan != 0)
                    .sorted(Comparator.comparingLong(call -> call.loan))
                    .forEach(call -> calls.putIfAbsent(Objects.requireNonNull(call.thread), call));
        }
        return calls;
    }

    /** Stops the main thread for a moment, to see whether it is inside {@link #enter}. */
    static boolean isMainEntering() {
        for (StackTraceElement frame : Objects.requireNonNull(mainThread).getStackTrace()) {
            if (frame.getClassName().equals(ThreadGate.class.getName())) {
                return true;
            }
        }
        return false;
    }

    private static Call lend(String operation, Form form) {
        if (!Turns.on) {
            return lendNow(operation, form);
        }
        StackRoom.require();
        if (!Turns.take()) {
            throw new MpiException(
                    form.nameOf(operation),
                    ErrorClass.OTHER,
                    "waited " + Turns.PATIENCE_SECONDS + " s for another thread to leave a call that cannot be shared,"
                            + " such as a collective: start MPI with MPI.InitThread(args, MPI.THREAD_MULTIPLE)");
        }
        try {
            return lendNow(operation, form);
        } catch (RuntimeException | Error e) {
            Turns.give();
            throw e;
        }
    }

    private static Call lendNow(String operation, Form form) {
        Thread thread = Thread.currentThread();
        synchronized (LOCK) {
            String refusal = refusal(thread);
            if (refusal != null) {
                throw new MpiException(form.nameOf(operation), ErrorClass.OTHER, refusal);
            }
            if (SPARE.isEmpty()) {
                StackRoom.require();
                LENDABLE.add(new Call(LENT_NOOK_BYTES, true));
                SPARE.push(LENDABLE.getLast());
            }
            Call call = SPARE.pop();
            call.concurrent = concurrent;
            call.beginCarefully(operation, form);
            if (level == ThreadLevel.SERIALIZED) {
                lastInside = thread;
            }
            if (!thread.equals(call.thread)) {
                call.thread = thread;
            }
            call.loan = ++loans;
            lent++;
            return call;
        }
    }

    private static @Nullable String refusal(Thread thread) {
        if (users == 0) {
            return everOpened
                    ? "was called after MPI finished"
                    : "was called before MPI started: call it inside Mpi.run";
        }
        return switch (level) {
            case SINGLE, FUNNELED ->
                thread.threadId() == main || Turns.on
                        ? null
                        : "was called by thread \"" + thread.getName() + "\", but at thread level " + level + " only "
                                + describeMain() + " may: start MPI with Mpi.run(ThreadLevel.MULTIPLE, ...)";
            case SERIALIZED ->
                lent == 0 || thread.equals(lastInside)
                        ? null
                        : "was called while another thread is inside MPI, which thread level SERIALIZED forbids:"
                                + " take turns, or start MPI with Mpi.run(ThreadLevel.MULTIPLE, ...)";
            case MULTIPLE -> null;
        };
    }

    private static String describeMain() {
        return "the thread that started MPI" + (mainThread == null ? "" : " (\"" + mainThread.getName() + "\")");
    }
}
