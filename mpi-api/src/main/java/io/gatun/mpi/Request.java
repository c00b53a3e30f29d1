package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_Cancel;
import static io.gatun.mpi.raw.mpi_h.MPI_REQUEST_NULL;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.gatun.loader.internal.memory.Lifetime;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An operation in flight. Complete it with {@link #await} or {@link #test}: that is when a receive's data reaches its
 * array, and when the buffer may be used again. Its memory stays alive until then, even if the request is dropped.
 * Waiting again for a completed request returns at once. One thread at a time may use a request.
 */
public sealed class Request permits PersistentRequest {
    /** A request that has completed, to fill an array. */
    public static final Request NULL = new Request();

    /** The name of the operation's blocking form. */
    final String operation;

    long handle;
    boolean active;
    /** Another request that must complete first, and that the user does not see. */
    @Nullable
    Request companion;

    @Nullable
    Holdings holdings;
    /** In place of {@link #holdings}, for a request from {@link QuickPath}. */
    @Nullable
    Lifetime lifetime;

    /** The type in which the status counts, or null if the operation receives no message. */
    final @Nullable Datatype received;

    boolean cancelAsked;
    /** Gives the status of an operation that is no message, before its results are written back. It may throw. */
    @Nullable
    Function<Call, Status> review;

    private boolean cancellable;
    private boolean fromNobody;
    private boolean claimed;
    private boolean enlisted;

    private @Nullable Status status;
    // The native status as it came. Reading it takes a call, which most programs never need.
    private long word0;
    private long word1;
    private long word2;
    private long word3;

    private Request() {
        operation = "";
        received = null;
        status = Status.EMPTY;
    }

    Request(
            String operation,
            long handle,
            @Nullable Holdings holdings,
            @Nullable Datatype received,
            @Nullable Request companion) {
        this.operation = operation;
        this.handle = Handles.created(handle);
        this.holdings = holdings;
        this.received = received;
        this.companion = companion;
        this.active = true;
    }

    /** Returns a request for an operation that has already completed. */
    static Request completed(Status status) {
        Request request = new Request();
        request.status = status;
        return request;
    }

    /** Marks a receive, which can be cancelled. MPICH gives a wrong status for one from {@link Mpi#PROC_NULL}. */
    final Request receivingFrom(int source) {
        if (received != null) {
            cancellable = true;
            fromNobody = source == Mpi.PROC_NULL;
        }
        return this;
    }

    /** Waits for the operation to complete, and returns its status. */
    public final Status await() {
        awaitNoStatus();
        return status();
    }

    /** As {@link #await}, and allocates nothing. */
    public final void awaitNoStatus() {
        if (active) {
            Completion.await(this);
        }
    }

    /**
     * Returns a future of the status, and leaves the request to it: any other use throws until the future is done. It
     * needs {@link ThreadLevel#MULTIPLE}. Dependent stages run on a virtual thread, and may block.
     *
     * <p>Cancelling the future, or letting it time out, withdraws a receive that no message has matched; otherwise the
     * receive completes normally. Nothing else can be cancelled. When MPI finishes it withdraws the receives that
     * are left, and waits for the other futures.
     */
    public final CompletableFuture<Status> future() {
        return RequestFuture.of(this);
    }

    /** Returns whether cancelling would end the whole operation without waiting for another rank. */
    final boolean isCancellable() {
        return cancellable && !fromNobody && companion == null;
    }

    /** Completes the operation if it can without waiting, and returns whether it has completed. */
    public final boolean test() {
        return !active || Completion.test(this);
    }

    /** Returns whether the operation has started, and no wait or test has completed it yet. It calls nothing. */
    public final boolean isActive() {
        return active;
    }

    /** Returns the status of a completed operation. Only a receive's or a read's tells anything. */
    public final Status status() {
        if (active) {
            throw new MpiException(
                    "Request.status", ErrorClass.REQUEST, "was called before the request completed: call await");
        }
        Status known = status;
        if (known == null) {
            known = received == null ? Status.EMPTY : fromNobody ? Statuses.fromNobody(received) : readStatus();
            status = known;
        }
        return known;
    }

    private Status readStatus() {
        try (Call call = Call.enter("Request.status")) {
            restoreStatus(call);
            return call.readStatus(received);
        }
    }

    /**
     * Asks that a receive be cancelled. It must still be completed, and {@link Status#cancelled} then tells whether it
     * was. Nothing else can be cancelled: MPI has deprecated it for sends, and libraries crash or hang on it.
     */
    public final void cancel() {
        try (Call call = Call.enter("cancel")) {
            if (!active) {
                return;
            }
            if (!cancellable) {
                throw call.refuse(ErrorClass.REQUEST, "applies to receives only, not to " + operation);
            }
            claim(call);
            try {
                if (!fromNobody && !cancelAsked) {
                    cancelAsked = true;
                    call.check(MPI_Cancel(call.byReference(handle)));
                }
            } finally {
                unclaim();
            }
        }
    }

    /**
     * Gives up a send that nobody will wait for. It goes on, and its memory is released once it has completed. An
     * operation that receives is refused, since nothing could tell when its data had arrived.
     */
    public final void free() {
        Orphans.adopt(this);
    }

    /** Waits for all the requests. If some fail, it throws the first failure once it has completed what it can. */
    public static void awaitAll(Request... requests) {
        if (!QuickCompletion.awaitAll(requests)) {
            Completion.awaitAll(requests);
        }
    }

    /** Returns whether all the requests have completed. It completes what it can without waiting. */
    public static boolean testAll(Request... requests) {
        return Completion.testAll(requests);
    }

    /** Waits for one active request, and returns its index, or {@link Mpi#UNDEFINED} if none is active. */
    public static int awaitAny(Request... requests) {
        return Completion.any(requests, true);
    }

    /** Completes one active request if it can without waiting, and returns its index, or {@link Mpi#UNDEFINED}. */
    public static int testAny(Request... requests) {
        return Completion.any(requests, false);
    }

    /** Waits for at least one active request, and returns the indices of all it completed: none if none is active. */
    public static int[] awaitSome(Request... requests) {
        return Completion.some(requests, true);
    }

    /** Completes the active requests that it can without waiting, and returns their indices. */
    public static int[] testSome(Request... requests) {
        return Completion.some(requests, false);
    }

    @Override
    public String toString() {
        return "Request[" + operation + (active ? ", active]" : "]");
    }

    /** Takes the handle for one native call. Two calls at once, or one with a request twice, would free it twice. */
    final void claim(Call call) {
        boolean taken;
        if (Gate.level() == ThreadLevel.MULTIPLE) {
            synchronized (this) {
                taken = claimed;
                claimed = true;
            }
        } else {
            taken = claimed;
            claimed = true;
        }
        if (taken) {
            throw call.refuse(ErrorClass.REQUEST, "was given a request twice, or one that another thread is using");
        }
    }

    final void unclaim() {
        if (Gate.level() == ThreadLevel.MULTIPLE) {
            synchronized (this) {
                claimed = false;
            }
        } else {
            claimed = false;
        }
    }

    /** Claims this request for a call on many, if it is active. */
    final boolean enlist(Call call) {
        if (!active) {
            return false;
        }
        claim(call);
        enlisted = true;
        return active;
    }

    /** As {@link #enlist}, below {@link ThreadLevel#MULTIPLE}, if {@link QuickPath} started it and it is free. */
    final boolean enlistIfPlain() {
        if (lifetime == null || claimed || cancelAsked) {
            return false;
        }
        claimed = true;
        enlisted = true;
        return true;
    }

    /** {@link #completed} and {@link #delist}, after {@link #enlistIfPlain}. */
    final void plainCompleted(MemorySegment statuses, long at) {
        claimed = false;
        enlisted = false;
        keepStatus(statuses, at);
        ended(MPI_REQUEST_NULL);
    }

    final boolean isEnlisted() {
        return enlisted;
    }

    final void delist() {
        if (enlisted) {
            enlisted = false;
            unclaim();
        }
    }

    final void markUnstarted() {
        active = false;
        status = Status.EMPTY;
    }

    /** Records that a persistent request has started again. */
    final void restarted() {
        active = true;
        cancelAsked = false;
        status = null;
    }

    /** Finishes an operation that MPI reports complete. {@code statuses} has {@link Statuses#SLOT_BYTES} to spare. */
    final void completed(Call call, long handleNow, MemorySegment statuses, long at) {
        try {
            keepStatus(statuses, at);
            if (holdings != null || cancelAsked) {
                restoreStatus(call);
                if (review != null) {
                    status = Status.EMPTY;
                    status = review.apply(call);
                }
                if (cancelAsked && Statuses.cancelled(call.status, call.statusScratch)) {
                    status = Status.CANCELLED;
                } else if (holdings != null) {
                    holdings.store(call);
                }
            }
        } finally {
            ended(handleNow);
        }
    }

    private void keepStatus(MemorySegment statuses, long at) {
        if (received != null) {
            word0 = statuses.get(JAVA_LONG_UNALIGNED, at);
            word1 = statuses.get(JAVA_LONG_UNALIGNED, at + 8);
            word2 = statuses.get(JAVA_LONG_UNALIGNED, at + 16);
            word3 = statuses.get(JAVA_LONG_UNALIGNED, at + 24);
        }
    }

    private void restoreStatus(Call call) {
        call.status.set(JAVA_LONG_UNALIGNED, 0, word0);
        call.status.set(JAVA_LONG_UNALIGNED, 8, word1);
        call.status.set(JAVA_LONG_UNALIGNED, 16, word2);
        call.status.set(JAVA_LONG_UNALIGNED, 24, word3);
    }

    /** Moves the operation to a new request, and leaves this one completed. */
    final Request handOver() {
        Request heir = new Request(operation, handle, holdings, null, companion);
        heir.lifetime = lifetime;
        holdings = null;
        lifetime = null;
        companion = null;
        status = Status.EMPTY;
        ended(MPI_REQUEST_NULL);
        return heir;
    }

    /** Records a failure. A request whose handle survives it, as a fault-tolerant receive's may, is still in flight. */
    final void failed(long handleNow) {
        if (handleNow == MPI_REQUEST_NULL || this instanceof PersistentRequest) {
            status = Status.EMPTY;
            ended(handleNow);
        }
    }

    /** Marks the request inactive, and releases what it holds if the library has freed its handle. */
    final void ended(long handleNow) {
        active = false;
        handle = handleNow;
        if (handleNow == MPI_REQUEST_NULL) {
            Handles.freed();
            if (lifetime != null) {
                lifetime.release();
                lifetime = null;
            }
            if (holdings != null) {
                holdings.release();
                holdings = null;
            }
        }
    }
}
