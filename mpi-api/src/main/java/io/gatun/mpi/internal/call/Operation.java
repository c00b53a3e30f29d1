package io.gatun.mpi.internal.call;

import static io.gatun.mpi.raw.mpi_h.MPI_Cancel;
import static io.gatun.mpi.raw.mpi_h.MPI_REQUEST_NULL;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.Status;
import io.gatun.mpi.internal.frame.OperationNames;
import io.gatun.mpi.internal.frame.Slots;
import io.gatun.mpi.internal.frame.Subject;
import io.gatun.mpi.internal.memory.Holdings;
import io.gatun.mpi.internal.memory.Loan;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Form;
import java.lang.invoke.VarHandle;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The state of a {@link Request}, which only this package touches. */
public class Operation extends Loan {

    private static final byte FREE = 0;
    private static final byte CLAIMED = 1;
    /** Claimed by a call on many. */
    private static final byte ENLISTED = 2;

    private static final byte NOT_CANCELLABLE = 0;
    private static final byte CANCELLABLE = 1;
    private static final byte CANCEL_ASKED = 2;
    /** A receive from {@link Mpi#PROC_NULL}, for which MPICH gives a wrong status. Cancelling it does nothing. */
    private static final byte FROM_NOBODY = 3;

    /** The number of its blocking form, among the {@link OperationNames}, or -1. */
    private final short operation;

    /** Whether its handle outlives its completion. */
    private final boolean persistent;

    long handle;
    boolean active;

    /** What it holds, if that is more than a loan. */
    @Nullable
    Holdings holdings;

    private PendingRequests.@Nullable Note note;

    private byte claim;
    private byte cancellation;

    /** The type in which the status counts, or null if the operation receives no message. */
    private final @Nullable Type received;

    /** The status, unless it is that of a message, or empty. */
    private @Nullable Status given;

    // A message's status.
    private long envelope;
    private long bytes;

    /** Makes one that has completed. */
    protected Operation(Status status) {
        given = status;
        operation = -1;
        persistent = false;
        received = null;
    }

    /** Takes over the request that a call has just made, and what the call holds. */
    @SuppressWarnings("this-escape") // Only this class's fields are used.
    protected Operation(Call call, @Nullable Type received) {
        this.received = received;
        operation = (short) call.operationNumber;
        handle = call.handleAt(call.request);
        call.requests++;
        persistent = call.isPersistent();
        active = !persistent;
        if (!active || !call.moveInto(this)) {
            takeHoldings(call);
        }
        note = PendingRequests.add(call, active);
        if (call.observed) {
            tellMade(call);
        }
    }

    private void takeHoldings(Call call) {
        holdings = call.exchange(new Holdings());
        given = Statuses.EMPTY;
    }

    private void tellMade(Call call) {
        for (Observer observer : call.observers) {
            observer.made(call, this);
        }
    }

    private Operation(Operation other) {
        operation = other.operation;
        persistent = other.persistent;
        received = null;
        handle = other.handle;
        holdings = other.holdings;
        active = true;
        note = other.note;
        other.note = null;
        takeOver(other);
        discardResult();
    }

    /** Returns the name of its blocking form. */
    final String operation() {
        return operation < 0 ? "" : OperationNames.of(operation);
    }

    protected final boolean inFlight() {
        return active;
    }

    protected final Status outcome() {
        if (active) {
            throw new MpiException(
                    "Request.status", ErrorClass.REQUEST, "was called before the request completed: call await");
        }
        return given != null ? given : received == null ? Statuses.EMPTY : Statuses.of(envelope, bytes, received);
    }

    protected final String describe() {
        return "Request[" + operation() + (active ? ", active]" : "]");
    }

    protected final void requestCancellation() {
        try (Call call = Call.enter("cancel")) {
            if (!active) {
                return;
            }
            if (cancellation == NOT_CANCELLABLE) {
                throw call.refuse(ErrorClass.REQUEST, "applies to receives only, not to " + operation());
            }
            claim(call);
            try {
                if (cancellation == CANCELLABLE) {
                    cancelAsked();
                    call.check(MPI_Cancel(call.byReference(handle)));
                }
            } finally {
                unclaim();
            }
        }
    }

    /** Marks a receive, which can be cancelled. */
    final void receivingFrom(int rank) {
        cancellation = rank == Mpi.PROC_NULL ? FROM_NOBODY : CANCELLABLE;
    }

    final @Nullable Operation companion() {
        return RequestHooks.in(holdings).companion;
    }

    /** Returns whether cancelling would end the whole operation without waiting for another rank. */
    final boolean isCancellable() {
        return (cancellation == CANCELLABLE || cancellation == CANCEL_ASKED) && companion() == null;
    }

    /** Takes the handle for one native call. Two calls at once, or one with a request twice, would free it twice. */
    final void claim(Call call) {
        claim(call, CLAIMED);
    }

    private void claim(Call call, byte how) {
        if (call.concurrent ? !claimAtomically(how) : claim != FREE) {
            throw call.refuse(ErrorClass.REQUEST, "was given a request twice, or one that another thread is using");
        }
        claim = how;
    }

    private synchronized boolean claimAtomically(byte how) {
        boolean free = claim == FREE;
        claim = free ? how : claim;
        return free;
    }

    final void unclaim() {
        if (ThreadGate.concurrent) {
            VarHandle.releaseFence();
        }
        claim = FREE;
    }

    /** Claims this request for a call on many, if it is active. */
    final boolean enlist(Call call) {
        if (!active) {
            return false;
        }
        claim(call, ENLISTED);
        return active;
    }

    final void unlist() {
        if (note != null && handle != MPI_REQUEST_NULL) {
            note.taken = false;
            note = null;
        }
    }

    private void setActive(boolean now) {
        active = now;
        if (note != null) {
            note.active = now;
        }
    }

    final boolean isClaimed() {
        return claim != FREE;
    }

    final @Nullable Type receivedType() {
        return received;
    }

    final boolean isEnlisted() {
        return claim == ENLISTED;
    }

    final void delist() {
        if (claim == ENLISTED) {
            unclaim();
        }
    }

    final void cancelAsked() {
        cancellation = CANCEL_ASKED;
    }

    /** Records that a persistent request has started again. */
    final void restarted() {
        setActive(true);
        cancellation = cancellation == CANCEL_ASKED ? CANCELLABLE : cancellation;
    }

    /** Finishes an operation that MPI reports complete, whose status is at an address in some slots. */
    final void completed(Call call, Slots slots, long status) {
        if (holdings != null || cancellation > CANCELLABLE || call.observed) {
            completedWithMore(call, slots, status);
            return;
        }
        if (received != null) {
            keep(slots, status);
        }
        copyBack(bytes);
        retire(call);
    }

    private void completedWithMore(Call call, Slots slots, long status) {
        Holdings held = holdings;
        try {
            if (received != null
                    && status != call.status
                    && (cancellation == CANCEL_ASKED || (held != null && held.readsStatus()))) {
                call.copyStatus(call.status, slots, status);
            }
            Function<Call, Status> review = RequestHooks.in(held).review;
            if (review != null) {
                given = Statuses.EMPTY;
                given = review.apply(call);
            } else if (received != null) {
                keep(slots, status);
            }
            if (cancellation == CANCEL_ASKED && Statuses.cancelled(call.status)) {
                given = Statuses.CANCELLED;
                return;
            }
            copyBack(bytes);
            if (held != null) {
                held.store(call);
            }
        } finally {
            ended(call, persistent ? handle : MPI_REQUEST_NULL);
        }
    }

    private void keep(Slots slots, long status) {
        if (cancellation == FROM_NOBODY) {
            given = Statuses.fromNobody(received);
        } else {
            given = null;
            envelope = Statuses.envelope(slots, status);
            bytes = Statuses.bytes(slots, status);
        }
    }

    /** Moves the operation to a new request, which writes nothing back, and leaves this one completed. */
    final Operation handOver() {
        Operation successor = new Operation(this);
        if (holdings != null) {
            holdings.discardResults();
        }
        holdings = null;
        given = Statuses.EMPTY;
        active = false;
        handle = MPI_REQUEST_NULL;
        for (Observer observer : Observer.all) {
            observer.handedOver(this, successor);
        }
        return successor;
    }

    /** Records a failure. A request whose handle survives it, as a fault-tolerant receive's may, is still in flight. */
    final void failed(Call call, long handleNow) {
        if (handleNow == MPI_REQUEST_NULL || persistent) {
            given = Statuses.EMPTY;
            ended(call, handleNow);
        }
    }

    /** Marks the request inactive, and releases what it holds if the library has freed its handle. */
    final void ended(Call call, long handleNow) {
        if (call.observed && active) {
            endObserved(call, handleNow);
        } else {
            deactivate(call, handleNow);
        }
    }

    private void endObserved(Call call, long handleNow) {
        Subject subject = note != null ? note.subject() : Subject.of(Form.NONBLOCKING.nameOf(operation()));
        deactivate(call, handleNow);
        for (Observer observer : call.observers) {
            observer.ended(call, this, subject, outcome());
        }
    }

    private void deactivate(Call call, long handleNow) {
        if (handleNow != MPI_REQUEST_NULL) {
            handle = handleNow;
            setActive(false);
            return;
        }
        retire(call);
        note = null;
        Holdings held = holdings;
        if (held != null) {
            holdings = null;
            held.release(call);
        }
    }

    /** After the library has freed the handle. */
    private void retire(Call call) {
        handle = MPI_REQUEST_NULL;
        active = false;
        if (note != null) {
            note.taken = false;
        }
        call.requests--;
        end(call);
    }
}
