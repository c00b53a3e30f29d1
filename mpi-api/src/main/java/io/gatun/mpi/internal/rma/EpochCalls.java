package io.gatun.mpi.internal.rma;

import static io.gatun.mpi.raw.mpi_h.MPI_LOCK_EXCLUSIVE;
import static io.gatun.mpi.raw.mpi_h.MPI_LOCK_SHARED;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_NOCHECK;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_NOPRECEDE;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_NOPUT;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_NOSTORE;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_NOSUCCEED;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_complete;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_fence;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_flush;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_flush_all;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_flush_local;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_flush_local_all;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_lock;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_lock_all;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_post;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_start;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_sync;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_test;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_unlock;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_unlock_all;
import static io.gatun.mpi.raw.mpi_h.MPI_Win_wait;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Synchronization.Assertion;
import io.gatun.mpi.Synchronization.Lock;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.comm.ProcessGroup;
import io.gatun.mpi.raw.BriefCalls;
import io.gatun.mpi.raw.Form;

/** Opens and closes a window's epochs, and completes its accesses. */
public final class EpochCalls {
    private EpochCalls() {}

    public static void fence(Window win, Assertion... assertions) {
        try (Call call = Call.enter("fence", Form.BLOCKING)) {
            long handle = win.handle(call);
            int bits = bits(call, assertions, ~MPI_MODE_NOCHECK);
            win.epochs.requireOnlyFence(call);
            if ((bits & MPI_MODE_NOPRECEDE) != 0) {
                win.epochs.requireFenceEnded(call);
            }
            long mark = win.unflushed.mark();
            call.check(MPI_Win_fence(bits, handle));
            win.epochs.fence((bits & MPI_MODE_NOSUCCEED) == 0);
            win.unflushed.complete(call, Mpi.ANY_SOURCE, mark);
        }
    }

    public static void start(Window win, ProcessGroup targets, Assertion... assertions) {
        try (Call call = Call.enter("Win.start", Form.BLOCKING)) {
            int[] ranks = ranks(win, call, targets);
            int bits = bits(call, assertions, MPI_MODE_NOCHECK);
            win.epochs.requireNoAccess(call);
            call.check(MPI_Win_start(targets.handle(call), bits, win.handle(call)));
            win.epochs.start(ranks);
        }
    }

    public static void complete(Window win) {
        try (Call call = Call.enter("complete", Form.BLOCKING)) {
            long handle = win.handle(call);
            win.epochs.requireStarted(call);
            long mark = win.unflushed.mark();
            call.check(MPI_Win_complete(handle));
            win.epochs.start(null);
            win.unflushed.complete(call, Mpi.ANY_SOURCE, mark);
        }
    }

    public static void post(Window win, ProcessGroup origins, Assertion... assertions) {
        try (Call call = Call.enter("post", Form.BLOCKING)) {
            int[] _ = ranks(win, call, origins);
            int bits = bits(call, assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
            win.epochs.requirePosted(call, false);
            call.check(MPI_Win_post(origins.handle(call), bits, win.handle(call)));
            win.epochs.post(true);
        }
    }

    public static void await(Window win) {
        try (Call call = Call.enter("Win.await", Form.BLOCKING)) {
            long handle = win.handle(call);
            win.epochs.requirePosted(call, true);
            call.check(MPI_Win_wait(handle));
            win.epochs.post(false);
        }
    }

    public static boolean test(Window win) {
        try (Call call = Call.enter("Win.test")) {
            long handle = win.handle(call);
            win.epochs.requirePosted(call, true);
            boolean ended = call.intResult(MPI_Win_test(handle, call.out)) != 0;
            win.epochs.post(!ended);
            return ended;
        }
    }

    public static void lock(Window win, Lock lock, int target, Assertion... assertions) {
        try (Call call = Call.enter("lock", Form.BLOCKING)) {
            long handle = win.handle(call);
            int bits = bits(call, assertions, MPI_MODE_NOCHECK);
            if (target != Mpi.PROC_NULL) {
                win.epochs.requireLockable(call, win.member(call, target));
                int kind = lock == Lock.SHARED ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;
                call.check(MPI_Win_lock(kind, target, bits, handle));
                win.epochs.lock(target, true);
            }
        }
    }

    public static void unlock(Window win, int target) {
        try (Call call = Call.enter("unlock", Form.BLOCKING)) {
            long handle = win.handle(call);
            if (target != Mpi.PROC_NULL) {
                win.epochs.requireLocked(call, win.member(call, target));
                long mark = win.unflushed.mark();
                call.check(MPI_Win_unlock(target, handle));
                win.epochs.lock(target, false);
                win.unflushed.complete(call, target, mark);
            }
        }
    }

    public static void lockAll(Window win, Assertion... assertions) {
        try (Call call = Call.enter("lockAll", Form.BLOCKING)) {
            long handle = win.handle(call);
            int bits = bits(call, assertions, MPI_MODE_NOCHECK);
            win.epochs.requireNoAccess(call);
            call.check(MPI_Win_lock_all(bits, handle));
            win.epochs.lockAll(true);
        }
    }

    public static void unlockAll(Window win) {
        try (Call call = Call.enter("unlockAll", Form.BLOCKING)) {
            long handle = win.handle(call);
            win.epochs.requireLockedAll(call);
            long mark = win.unflushed.mark();
            call.check(MPI_Win_unlock_all(handle));
            win.epochs.lockAll(false);
            win.unflushed.complete(call, Mpi.ANY_SOURCE, mark);
        }
    }

    public static void flush(Window win, int target) {
        flushOne(win, target, false);
    }

    public static void flushLocal(Window win, int target) {
        flushOne(win, target, true);
    }

    public static void flushAll(Window win) {
        flushEvery(win, "flushAll", false);
    }

    public static void flushLocalAll(Window win) {
        flushEvery(win, "flushLocalAll", !AccessRequests.FLUSHES_FULLY);
    }

    public static void sync(Window win) {
        try (Call call = Call.enter("Win.sync")) {
            long handle = win.handle(call);
            win.epochs.requireAnyPassive(call);
            call.check(MPI_Win_sync(handle));
        }
    }

    private static void flushOne(Window win, int target, boolean onlyLocal) {
        try (Call call = onlyLocal ? Call.enter("flushLocal", Form.BLOCKING) : Call.enter("flush", Form.BLOCKING)) {
            boolean local = onlyLocal && !AccessRequests.FLUSHES_FULLY;
            long handle = win.handle(call);
            if (target != Mpi.PROC_NULL) {
                win.epochs.requirePassive(call, win.member(call, target));
                long mark = win.unflushed.mark();
                call.check(
                        win.quirks.endsAtOnce
                                ? BriefCalls.flush(local, target, handle)
                                : local ? MPI_Win_flush_local(target, handle) : MPI_Win_flush(target, handle));
                win.unflushed.complete(call, target, mark);
            }
        }
    }

    private static void flushEvery(Window win, String function, boolean local) {
        try (Call call = Call.enter(function, Form.BLOCKING)) {
            long handle = win.handle(call);
            win.epochs.requireAnyPassive(call);
            long mark = win.unflushed.mark();
            if (win.epochs.flushesOneByOne()) {
                for (int target = 0; target < win.size(); target++) {
                    if (win.epochs.isLocked(target)) {
                        call.check(local ? MPI_Win_flush_local(target, handle) : MPI_Win_flush(target, handle));
                    }
                }
            } else {
                call.check(local ? MPI_Win_flush_local_all(handle) : MPI_Win_flush_all(handle));
            }
            win.unflushed.complete(call, Mpi.ANY_SOURCE, mark);
        }
    }

    private static int[] ranks(Window win, Call call, ProcessGroup group) {
        try (ProcessGroup whole = win.group()) {
            return group.ranksIn(call, whole, "window");
        }
    }

    private static int bits(Call call, Assertion[] assertions, int allowed) {
        int bits = 0;
        for (Assertion assertion : assertions) {
            if ((bit(assertion) & allowed) == 0) {
                throw call.refuse(ErrorClass.ASSERT, "does not take the assertion " + assertion);
            }
            bits |= bit(assertion);
        }
        return bits;
    }

    private static int bit(Assertion assertion) {
        return switch (assertion) {
            case NOCHECK -> MPI_MODE_NOCHECK;
            case NOSTORE -> MPI_MODE_NOSTORE;
            case NOPUT -> MPI_MODE_NOPUT;
            case NOPRECEDE -> MPI_MODE_NOPRECEDE;
            case NOSUCCEED -> MPI_MODE_NOSUCCEED;
        };
    }
}
