package io.gatun.ucx;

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
final class Engine {
    /** One less than the number of polls between looks at the clock and at forgotten operations. */
    static final int SPINS_PER_LOOK = 1023;
    /** Each request has room for its operation's slot. */
    static final long REQUEST_BYTES = Integer.BYTES;

    /** Some peer may never fall silent. */
    private static final int MOST_DRAINS = 4096;

    private static final int MOST_POLLED = 256;
    private static final int MOST_WATCHED = 8;

    final UcxContext context;
    final long handle;
    final Gate gate;
    /** The request parameters and the callbacks' stubs. */
    final Arena arena = Arena.ofShared();

    final RequestParams params = new RequestParams(arena);
    final RecentHold recentHold = new RecentHold();
    final Sleeper sleeper;
    final Inbox inbox;
    final Connections connections;
    final AccessQueues accesses;
    final AccessServer server;

    private final boolean locked;
    private final OperationTable polled = new OperationTable();
    private final OperationTable announced = new OperationTable();
    private final List<Operation> watched = new ArrayList<>();
    private final PriorityQueue<Operation> due = new PriorityQueue<>(Comparator.comparingLong(op -> op.sequence));
    private final ArrayDeque<Runnable> events = new ArrayDeque<>();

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

    Engine(UcxContext context, long handle, ThreadMode mode) {
        this.context = context;
        this.handle = handle;
        this.gate = new Gate(mode);
        this.locked = mode == ThreadMode.MULTIPLE;
        this.usable = context.featureBits;
        this.sleeper = new Sleeper(this);
        this.inbox = new Inbox(this);
        this.connections = new Connections(this);
        this.accesses = new AccessQueues(this);
        this.server = new AccessServer(this);
    }

    boolean isOpen() {
        return usable != 0;
    }

    void requireOpen() {
        if (usable == 0) {
            throw new IllegalStateException("the worker is closed");
        }
    }

    void require(UcxFeature feature) {
        if ((usable & feature.bit()) == 0) {
            requireOpen();
            throw feature.missing();
        }
    }

    /** The worker must be open. */
    int progress() {
        int work = Ucp.progress(handle);
        if (inbox.size() > 0 && !delivering) {
            work += deliverMessages();
        }
        return (++ticks & SPINS_PER_LOOK) == 0 || attention ? work + attend() : work;
    }

    /** Lets UCX do all that it can do now. Nothing is delivered. */
    void drain() {
        // Deferred work can take a second call to be reached, and need not count as work.
        int idle = 0;
        for (int calls = 0; calls < MOST_DRAINS && idle < 3; calls++) {
            idle = Ucp.progress(handle) == 0 ? idle + 1 : 0;
        }
    }

    // The operations in flight.

    long nextSequence() {
        return sequence++;
    }

    boolean isCrowded() {
        return polled.size() >= MOST_POLLED || watched.size() >= MOST_WATCHED;
    }

    /** Decides how an operation that is starting will be seen to end, and returns the request fields for that. */
    int admit(Operation operation) {
        operation.announced = isCrowded();
        return operation.announced ? params.callback(announcer()) : 0;
    }

    void track(Operation operation) {
        if (operation.announced) {
            announced.add(operation);
            Native.setInt(operation.request, operation.slot);
        } else {
            polled.add(operation);
        }
        sleeper.rouse();
    }

    void replace(Operation heir) {
        (heir.announced ? announced : polled).replace(heir);
    }

    /** Gives the request back to UCX. */
    void forget(Operation operation) {
        (operation.announced ? announced : polled).remove(operation);
        if (locked) {
            Ucp.freeLocked(operation.request);
        } else {
            Ucp.free(operation.request);
        }
    }

    List<Operation> inFlight(Predicate<Operation> wanted) {
        List<Operation> found = polled.select(wanted);
        found.addAll(announced.select(wanted));
        return found;
    }

    /** Polls the operations that nobody is waiting for, and returns how many ended. */
    int sweep() {
        recentHold.release();
        return polled.pollAll() + collectAnnounced();
    }

    /** Makes sure that an operation's callback will run. */
    void watch(Operation operation, boolean pending) {
        if (!pending) {
            due(operation);
        } else if (operation.request != 0 && !operation.announced && !operation.watched) {
            operation.watched = true;
            watched.add(operation);
            needAttention();
        }
    }

    void due(Operation operation) {
        if (destroyed) {
            operation.deliver(); // No progress will ever come.
        } else {
            due.add(operation);
            needAttention();
        }
    }

    /** Runs users' code at the next progress. */
    void later(Runnable event) {
        events.add(event);
        needAttention();
    }

    void needAttention() {
        attention = true;
        sleeper.rouse();
    }

    /** Any thread: asks for attention. The worker's own thread may overwrite that, so the caller must ask again. */
    void alert() {
        attention = true;
    }

    /** Keeps what went wrong in a call from UCX, which must not throw, for the caller of progress. */
    void upcallFailed(Throwable thrown) {
        upcallFailure = thrown;
        attention = true;
    }

    boolean canDeliver() {
        return !delivering && isOpen();
    }

    boolean hasDeliveries() {
        return upcallFailure != null || !due.isEmpty() || !events.isEmpty() || inbox.size() > 0;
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
            Operation operation = watched.get(i);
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

    private int attend() {
        if (destroyed) {
            return 0; // By a message's handler.
        }
        int work = 0;
        try {
            if ((ticks & SPINS_PER_LOOK) == 0) {
                work += sweep();
                connections.adoptOrphans();
            }
            connections.mourn();
            if (connections.isUnsettled()) {
                work += connections.settle();
            }
            if (accesses.isBusy()) {
                work += accesses.advance();
            }
            if (announcementCount > 0 || !watched.isEmpty()) {
                work += collectAnnounced() + pollWatched();
            }
            return delivering ? work : work + deliver();
        } finally {
            attention = !watched.isEmpty()
                    || announcementCount > 0
                    || connections.isUnsettled()
                    || accesses.isBusy()
                    || hasDeliveries();
        }
    }

    private int deliverMessages() {
        delivering = true;
        try {
            return inbox.deliver();
        } finally {
            delivering = false;
        }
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
            return work;
        } finally {
            delivering = false;
        }
    }

    // Closing.

    /** Makes progress for a close. Users' code does not run, so that it can neither throw nor start anything. */
    void progressQuietly(Operation until, long deadline) {
        quietly(() -> {
            long start = System.nanoTime();
            for (long now = start; !until.poll() && now - deadline < 0; now = System.nanoTime()) {
                if (progress() == 0 && !until.poll()) {
                    sleeper.rest(now - start);
                }
            }
        });
    }

    void progressQuietly() {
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

    /** Destroys the worker. Operations still in flight are canceled, and every callback that is owed runs. */
    void destroy() {
        usable = 0;
        inbox.close();
        inFlight(_ -> true).forEach(Operation::cancel);
        drain();
        sweep();
        List<Operation> stuck = inFlight(_ -> true);
        if (stuck.stream().anyMatch(operation -> operation.kind == OperationKind.TAG_RECV)) {
            context.transferCutOff = true; // It had matched a message, or the cancel would have ended it.
        }
        stuck.forEach(this::forget);
        connections.destroyKeys();
        sleeper.close();
        ucp_h.ucp_worker_destroy(Native.pointer(handle));
        // Only now is their memory safe to release.
        stuck.forEach(operation -> operation.end(Statuses.CANCELED));
        connections.workerDestroyed();
        accesses.close();
        server.close();
        announcementCount = 0;
        watched.clear();
        events.clear();
        destroyed = true;
        arena.close();
    }

    /** Runs the callbacks that a close left. All run; the first exception is thrown. */
    @SuppressWarnings("ReferenceEquality") // An exception cannot suppress itself.
    void deliverLast() {
        RuntimeException first = null;
        while (!due.isEmpty()) {
            try {
                due.remove().deliver();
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
