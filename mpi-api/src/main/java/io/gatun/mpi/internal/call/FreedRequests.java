package io.gatun.mpi.internal.call;

import static io.gatun.mpi.raw.mpi_h.MPI_REQUEST_NULL;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.PersistentRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Operations that their owners gave up while they were in flight. {@code MPI_Request_free} would lose track of when
 * their memory can be released, so they are kept, and tested now and then.
 */
public final class FreedRequests {
    private static final Set<String> SENDS = Set.of("send", "ssend", "bsend", "rsend");
    private static final int FEW = 16;

    // Guarded by the class.
    private static final List<Orphan> IN_FLIGHT = new ArrayList<>();
    private static int sweepAt = FEW;

    /** {@code owed} says that MPI must not finish before it has. */
    private record Orphan(Operation request, boolean owed) {}

    private FreedRequests() {}

    /** Takes over a request. Unless {@code any}, it must be a send. A send is delivered unless {@code withdrawn}. */
    public static void adopt(Operation request, boolean any, boolean withdrawn) {
        if (request instanceof PersistentRequest persistent && !(withdrawn && request.active)) {
            persistent.close();
            return;
        }
        try (Call call = Call.enter("Request.free")) {
            if (!request.active) {
                return;
            }
            if (!any && !SENDS.contains(request.operation())) {
                throw call.refuse(
                        ErrorClass.REQUEST,
                        "applies to sends only, not to " + request.operation() + ": await it instead");
            }
            request.claim(call);
            try {
                abandon(request, withdrawn);
            } finally {
                request.unclaim();
            }
        }
    }

    /** Takes over a claimed request. Sweeping when the list has doubled keeps the cost for each constant. */
    static synchronized void abandon(Operation request, boolean withdrawn) {

        IN_FLIGHT.add(new Orphan(request.handOver(), !withdrawn && SENDS.contains(request.operation())));
        if (IN_FLIGHT.size() >= sweepAt) {
            sweep();
            sweepAt = Math.max(FEW, 2 * IN_FLIGHT.size());
        }
    }

    /** Releases those that have completed. */
    public static synchronized void sweep() {
        IN_FLIGHT.removeIf(FreedRequests::reap);
    }

    private static boolean reap(Orphan orphan) {
        Operation request = orphan.request;
        if (!Completion.test(request)) {
            return false;
        }
        // A persistent request's handle outlives its completion.
        if (request.handle != MPI_REQUEST_NULL) {
            try (Call call = Call.enter("Request.free")) {
                Completion.free(call, request);
            }
        }
        return true;
    }

    /** Before MPI finishes: a send that was given up must still be delivered. */
    public static synchronized void drain() {
        for (Orphan orphan : IN_FLIGHT) {
            if (orphan.owed) {
                Completion.await(orphan.request);
            }
        }
        sweep();
    }
}
