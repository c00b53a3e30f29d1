package io.gatun.mpi.internal.environment;

import static io.gatun.mpi.raw.mpi_h.MPI_Grequest_complete;
import static io.gatun.mpi.raw.mpi_h.MPI_Grequest_start;
import static io.gatun.mpi.raw.mpi_h.MPI_SUCCESS;
import static io.gatun.mpi.raw.mpi_h.MPI_Status_set_cancelled;

import io.gatun.mpi.Mpi;
import io.gatun.mpi.Request;
import io.gatun.mpi.Status;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.JobGuard;
import io.gatun.mpi.internal.call.Requests;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Form;
import io.gatun.mpi.raw.MPI_Grequest_cancel_function;
import io.gatun.mpi.raw.MPI_Grequest_free_function;
import io.gatun.mpi.raw.MPI_Grequest_query_function;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A generalized request: an operation that the program completes. */
public final class UserRequest {
    private static final Map<Long, UserRequest> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong LAST = new AtomicLong();

    private final Runnable onCancel;
    private final Request request;
    private final long handle;
    private @Nullable Supplier<Status> outcome;

    private UserRequest(Call call, Runnable onCancel) {
        this.onCancel = onCancel;
        long number = LAST.incrementAndGet();
        call.defer(() -> OPEN.remove(number));
        call.expectCallback();
        int code = MPI_Grequest_start(Callbacks.QUERY, Callbacks.FREE, Callbacks.CANCEL, number, call.request);
        request = call.finishReceive(code, Type.BYTE, Mpi.ANY_SOURCE);
        handle = Requests.handleOf(request);
        Requests.review(request, _ -> Objects.requireNonNull(outcome()).get());
        OPEN.put(number, this);
    }

    public static UserRequest start(Runnable onCancel) {
        try (Call call = Call.enter("generalizedRequest", Form.NONBLOCKING)) {
            return new UserRequest(call, onCancel);
        }
    }

    public Request request() {
        return request;
    }

    private synchronized @Nullable Supplier<Status> outcome() {
        return outcome;
    }

    /** Only the first result counts. */
    public void end(Supplier<Status> result) {
        try (Call call = Call.enter("GeneralizedRequest.complete")) {
            synchronized (this) {
                if (outcome != null) {
                    return;
                }
                outcome = result;
            }
            call.check(MPI_Grequest_complete(handle));
        }
    }

    /** The status stays in Java, so the library's own only has to say that nothing went wrong. */
    private static final class Callbacks {
        static final long QUERY = MPI_Grequest_query_function.allocate(
                (_, status) -> MPI_Status_set_cancelled(status, 0), Arena.global());
        static final long FREE = MPI_Grequest_free_function.allocate(_ -> MPI_SUCCESS, Arena.global());
        static final long CANCEL = MPI_Grequest_cancel_function.allocate(
                (number, _) -> JobGuard.callback("a generalized request's cancellation", () -> {
                    UserRequest cancelled = OPEN.get(number);
                    if (cancelled != null && cancelled.outcome() == null) {
                        cancelled.onCancel.run();
                    }
                }),
                Arena.global());
    }
}
