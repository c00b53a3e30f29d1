package io.gatun.mpi;

import io.gatun.loader.Finding;
import io.gatun.loader.MemoryKind;
import io.gatun.loader.MpiLibrary;
import io.gatun.loader.internal.memory.KeptArena;
import io.gatun.mpi.internal.call.FreedRequests;
import io.gatun.mpi.internal.call.JobGuard;
import io.gatun.mpi.internal.call.ThreadGate;
import io.gatun.mpi.internal.comm.Communicator;
import io.gatun.mpi.internal.doctor.LoadCheck;
import io.gatun.mpi.internal.doctor.Survey;
import io.gatun.mpi.internal.environment.EnvironmentCalls;
import io.gatun.mpi.internal.frame.HandleCount;
import io.gatun.mpi.internal.frame.WallClock;
import io.gatun.mpi.internal.process.PortCalls;
import java.lang.foreign.Arena;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The running MPI of this process, which starts once and finishes once.
 *
 * <pre>{@code
 * Mpi.run(mpi -> {
 *     Comm world = mpi.world();
 *     System.out.println(world.allReduce(world.rank(), Op.SUM));
 * });
 * }</pre>
 */
public final class Mpi implements Environment, Ports, Buffering, ErrorCodes {
    // Far from zero, so that a rank that is off by one or two is an error and not a wildcard.

    /** As a source: a message from any rank. */
    public static final int ANY_SOURCE = -1_000_001;
    /** As a tag to receive: any tag. */
    public static final int ANY_TAG = -1_000_002;
    /** As a source or destination: nobody, so that the operation completes at once. */
    public static final int PROC_NULL = -1_000_003;
    /** As the root of a collective on an intercommunicator: this rank. */
    public static final int ROOT = -1_000_004;
    /** No value: no color, no index, no whole count. */
    public static final int UNDEFINED = -1_000_005;

    private static final long ORIGIN_NANOS = WallClock.ORIGIN_NANOS;

    private final Comm world;
    private final Comm self;
    private @Nullable Comm parent;

    Mpi(Comm world, Comm self) {
        this.world = world;
        this.self = self;
    }

    /** What a rank does between the start and the finish of MPI. */
    @FunctionalInterface
    public interface Body {
        /** Runs on the thread that called {@link Mpi#run}. */
        void run(Mpi mpi) throws Throwable;
    }

    /** Calls {@link #run(ThreadLevel, Body)} at {@link ThreadLevel#FUNNELED}. */
    public static void run(Body body) {
        run(ThreadLevel.FUNNELED, body);
    }

    /**
     * Starts MPI, runs the body, and finishes MPI. If the body throws, its trace is printed with the rank and the whole
     * job ends with status 1, so that no rank waits for this one.
     *
     * @throws io.gatun.loader.LoadException if there is no usable MPI library
     */
    public static void run(ThreadLevel level, Body body) {
        Mpi mpi = init(level);
        try {
            body.run(mpi);
            mpi.finish();
        } catch (Throwable e) {
            JobGuard.fail("the program threw", e);
        }
    }

    /** Calls {@link #run(int, ThreadLevel, Body)} at {@link ThreadLevel#FUNNELED}. */
    public static void run(int ranks, Body body) {
        run(ranks, ThreadLevel.FUNNELED, body);
    }

    /**
     * As {@link #run(ThreadLevel, Body)}, for a program that needs no launcher. If none started this JVM, the process
     * becomes one, and runs its own {@code java} command as so many ranks, each from the start of {@code main}. So call
     * it first: what comes before it runs once more. Under a launcher, the launcher's count holds, and under a debugger
     * this JVM is the only rank.
     *
     * <p>{@code -Dgatun.mpi.ranks=N} overrides the number, and has the same effect on a program that gives none.
     */
    public static void run(int ranks, ThreadLevel level, Body body) {
        Lifecycle.launch(ranks);
        run(level, body);
    }

    /**
     * Starts MPI, for a framework that cannot wrap its work in {@link #run}. The same thread must call {@link #finish},
     * or a shutdown hook once that thread has ended or called {@link System#exit}. Until then, an exception that this
     * thread does not catch, or the exit of the JVM, ends the whole job.
     */
    public static Mpi init(ThreadLevel level) {
        return Lifecycle.init(level);
    }

    /**
     * Joins the MPI that native code in this process has started, at its thread level. Its error handlers stay as they
     * are, and {@link #finish} leaves it running.
     */
    public static Mpi join() {
        return Lifecycle.join();
    }

    /** Returns the MPI that is running, and throws if there is none. Any thread may ask. */
    public static Mpi current() {
        return Lifecycle.current();
    }

    /** Returns whether MPI has been started or joined from Java, and has not finished. Any thread may ask. */
    public static boolean isRunning() {
        return Lifecycle.hasWorld();
    }

    /** Returns whether {@link #finish} has been called. Any thread may ask. */
    public static boolean isFinished() {
        return Lifecycle.isFinished();
    }

    /**
     * Returns seconds since a fixed moment early in this process. It is right on any thread, at any time, with or
     * without MPI, but ranks do not share the moment.
     */
    public static double wtime() {
        return (System.nanoTime() - ORIGIN_NANOS) / 1e9;
    }

    /** Returns the unit in which {@link #wtime} counts, in seconds. */
    public static double wtick() {
        return 1e-9;
    }

    /** {@code MPI_Finalize}: collective over the world. It does nothing a second time. */
    public void finish() {
        Lifecycle.finish();
    }

    /** Returns the communicator of all the job's ranks. */
    public Comm world() {
        return world;
    }

    /** Returns the communicator of this rank alone. */
    public Comm self() {
        return self;
    }

    /**
     * Opens an arena for memory that MPI uses without a copy, in any call. Any thread may use and close it. Closing
     * ends Java's access at once, but frees the memory only when the operations on it have completed. Memory is zeroed,
     * and the pages of a large allocation are untouched, so that they land where the program first writes them.
     * From 2 MiB they are huge pages, where the system has them.
     */
    public Arena arena() {
        return new KeptArena();
    }

    /** Returns which threads may call MPI. */
    public ThreadLevel threadLevel() {
        return ThreadGate.level();
    }

    /** Returns whether the calling thread is the one that started MPI. */
    public boolean isThreadMain() {
        return ThreadGate.isMainThread();
    }

    /** Returns the library that was loaded. */
    public MpiLibrary library() {
        return EnvironmentCalls.library();
    }

    /** Returns what the check at load found about this rank's library and node. A healthy one has no findings. */
    public List<Finding> findings() {
        return Lifecycle.findings();
    }

    /**
     * Throws unless this rank meets every requirement, so that a job stops instead of crawling.
     *
     * @param requirements {@code rdma}, {@code thread-multiple}, a fabric ({@code ucx}, {@code libfabric}, {@code psm2}
     *     and so on), or, where MPI uses UCX, one of its transports, such as {@code rc_mlx5}
     */
    public void require(String... requirements) {
        LoadCheck.require(this, requirements);
    }

    /** Describes what carries this rank's messages, for a log. A program that depends on it calls {@link #require}. */
    public String transport() {
        return Survey.transport(LoadCheck.network(this));
    }

    /**
     * Returns whether the library has a function, by its C name, such as {@code MPI_Psend_init}. A method that needs a
     * missing function throws {@link UnsupportedOperationException}.
     */
    public boolean supports(String function) {
        return EnvironmentCalls.supports(function);
    }

    /** Returns whether the library, as built and configured, can take this kind of memory. */
    public boolean supports(MemoryKind kind) {
        return EnvironmentCalls.supports(kind);
    }

    /**
     * A version of the MPI standard.
     *
     * @param major such as the 4 of 4.1
     * @param minor such as the 1 of 4.1
     */
    public record Version(int major, int minor) {
        @Override
        public String toString() {
            return major + "." + minor;
        }
    }

    /** Returns the version of the standard that the library claims in full. It may have parts of later ones. */
    public Version version() {
        return EnvironmentCalls.version();
    }

    /** Returns the name of this rank's node. */
    public String processorName() {
        return EnvironmentCalls.processorName();
    }

    /** Returns the largest valid tag, which is at least 32767. */
    public int tagUpperBound() {
        return EnvironmentCalls.tagUpperBound(world.core);
    }

    @Override
    public synchronized Comm parent() {
        Communicator core = PortCalls.parent();
        if (parent == null) {
            parent = Comm.of(core);
        }
        return core.isClosed() ? Comm.NULL : parent;
    }

    /** Returns the library's settings and counters. */
    public Tools tools() {
        return Tools.get();
    }

    /**
     * Returns how many native handles (communicators, datatypes, requests and so on) Gatun has made and not yet freed,
     * for a test that looks for leaks. Call it on the main thread.
     */
    public long openHandles() {
        FreedRequests.sweep();
        return HandleCount.open() + ThreadGate.openRequests();
    }
}
