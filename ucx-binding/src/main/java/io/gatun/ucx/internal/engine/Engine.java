package io.gatun.ucx.internal.engine;

import static java.lang.foreign.ValueLayout.ADDRESS;

import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A worker's progress: finds the operations that have ended, and runs users' code once UCX's progress has returned.
 * Everything here is guarded by the gate.
 *
 * <p>A call from UCX into Java costs a good part of a message's latency, and asking about a request costs almost
 * nothing. So operations are polled while they are few: by whoever waits for one, after each progress if it has a
 * callback, and now and then if it has been forgotten. Past that, UCX announces them, so that the cost of progress
 * does not grow with their number.
 */
public final class Engine {
    /** One less than the number of polls between looks at the clock and at forgotten operations. */
    static final int SPINS_PER_LOOK = 1023;
    /** Each request has room for its operation's slot. */
    static final long REQUEST_BYTES = Integer.BYTES;

    /** Some peer may never fall silent. */
    private static final int MOST_DRAINS = 4096;

    /** A flood of clients must not starve the transfers. */
    private static final int MOST_MAIL = 64;

    private static final int MOST_POLLED = 256;
    private static final int MOST_WATCHED = 8;

    public final Context context;
    public final long handle;
    public final Gate gate;
    /** The request parameters and the callbacks' stubs. */
    public final Arena arena = Arena.ofShared();

    public final RequestParams params = new RequestParams(arena);
    public final RecentHold recentHold = new RecentHold();
    public final Sleeper sleeper;
    public final Links links;
    public final Arrivals arrivals;
    final SmallBlocks blocks = new SmallBlocks();
    /** The thread of a worker that has its own. */
    @Nullable
    Thread driver;

    private final boolean locked;
    private final OperationTable polled = new OperationTable();
    private final OperationTable announced = new OperationTable();
    private final List<Transfer> watched = new ArrayList<>();
    private final PriorityQueue<Transfer> due = new PriorityQueue<>(Comparator.comparingLong(op -> op.sequence));
    private final ArrayDeque<Runnable> events = new ArrayDeque<>();
    private final List<Duty> duties = new ArrayList<>();

    // Any thread may use these five.
    private final Queue<Runnable> mail = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger taskCount = new AtomicInteger();
    private volatile boolean hasMail;
    private volatile boolean closing;

    /** The bits of the features that can be used; none once closed. */
    private int usable;
    /** Whether there is anything to do after UCX's progress. */
    private boolean attention;

    private boolean delivering;
    private boolean destroyed;
    private int ticks;
    private long sequence;
    private long announcer;
    private long[] announcements = new long[64];
    private int announcementCount;
    private @Nullable Throwable upcallFailure;

    /** @param locked whether UCX takes a lock of its own in each call */
    public Engine(Context context, long handle, Gate gate, boolean locked) {
        this.context = context;
        this.handle = handle;
        this.gate = gate;
        this.locked = locked;
        this.usable = context.featureBits;
        this.sleeper = new Sleeper(this);
        this.links = new Links(this);
        this.arrivals = new Arrivals(this);
    }

    public boolean isOpen() {
        return usable != 0;
    }

    public void requireOpen() {
        if (usable == 0) {
            throw new IllegalStateException("the worker is closed");
        }
    }

    public void require(int feature) {
        if ((usable & feature) == 0) {
            requireOpen();
            throw Features.missing(feature);
        }
    }

    /** Whether the caller should leave progress to the worker's own thread. */
    public boolean isDrivenByAnother() {
        return driver != null && !gate.isEntered();
    }

    /** Outside the gate: makes progress, and sleeps for at most this long while there is nothing to do. */
    public int progress(long nanos) {
        long start = System.nanoTime();
        for (boolean first = true; ; first = false) {
            gate.enter();
            try {
                if (!first && !isOpen()) {
                    return 0;
                }
                require(Features.WAKEUP);
                int work = progress();
                if (work > 0) {
                    return work;
                }
            } finally {
                gate.exit();
            }
            long waited = System.nanoTime() - start;
            if (sleeper.takeWake() || waited >= nanos || Thread.currentThread().isInterrupted()) {
                return 0;
            }
            int swept = sleeper.sleep(nanos - waited);
            if (swept > 0) {
                return swept;
            }
        }
    }

    /** The worker must be open. */
    public int progress() {
        int work = Ucp.progress(handle);
        Arrivals.Mailbox users = arrivals.users;
        if (users != null && users.size() > 0 && !delivering) {
            // HotSpot inlines 15 calls deep, and a handler's copy of its message needs most of those.
            delivering = true;
            try {
                work += users.deliver();
            } finally {
                delivering = false;
            }
        }
        return (++ticks & SPINS_PER_LOOK) == 0 || attention || hasMail ? work + attend() : work;
    }

    /** Lets UCX do all that it can do now. Nothing is delivered. */
    public void drain() {
        // Deferred work can take a second call to be reached, and need not count as work.
        int idle = 0;
        for (int calls = 0; calls < MOST_DRAINS && idle < 3; calls++) {
            idle = Ucp.progress(handle) == 0 ? idle + 1 : 0;
        }
    }

    // The operations in flight.

    public long nextSequence() {
        return sequence++;
    }

    boolean isCrowded() {
        return polled.size() >= MOST_POLLED || watched.size() >= MOST_WATCHED;
    }

    /** Decides how an operation that is starting will be seen to end, and returns the request fields for that. */
    int admit(Transfer operation) {
        operation.announced = isCrowded();
        return operation.announced ? params.callback(announcer()) : 0;
    }

    void track(Transfer operation) {
        if (operation.announced) {
            announced.add(operation);
            Native.setInt(operation.request, operation.slot);
        } else {
            polled.add(operation);
        }
        sleeper.rouse();
    }

    void replace(Transfer heir) {
        (heir.announced ? announced : polled).replace(heir);
    }

    /** Gives the request back to UCX. */
    public void forget(Transfer operation) {
        (operation.announced ? announced : polled).remove(operation);
        if (locked) {
            Ucp.freeLocked(operation.request);
        } else {
            Ucp.free(operation.request);
        }
    }

    public List<Transfer> inFlight(Predicate<Transfer> wanted) {
        List<Transfer> found = polled.select(wanted);
        found.addAll(announced.select(wanted));
        return found;
    }

    /** Polls the operations that nobody is waiting for, and returns how many ended. */
    public int sweep() {
        recentHold.release();
        return polled.pollAll() + collectAnnounced();
    }

    /** Makes sure that an operation's callback will run. */
    public void watch(Transfer operation, boolean pending) {
        if (!pending) {
            due(operation);
        } else if (operation.request != 0 && !operation.announced && !operation.watched) {
            operation.watched = true;
            watched.add(operation);
            needAttention();
        }
    }

    void due(Transfer operation) {
        if (destroyed) {
            operation.deliver(); // No progress will ever come.
        } else {
            due.add(operation);
            needAttention();
        }
    }

    /** Runs users' code at the next progress. */
    public void later(Runnable event) {
        events.add(event);
        needAttention();
    }

    /** Any thread: runs a chapter's own code at the next progress, unless the worker closes first. */
    public void post(Runnable step) {
        if (!closing) {
            mail.add(step);
            alert();
        }
    }

    /** Any thread: runs a user's task as a callback, at the latest when the worker closes. */
    public void execute(Runnable task) {
        tasks.add(task);
        if (closing && tasks.remove(task)) {
            throw new RejectedExecutionException("the worker is closed");
        }
        taskCount.incrementAndGet();
        alert();
    }

    boolean hasMail() {
        return hasMail;
    }

    private void alert() {
        hasMail = true;
        sleeper.rouse();
    }

    private int readMail() {
        hasMail = false;
        int steps = 0;
        try {
            for (Runnable step; steps < MOST_MAIL && (step = mail.poll()) != null; steps++) {
                step.run();
            }
        } finally {
            if (!mail.isEmpty()) {
                hasMail = true;
            }
        }
        return steps;
    }

    public void schedule(Duty duty) {
        if (!duty.scheduled) {
            duty.scheduled = true;
            duties.add(duty);
        }
        needAttention();
    }

    int doDuties() {
        int steps = 0;
        for (int i = duties.size() - 1; i >= 0; i--) {
            Duty duty = duties.get(i);
            steps += duty.advance();
            if (!duty.isBusy()) {
                duty.scheduled = false;
                duties.remove(i);
            }
        }
        return steps;
    }

    boolean hasDeadlines() {
        for (int i = 0; i < duties.size(); i++) {
            if (duties.get(i).hasDeadlines()) {
                return true;
            }
        }
        return false;
    }

    void needAttention() {
        attention = true;
        sleeper.rouse();
    }

    /** Keeps what went wrong in a call from UCX, which must not throw, for the caller of progress. */
    public void upcallFailed(Throwable thrown) {
        upcallFailure = thrown;
        attention = true;
    }

    boolean canDeliver() {
        return !delivering && isOpen();
    }

    boolean hasDeliveries() {
        return upcallFailure != null
                || !due.isEmpty()
                || !events.isEmpty()
                || taskCount.get() > 0
                || arrivals.waiting() > 0;
    }

    private long announcer() {
        if (announcer == 0) {
            // Every kind of completion callback has the request first, so one that reads no more serves them all.
            announcer = Native.upcall(this, "announce", FunctionDescriptor.ofVoid(ADDRESS), arena)
                    .address();
        }
        return announcer;
    }

    /** Called by UCX, perhaps inside the call that starts the operation, before its slot is written. */
    void announce(long request) {
        try {
            if (announcementCount == announcements.length) {
                announcements = Arrays.copyOf(announcements, 2 * announcementCount);
            }
            announcements[announcementCount++] = request;
            attention = true;
        } catch (Throwable e) {
            upcallFailed(e);
        }
    }

    private int collectAnnounced() {
        int ended = 0;
        // A request that was freed meanwhile is still the worker's memory, and at worst names another's slot.
        while (announcementCount > 0) {
            ended += announced.poll(Native.getInt(announcements[--announcementCount]));
        }
        return ended;
    }

    private int pollWatched() {
        int ended = 0;
        for (int i = watched.size() - 1; i >= 0; i--) {
            Transfer operation = watched.get(i);
            if (operation.request != 0 && !operation.announced && operation.isExpected()) {
                if (!operation.poll()) {
                    continue;
                }
                ended++;
            }
            operation.watched = false;
            watched.set(i, watched.getLast());
            watched.removeLast();
        }
        return ended;
    }

    /** Runs what is due now. What that makes due waits for the next progress, so that UCX is not starved. */
    private int deliver() {
        Throwable failed = upcallFailure;
        if (failed != null) {
            upcallFailure = null;
            throw Native.unchecked(failed);
        }
        delivering = true;
        try {
            int work = 0;
            int waitingEvents = events.size();
            for (int left = due.size(); left > 0 && !due.isEmpty(); left--, work++) {
                due.remove().deliver();
            }
            for (int left = waitingEvents; left > 0 && !events.isEmpty(); left--, work++) {
                events.remove().run();
            }
            for (int left = taskCount.get(); left > 0; left--, work++) {
                Runnable task = tasks.poll();
                if (task == null) {
                    break; // A close has run the rest.
                }
                taskCount.decrementAndGet();
                task.run();
            }
            return work;
        } finally {
            delivering = false;
        }
    }

    // Closing.

    /** Makes progress for a close. Users' code does not run, so that it can neither throw nor start anything. */
    public void progressQuietly(Transfer until, long deadline) {
        quietly(() -> {
            long start = System.nanoTime();
            for (long now = start; !until.poll() && now - deadline < 0; now = System.nanoTime()) {
                if (progress() == 0 && !until.poll()) {
                    sleeper.rest(now - start);
                }
            }
        });
    }

    public void progressQuietly() {
        quietly(this::progress);
    }

    private void quietly(Runnable steps) {
        boolean wasDelivering = delivering;
        delivering = true;
        try {
            steps.run();
        } finally {
            delivering = wasDelivering;
        }
    }

    private int attend() {
        if (destroyed) {
            return 0; // By a message's handler.
        }
        int work = 0;
        try {
            if ((ticks & SPINS_PER_LOOK) == 0) {
                work += sweep();
                links.adoptOrphans();
            }
            if (hasMail) {
                work += readMail();
            }
            work += doDuties();
            if (announcementCount > 0 || !watched.isEmpty()) {
                work += collectAnnounced() + pollWatched();
            }
            return delivering ? work : work + deliver();
        } finally {
            attention = !watched.isEmpty() || announcementCount > 0 || !duties.isEmpty() || hasDeliveries();
        }
    }

    /**
     * Destroys the worker. Operations still in flight are canceled.
     *
     * @param first ends the chapters' use of UCX's data
     * @param last frees what lives in the worker's memory, in use or not
     */
    public void destroy(Runnable first, Runnable last) {
        usable = 0;
        closing = true;
        first.run();
        inFlight(_ -> true).forEach(Transfer::cancel);
        drain();
        sweep();
        List<Transfer> stuck = inFlight(_ -> true);
        if (stuck.stream().anyMatch(operation -> operation.kind == OperationKind.TAG_RECV)) {
            context.transferCutOff = true; // It had matched a message, or the cancel would have ended it.
        }
        stuck.forEach(this::forget);
        last.run();
        sleeper.close();
        ucp_h.ucp_worker_destroy(Native.pointer(handle));
        // Only now is their memory safe to release.
        stuck.forEach(operation -> operation.end(Statuses.CANCELED));
        announcementCount = 0;
        watched.clear();
        events.clear();
        duties.clear();
        mail.clear();
    }

    /** Runs the callbacks and the tasks that a close left. All run; the first exception is thrown. */
    @SuppressWarnings("ReferenceEquality") // An exception cannot suppress itself.
    public void finish() {
        destroyed = true;
        blocks.close();
        arena.close();
        context.endUse();
        RuntimeException first = null;
        for (Runnable next; (next = due.isEmpty() ? tasks.poll() : due.remove()::deliver) != null; ) {
            try {
                next.run();
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else if (first != e) {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
