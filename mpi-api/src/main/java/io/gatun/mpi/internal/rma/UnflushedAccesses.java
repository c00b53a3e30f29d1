package io.gatun.mpi.internal.rma;

import io.gatun.mpi.Mpi;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.ThreadGate;
import io.gatun.mpi.internal.memory.Holdings;
import io.gatun.mpi.internal.memory.Loan;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a window's accesses hold until a synchronisation completes them. Each has a number, so that a flush completes
 * only what came before it, whatever other threads add meanwhile.
 *
 * <p>Entries are reused, and linked by their index, since under G1 storing a reference costs a fence.
 */
final class UnflushedAccesses {
    private static final int NONE = -1;
    /** How many entries outlast the accesses that needed them. */
    private static final int MOST_IDLE = 256;

    private final boolean concurrent = ThreadGate.level() == ThreadLevel.MULTIPLE;

    // Guarded by this if concurrent: otherwise the lock would cost as much as a put on shared memory.
    private final @Nullable Lane[] lanes;
    /** The lanes that may have entries. */
    private int firstListed = NONE;

    private Entry[] entries = {};
    private int firstIdle = NONE;
    private int used;
    private long issued;

    /** One target's accesses, in order. */
    private static final class Lane {
        int first = NONE;
        int last;
        long completed;
        boolean listed;
        int nextListed;
    }

    /** One access, or a run of them on the same native memory. */
    private static final class Entry extends Loan {
        long number;
        int next;
        /** For an access that needs more than a loan. Afterwards they are empty, and go to the next such call. */
        @Nullable
        Holdings holdings;

        Entry(int next) {
            this.next = next;
        }

        @Override
        protected boolean isReused() {
            return true;
        }

        /** Takes over what the call holds, and returns whether that adds anything to what {@code previous} holds. */
        boolean take(Call call, @Nullable Entry previous) {
            if (!call.moveInto(this)) {
                holdings = call.exchange(holdings == null ? new Holdings() : holdings);
                return true;
            }
            if (previous != null && repeats(previous)) {
                previous.number = number;
            } else if (holdsAnything()) {
                return true;
            }
            end(call);
            return false;
        }

        void complete(Call call) {
            Holdings more = holdings == null || holdings.isEmpty() ? null : holdings;
            try {
                copyBack(Long.MAX_VALUE);
                if (more != null) {
                    more.store(call);
                }
            } finally {
                end(call);
                if (more != null) {
                    more.release(call);
                }
            }
        }
    }

    UnflushedAccesses(int ranks) {
        lanes = new Lane[ranks];
    }

    /** Takes over what a call holds, after its native call has returned. */
    void add(Call call, int target) {
        if (concurrent) {
            synchronized (this) {
                append(call, target);
            }
        } else {
            append(call, target);
        }
    }

    private void append(Call call, int target) {
        Lane lane = lanes[target];
        if (lane == null || !lane.listed) {
            lane = list(target);
        }
        if (firstIdle == NONE) {
            grow();
        }
        int index = firstIdle;
        Entry entry = entries[index];
        Entry previous = lane.first == NONE ? null : entries[lane.last];
        entry.number = ++issued;
        if (entry.take(call, previous)) {
            firstIdle = entry.next;
            used++;
            entry.next = NONE;
            lane.last = index;
            if (previous == null) {
                lane.first = index;
            } else {
                previous.next = index;
            }
        }
    }

    private Lane list(int target) {
        Lane lane = lanes[target];
        if (lane == null) {
            lane = new Lane();
            lanes[target] = lane;
        }
        lane.listed = true;
        lane.nextListed = firstListed;
        firstListed = target;
        return lane;
    }

    private void grow() {
        Entry[] more = Arrays.copyOf(entries, Math.max(2, 2 * used));
        for (int i = used; i < more.length; i++) {
            more[i] = new Entry(i + 1 < more.length ? i + 1 : NONE);
        }
        entries = more;
        firstIdle = used;
    }

    /** Returns what to pass to {@link #complete} after a synchronisation that starts now. */
    long mark() {
        if (!concurrent) {
            return issued;
        }
        synchronized (this) {
            return issued;
        }
    }

    /** Below {@link ThreadLevel#MULTIPLE}: returns whether the access whose number is {@code mark} has completed. */
    boolean isComplete(int target, long mark) {
        Lane lane = lanes[target];
        return lane == null || lane.completed >= mark;
    }

    /** Writes results back and lets go, for one target or with {@link Mpi#ANY_SOURCE} for all. */
    void complete(Call call, int target, long mark) {
        if (mark == 0) {
            return;
        }
        if (concurrent) {
            synchronized (this) {
                drain(call, target, mark);
            }
        } else {
            drain(call, target, mark);
        }
    }

    private void drain(Call call, int target, long mark) {
        if (target == Mpi.ANY_SOURCE) {
            drainAll(call, mark);
        } else {
            Lane lane = lanes[target];
            if (lane != null) {
                drain(call, lane, mark);
            }
        }
        if (entries.length > MOST_IDLE && used == 0) {
            entries = new Entry[0];
            firstIdle = NONE;
        }
    }

    private void drainAll(Call call, long mark) {
        Lane kept = null;
        for (int target = firstListed; target != NONE; ) {
            Lane lane = Objects.requireNonNull(lanes[target]);
            drain(call, lane, mark);
            target = lane.nextListed;
            lane.listed = lane.first != NONE;
            if (lane.listed) {
                kept = lane;
            } else if (kept == null) {
                firstListed = target;
            } else {
                kept.nextListed = target;
            }
        }
    }

    private void drain(Call call, Lane lane, long mark) {
        lane.completed = mark;
        while (lane.first != NONE && entries[lane.first].number <= mark) {
            int index = lane.first;
            Entry entry = entries[index];
            lane.first = entry.next;
            try {
                entry.complete(call);
            } finally {
                entry.next = firstIdle;
                firstIdle = index;
                used--;
            }
        }
    }
}
