package io.gatun.mpi;

import io.gatun.loader.Finding;
import io.gatun.loader.internal.library.LoadedMpi;
import io.gatun.mpi.internal.call.JobGuard;
import io.gatun.mpi.internal.call.Observer;
import io.gatun.mpi.internal.call.ThreadGate;
import io.gatun.mpi.internal.check.Checker;
import io.gatun.mpi.internal.comm.MixedJob;
import io.gatun.mpi.internal.doctor.LoadCheck;
import io.gatun.mpi.internal.frame.Ranks;
import io.gatun.mpi.internal.process.SelfLaunch;
import io.gatun.mpi.internal.process.Startup;
import io.gatun.mpi.internal.trace.Profiler;
import io.gatun.mpi.internal.trace.StallWatch;
import io.gatun.mpi.internal.trace.Trace;
import io.gatun.mpi.internal.trace.WholeLines;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The running {@link Mpi}, and the order in which its parts start and finish.  */
final class Lifecycle {
    private static volatile @Nullable Mpi running;
    private static volatile boolean finished;

    private static volatile List<Finding> findings = List.of();

    private static @Nullable Checker checker;
    private static @Nullable Profiler profiler;

    private static boolean joined;
    /** Whether {@link #share} began what is running. */
    private static boolean shared;

    private Lifecycle() {}

    static Mpi init(ThreadLevel level) {
        return init(level, false);
    }

    static synchronized Mpi init(ThreadLevel level, boolean takesLess) {
        requireNew("Mpi.init");
        String ranks = System.getProperty(SelfLaunch.RANKS);
        if (ranks != null) {
            SelfLaunch.toRanks(ranks);
        }
        LoadedMpi loaded = Startup.prepare(level);
        LoadCheck.beforeInit();
        ThreadLevel granted = Startup.init(level, takesLess);
        Mpi mpi = publish();
        JobGuard.install(mpi.world().size());
        loaded.checkWorld(mpi.world().rank(), mpi.world().size());
        if (!takesLess && granted.compareTo(level) < 0) {
            throw new MpiException(
                    "Mpi.init",
                    ErrorClass.OTHER,
                    "asked for thread level " + level + ", but " + loaded.info() + " grants only " + granted
                            + ": ask for that, or use an MPI that was built with thread support");
        }
        WholeLines.install(mpi.world().rank(), mpi.world().size());
        findings = LoadCheck.run(mpi);
        if (Observer.CHECKS && !mpi.world().core.mixed) {
            checker = new Checker(mpi.world());
        }
        if (Observer.PROFILES) {
            profiler = new Profiler(
                    mpi.world().core.mixed ? mpi.self() : mpi.world(),
                    mpi.parent().isNull());
        }
        return mpi;
    }

    /** The property overrides the number, and {@link #init} acts on it. */
    static synchronized void launch(int ranks) {
        requireNew("Mpi.run");
        if (System.getProperty(SelfLaunch.RANKS) == null) {
            SelfLaunch.toRanks(Integer.toString(ranks));
        }
    }

    static synchronized Mpi join() {
        if (shared && !joined && running != null) {
            joined = true;
            return current();
        }
        requireNew("Mpi.join");
        Startup.join();
        MixedJob.joined();
        joined = true;
        Mpi mpi = publish();
        findings = LoadCheck.run(mpi);
        return mpi;
    }

    private static Mpi publish() {
        Mpi mpi = new Mpi(Comm.of(Startup.predefined(true)), Comm.of(Startup.predefined(false)));
        Ranks.inWorld = mpi.world().rank();
        running = mpi;
        JobGuard.hasWorld = true;
        Trace.install();
        if (System.getProperty(StallWatch.SETTING) != null) {
            StallWatch.install();
        }
        return mpi;
    }

    static synchronized void finish() {
        Mpi mpi = running;
        if (mpi == null) {
            return;
        }
        JobGuard.finishing = true;
        try {
            if (!JobGuard.isFinalizedElsewhere()) {
                endObservers(mpi);
                Startup.finish(mpi.world().core, joined);
            }
            if (!ThreadGate.hasOneUser()) {
                boolean _ = mpi.world().core.markClosed();
                boolean _ = mpi.self().core.markClosed();
            }
            running = null;
            JobGuard.hasWorld = false;
            finished = true;
            ThreadGate.shut();
            JobGuard.uninstall();
        } finally {
            JobGuard.finishing = false;
        }
    }

    /** Each ends once, so that a finish which has thrown can be tried again. */
    private static void endObservers(Mpi mpi) {
        Checker checking = checker;
        Profiler profiling = profiler;
        if (checking == null && profiling == null) {
            return;
        }
        Startup.quiesce("finish");
        checker = null;
        if (checking != null) {
            checking.finish(mpi.world().core);
        }
        profiler = null;
        if (profiling != null) {
            profiling.finish();
        }
    }

    private static void requireNew(String function) {
        if (running != null || finished) {
            throw new MpiException(
                    function,
                    ErrorClass.OTHER,
                    finished
                            ? "was called after MPI finished, and MPI starts only once in a process"
                            : "was called while MPI is running: use Mpi.current()");
        }
    }

    static Mpi current() {
        Mpi mpi = running;
        if (mpi == null) {
            throw new MpiException(
                    "Mpi.current",
                    ErrorClass.OTHER,
                    finished
                            ? "was called after MPI finished"
                            : "was called before MPI started: call it inside Mpi.run");
        }
        return mpi;
    }

    static boolean hasWorld() {
        return running != null;
    }

    static boolean isFinished() {
        return finished;
    }

    static List<Finding> findings() {
        return findings;
    }

    static synchronized void share() {
        if (running == null && !finished && Startup.query(false) && !Startup.query(true)) {
            Startup.share();
            shared = true;
            Mpi _ = publish();
        }
    }
}
