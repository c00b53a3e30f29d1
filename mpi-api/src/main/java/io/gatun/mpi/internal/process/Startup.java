package io.gatun.mpi.internal.process;

import static io.gatun.mpi.raw.mpi_h.MPI_COMM_SELF;
import static io.gatun.mpi.raw.mpi_h.MPI_COMM_WORLD;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_get_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_set_errhandler;
import static io.gatun.mpi.raw.mpi_h.MPI_ERRORS_RETURN;
import static io.gatun.mpi.raw.mpi_h.MPI_ERR_LASTCODE;
import static io.gatun.mpi.raw.mpi_h.MPI_Finalize;
import static io.gatun.mpi.raw.mpi_h.MPI_Finalized;
import static io.gatun.mpi.raw.mpi_h.MPI_Init_thread;
import static io.gatun.mpi.raw.mpi_h.MPI_Initialized;
import static io.gatun.mpi.raw.mpi_h.MPI_Is_thread_main;
import static io.gatun.mpi.raw.mpi_h.MPI_LASTUSEDCODE;
import static io.gatun.mpi.raw.mpi_h.MPI_Query_thread;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.gatun.loader.MpiAbi;
import io.gatun.loader.internal.Libc;
import io.gatun.loader.internal.library.LoadedMpi;
import io.gatun.loader.internal.library.MpiLoader;
import io.gatun.loader.internal.library.Signals;
import io.gatun.loader.internal.memory.Yields;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.FreedRequests;
import io.gatun.mpi.internal.call.JobGuard;
import io.gatun.mpi.internal.call.OpenObjects;
import io.gatun.mpi.internal.call.RequestFuture;
import io.gatun.mpi.internal.call.ThreadGate;
import io.gatun.mpi.internal.call.ThreadLevels;
import io.gatun.mpi.internal.comm.CollectiveCheck;
import io.gatun.mpi.internal.comm.Communicator;
import io.gatun.mpi.internal.comm.SendBuffer;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.frame.Errors;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.Form;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The native start and finish of MPI. The start path uses no lambdas, whose first use costs tens of milliseconds. */
public final class Startup {
    /** MPICH reports the datatypes that are left when it finishes. */
    static final OpenObjects OWN_TYPES = new OpenObjects();

    private Startup() {}

    /** Loads the library, and throws unless MPI can start. */
    public static LoadedMpi prepare(ThreadLevel level) {
        ThreadGate.requireOpenable("Mpi.init", level);
        requirePlatformThread("Mpi.init", level);
        LoadedMpi loaded = load();
        MemorySegment answer = Arena.global().allocate(JAVA_INT);
        if (ask(MPI_Initialized(answer.address()), answer) != 0) {
            throw new MpiException(
                    "Mpi.init", ErrorClass.OTHER, "found that native code has already started MPI: use Mpi.join()");
        }
        loaded.checkLauncher();
        return loaded;
    }

    /** Starts MPI, and returns the level that the library grants. */
    public static ThreadLevel init(ThreadLevel level, boolean takesLess) {
        MemorySegment answer = Arena.global().allocate(JAVA_INT);
        var handlers = Signals.save();
        int required = ThreadLevels.toNative(ThreadGate.isOpen() ? ThreadGate.level() : level);
        int code = MPI_Init_thread(0, 0, required, answer.address());
        Signals.restore(handlers);
        ThreadLevel granted = ThreadLevels.fromNative(ask(code, answer));

        thinYields(granted);

        // The level that was asked is the one enforced, so that a program does not come to rely on a generous library.
        ThreadGate.open(takesLess && granted.compareTo(level) < 0 ? granted : level);
        try (Call call = Call.enter("Mpi.init")) {
            call.check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
            call.check(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
            requireFinalAbi(call);
        }
        return granted;
    }

    /** Threads that share the library need its yields to get at its lock, and a user who throttles it has asked for them. */
    private static void thinYields(ThreadLevel granted) {
        if (Defect.YIELDS_AT_EVERY_POLL.isPresent()
                && Abi.library().vendor().equals("MPICH") // A derivative may yield for reasons of its own.
                && granted != ThreadLevel.MULTIPLE
                && System.getenv("MPIR_CVAR_CH4_PROGRESS_THROTTLE") == null) {
            Yields.thin(MpiLoader.load().library().own("PMPI_Init"));
        }
    }

    /** Opens the gate to an MPI that native code has started. */
    public static void join() {
        LoadedMpi _ = load();
        MemorySegment answer = Arena.global().allocate(JAVA_INT);
        if (ask(MPI_Initialized(answer.address()), answer) == 0 || ask(MPI_Finalized(answer.address()), answer) != 0) {
            throw new MpiException(
                    "Mpi.join", ErrorClass.OTHER, "found no running MPI in this process: start one with Mpi.run");
        }
        ThreadLevel level = ThreadLevels.fromNative(ask(MPI_Query_thread(answer.address()), answer));
        if (level.compareTo(ThreadLevel.SERIALIZED) < 0 && ask(MPI_Is_thread_main(answer.address()), answer) == 0) {
            throw new MpiException(
                    "Mpi.join",
                    ErrorClass.OTHER,
                    "must be called by the thread that started MPI, since its thread level is " + level);
        }
        requirePlatformThread("Mpi.join", level);

        ThreadGate.open(level);
    }

    /** As {@link #join}, for threads that take turns at any level. */
    public static void share() {
        MemorySegment answer = Arena.global().allocate(JAVA_INT);
        LoadedMpi _ = load();
        ThreadGate.open(ThreadLevels.fromNative(ask(MPI_Query_thread(answer.address()), answer)));
        ThreadGate.relax();
    }

    /** Returns a view of the world, or else of this rank alone. */
    public static Communicator predefined(boolean world) {
        try (Call call = Call.enter("Mpi.init")) {
            return Communicator.view(call, world ? MPI_COMM_WORLD : MPI_COMM_SELF);
        }
    }

    /** {@code MPI_Finalized}, or else {@code MPI_Initialized}. It is false if the library has not been loaded. */
    public static boolean query(boolean finalized) {
        if (MpiLoader.loaded().isEmpty()) {
            return false;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment answer = arena.allocate(JAVA_INT);
            return ask(finalized ? MPI_Finalized(answer.address()) : MPI_Initialized(answer.address()), answer) != 0;
        }
    }

    /** Closes one of Gatun's own datatypes before MPI finishes, and then runs {@code closed}. */
    public static void closeAtFinish(Type type, Runnable closed) {
        OWN_TYPES.add(type, () -> {
            Call.close(type, "finish");
            closed.run();
        });
    }

    /** Ends what came from the world, and MPI too unless it was joined. */
    public static void finish(Communicator world, boolean joined) {
        quiesce("finish");
        try (Call call = Call.enter("finish", Form.BLOCKING)) {
            if (!joined) {
                CollectiveCheck.agree(call, world);
            }
            FreedRequests.drain();
            SendBuffer.detach(SendBuffer.Scope.PROCESS, _ -> 0);
            OpenObjects.WORLD.end(mustCloseLinks(joined) || !ThreadGate.hasOneUser());
            OWN_TYPES.end(true);
            Type.freePredefinedForms();
            if (!joined) {
                // Inside the call, since the callbacks of attributes on self may still use MPI.
                var handlers = Signals.save();
                int code = MPI_Finalize();
                Signals.restore(handlers);
                call.check(code);
            }
        }
    }

    private static boolean mustCloseLinks(boolean joined) {
        if (joined || !Defect.CONNECTED_FINALIZE_HANGS.isPresent()) {
            return false;
        }
        Communicator _ = PortCalls.parent(); // The library holds that link even if the program never asked for it.
        return ConnectionCalls.hasConnected();
    }

    /** Late drafts of the standard ABI claim its version, but have another attribute under this key, and other constants. */
    private static void requireFinalAbi(Call call) {
        if (Abi.library().abi() == MpiAbi.STANDARD
                && call.intAttribute(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, call.out2, call.out))
                                .orElse(0)
                        < MPI_ERR_LASTCODE) {
            throw call.refuse(
                    ErrorClass.OTHER,
                    "found that " + Abi.library().path()
                            + " has a draft of the standard ABI, whose constants differ: set GATUN_MPI_LIBRARY to the vendor's own libmpi");
        }
    }

    /** Loads the library, and sets the variables that step around its bugs, unless the user has. */
    static LoadedMpi load() {
        LoadedMpi loaded = MpiLoader.load();
        for (Defect defect : Defect.values()) {
            if (defect.isPresent()) {
                for (var variable : defect.environment().entrySet()) {
                    Libc.setenv(variable.getKey(), variable.getValue(), false);
                }
            }
        }
        return loaded;
    }

    /** Before MPI finishes: lets the futures end, and throws unless no other thread is inside. */
    public static void quiesce(String function) {
        boolean inherits = !ThreadGate.isMainThread() && JobGuard.hasStarterLeft();
        if (inherits) {
            ThreadGate.relax();
        }
        if (ThreadGate.level() == ThreadLevel.MULTIPLE && (inherits || ThreadGate.isMainThread())) {
            RequestFuture.drain();
        }
        ThreadGate.requireAlone(function);
    }

    static void requirePlatformThread(String function, ThreadLevel level) {
        if (Thread.currentThread().isVirtual() && level.compareTo(ThreadLevel.SERIALIZED) < 0) {
            throw new MpiException(
                    function,
                    ErrorClass.OTHER,
                    "was called by a virtual thread, which moves between native threads: use a platform thread,"
                            + " or ThreadLevel.MULTIPLE");
        }
    }

    private static int ask(int code, MemorySegment answer) {
        Errors.check("Mpi.init", code);
        return answer.get(JAVA_INT, 0);
    }
}
