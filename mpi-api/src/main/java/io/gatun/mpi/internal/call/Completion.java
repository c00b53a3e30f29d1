package io.gatun.mpi.internal.call;

import static io.gatun.mpi.raw.mpi_h.MPI_ERR_IN_STATUS;
import static io.gatun.mpi.raw.mpi_h.MPI_REQUEST_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_Request_free;
import static io.gatun.mpi.raw.mpi_h.MPI_SUCCESS;
import static io.gatun.mpi.raw.mpi_h.MPI_Test;
import static io.gatun.mpi.raw.mpi_h.MPI_Testall;
import static io.gatun.mpi.raw.mpi_h.MPI_Testany;
import static io.gatun.mpi.raw.mpi_h.MPI_Testsome;
import static io.gatun.mpi.raw.mpi_h.MPI_Wait;
import static io.gatun.mpi.raw.mpi_h.MPI_Waitall;
import static io.gatun.mpi.raw.mpi_h.MPI_Waitany;
import static io.gatun.mpi.raw.mpi_h.MPI_Waitsome;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.PersistentRequest;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.frame.Errors;
import io.gatun.mpi.internal.frame.Slots;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.Form;
import java.util.Arrays;

/** Waits for and tests requests. Whatever MPI reports complete is finished in Java, even when something else failed. */
public final class Completion {
    private static final boolean WAIT_ALL_HANGS = Defect.WAIT_ALL_HANGS.isPresent();
    private static final int[] NONE = {};

    private Completion() {}

    private static void awaitCompanion(Operation request) {
        Operation companion = request.companion();
        if (companion != null) {
            await(companion);
        }
    }

    public static void await(Operation request) {
        if (!request.active) {
            return;
        }
        awaitCompanion(request);
        try (Call call = Call.enter("await", Form.BLOCKING)) {
            request.claim(call);
            try {
                if (request.active) {
                    call.setHandle(call.request, request.handle);
                    settle(
                            call,
                            request,
                            call.parks() ? Parking.await(call, MPI_SUCCESS) : MPI_Wait(call.request, call.status));
                }
            } finally {
                request.unclaim();
            }
        }
    }

    /** As {@link #await}, on the virtual thread of a future, which has claimed the request and may cancel the wait. */
    static void awaitClaimed(Operation request, Poller.Wait wait) {
        awaitCompanion(request);
        try (Call call = Call.enter("await", Form.BLOCKING)) {
            call.setHandle(call.request, request.handle);
            int code = Parking.await(call, call.request, call.status, wait);
            if (wait.cancelSent()) {
                request.cancelAsked();
            }
            settle(call, request, code);
        }
    }

    public static boolean test(Operation request) {
        if (!request.active) {
            return true;
        }
        Operation companion = request.companion();
        if (companion != null && !test(companion)) {
            return false;
        }
        try (Call call = Call.poll("test")) {
            request.claim(call);
            try {
                if (request.active) {
                    call.setHandle(call.request, request.handle);
                    int code = MPI_Test(call.request, call.out, call.status);
                    if (code != MPI_SUCCESS || call.intAt(call.out) != 0) {
                        settle(call, request, code);
                    }
                }
                return !request.active;
            } finally {
                request.unclaim();
            }
        }
    }

    private static void settle(Call call, Operation request, int code) {
        if (code != MPI_SUCCESS) {
            throw fail(call, request, call.handleAt(call.request), code);
        }
        request.completed(call, call, call.status);
    }

    private static MpiException fail(Call call, Operation request, long handle, int code) {
        request.failed(call, handle);
        Form form = request instanceof PersistentRequest ? Form.PERSISTENT : Form.NONBLOCKING;
        return Errors.of(form.nameOf(request.operation()), code);
    }

    static void free(Call call, Operation request) {
        call.check(MPI_Request_free(call.byReference(request.handle)));
        request.ended(call, MPI_REQUEST_NULL);
    }

    public static void awaitAll(Operation[] requests) {
        try (Call call = Call.enter("awaitAll", Form.BLOCKING)) {
            RequestArrays arrays = claimAll(call, requests);
            int count = requests.length;
            int code = call.parks()
                    ? Parking.until(call, call.out, () -> MPI_Testall(count, arrays.handles, call.out, arrays.statuses))
                    : WAIT_ALL_HANGS ? waitInTurn(arrays, count) : MPI_Waitall(count, arrays.handles, arrays.statuses);
            if (code == MPI_SUCCESS) {
                completeAll(call, requests, arrays);
            } else {
                settleMany(call, requests, arrays, code, false, count);
            }
        }
    }

    /** Finishes requests that have all succeeded. Writing a result back may still throw. */
    private static void completeAll(Call call, Operation[] requests, RequestArrays arrays) {
        RuntimeException failure = null;
        for (int i = 0; i < requests.length; i++) {
            Operation request = requests[i];
            if (request.isEnlisted()) {
                try {
                    if (request.active) {
                        request.completed(call, arrays, arrays.status(i));
                    }
                } catch (RuntimeException e) {
                    failure = failure == null ? e : failure;
                }
                request.unclaim();
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Does what {@code MPI_Waitall} should. */
    private static int waitInTurn(RequestArrays arrays, int count) {
        int all = MPI_SUCCESS;
        for (int i = 0; i < count; i++) {
            int code = MPI_Wait(arrays.handle(i), arrays.status(i));
            if (code != MPI_SUCCESS && all == MPI_SUCCESS) {
                all = MPI_ERR_IN_STATUS;
                for (int before = 0; before < i; before++) {
                    arrays.setInt(arrays.status(before) + Abi.STATUS_ERROR, MPI_SUCCESS);
                }
            }
            if (all != MPI_SUCCESS) {
                arrays.setInt(arrays.status(i) + Abi.STATUS_ERROR, code);
            }
        }
        return all;
    }

    public static boolean testAll(Operation[] requests) {
        if (hasCompanions(requests)) {
            return Arrays.stream(requests).filter(Completion::test).count() == requests.length;
        }
        try (Call call = Call.poll("testAll")) {
            RequestArrays arrays = claimAll(call, requests);
            int code = MPI_Testall(requests.length, arrays.handles, call.out, arrays.statuses);
            boolean all = code != MPI_SUCCESS || call.intAt(call.out) != 0;
            settleMany(call, requests, arrays, code, false, all ? requests.length : 0);
            return all;
        }
    }

    public static int any(Operation[] requests, boolean wait) {
        if (hasCompanions(requests)) {
            int[] found = poll(requests, wait, 1);
            return found.length == 0 ? Mpi.UNDEFINED : found[0];
        }
        try (Call call = wait ? Call.enter("awaitAny", Form.BLOCKING) : Call.poll("testAny")) {
            RequestArrays arrays = claimAll(call, requests);
            try {
                call.setInt(call.out, -1);
                int code = !wait
                        ? testAny(call, requests, arrays)
                        : call.parks()
                                ? Parking.until(call, call.out2, () -> testAny(call, requests, arrays))
                                : MPI_Waitany(requests.length, arrays.handles, call.out, call.status);
                int index = call.intAt(call.out);
                if (index < 0) {
                    call.check(code);
                    return Mpi.UNDEFINED;
                }
                call.setHandle(call.request, arrays.handleAt(arrays.handle(index)));
                settle(call, requests[index], code);
                return index;
            } finally {
                unclaimAll(call, requests, arrays);
            }
        }
    }

    private static int testAny(Call call, Operation[] requests, RequestArrays arrays) {
        return MPI_Testany(requests.length, arrays.handles, call.out, call.out2, call.status);
    }

    public static int[] some(Operation[] requests, boolean wait) {
        if (hasCompanions(requests)) {
            return poll(requests, wait, requests.length);
        }
        try (Call call = wait ? Call.enter("awaitSome", Form.BLOCKING) : Call.poll("testSome")) {
            RequestArrays arrays = claimAll(call, requests);
            call.setInt(call.out, 0);
            int code = !wait
                    ? testSome(call, requests, arrays)
                    : call.parks()
                            ? Parking.until(call, call.out, () -> testSome(call, requests, arrays))
                            : MPI_Waitsome(requests.length, arrays.handles, call.out, arrays.indices, arrays.statuses);
            int count = Math.max(0, call.intAt(call.out));
            int[] found = count == 0 ? NONE : new int[count];
            for (int i = 0; i < count; i++) {
                found[i] = arrays.index(i);
            }
            settleMany(call, requests, arrays, code, true, count);
            return found;
        }
    }

    private static int testSome(Call call, Operation[] requests, RequestArrays arrays) {
        return MPI_Testsome(requests.length, arrays.handles, call.out, arrays.indices, arrays.statuses);
    }

    private static boolean hasCompanions(Operation[] requests) {
        for (Operation request : requests) {
            Operation companion = request.companion();
            if (companion != null && companion.active) {
                return true;
            }
        }
        return false;
    }

    /** MPI cannot wait for "any of these pairs", so requests of two parts are tested in turn. */
    private static int[] poll(Operation[] requests, boolean wait, int most) {
        int[] found = new int[most];
        int count = 0;
        boolean anyActive;
        do {
            anyActive = false;
            for (int i = 0; i < requests.length && count < most; i++) {
                anyActive |= requests[i].active;
                if (requests[i].active && test(requests[i])) {
                    found[count++] = i;
                }
            }
            if (wait && anyActive && count == 0 && ThreadGate.concurrent && Parking.applies()) {
                Poller.until(() -> true);
            }
        } while (wait && anyActive && count == 0);
        return Arrays.copyOf(found, count);
    }

    /** Lists the handles, with the null handle for each inactive request. The active ones are claimed. */
    private static RequestArrays claimAll(Call call, Operation[] requests) {
        RequestArrays arrays = call.arraysFor(requests.length);
        int i = 0;
        try {
            for (; i < requests.length; i++) {
                Operation request = requests[i];
                if (request.holdings != null) {
                    // Only awaitAll comes here with one that is active.
                    awaitCompanion(request);
                }
                arrays.setHandle(arrays.handle(i), request.enlist(call) ? request.handle : MPI_REQUEST_NULL);
            }
        } catch (RuntimeException e) {
            while (i > 0) {
                requests[--i].delist();
            }
            throw e;
        }
        return arrays;
    }

    /** Also ends the requests that the library freed unasked, as Open MPI does with those that failed. */
    private static void unclaimAll(Call call, Operation[] requests, RequestArrays arrays) {
        for (int i = 0; i < requests.length; i++) {
            Operation request = requests[i];
            if (request.active && request.isEnlisted() && arrays.handleAt(arrays.handle(i)) == MPI_REQUEST_NULL) {
                request.failed(call, MPI_REQUEST_NULL);
            }
            request.delist();
        }
    }

    /** Finishes {@code count} requests: those that the library has listed, or else the first. */
    private static void settleMany(
            Call call, Operation[] requests, RequestArrays arrays, int code, boolean listed, int count) {
        RuntimeException failure = null;
        try {
            if (code != MPI_SUCCESS && Errors.classOf(code) != ErrorClass.IN_STATUS) {
                call.check(code);
            }
            for (int i = 0; i < count; i++) {
                int index = listed ? arrays.index(i) : i;
                Operation request = requests[index];
                try {
                    if (request.active && request.isEnlisted()) {
                        settleOne(call, request, arrays, arrays.handleAt(arrays.handle(index)), arrays.status(i), code);
                    }
                } catch (RuntimeException e) {
                    failure = failure == null ? e : failure;
                }
            }
        } finally {
            unclaimAll(call, requests, arrays);
        }
        if (failure != null) {
            throw failure;
        }
        call.check(code);
    }

    private static void settleOne(Call call, Operation request, Slots slots, long handle, long status, int ofAll) {
        int code = ofAll == MPI_SUCCESS ? MPI_SUCCESS : slots.intAt(status + Abi.STATUS_ERROR);
        if (code == MPI_SUCCESS && (handle == MPI_REQUEST_NULL || request instanceof PersistentRequest)) {
            request.completed(call, slots, status);
        } else if (code != MPI_SUCCESS && Errors.classOf(code) != ErrorClass.PENDING) {
            throw fail(call, request, request instanceof PersistentRequest ? handle : reap(call, handle), code);
        }
    }

    /** A test of many may report a failure and leave the request. Returns its handle after a test of it alone. */
    private static long reap(Call call, long handle) {
        if (handle == MPI_REQUEST_NULL) {
            return handle;
        }
        int _ = MPI_Test(call.byReference(handle), call.out2, call.out3);
        return call.handleAt(call.out);
    }
}
