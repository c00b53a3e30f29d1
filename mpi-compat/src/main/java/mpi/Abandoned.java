package mpi;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import java.util.ArrayList;
import java.util.List;

/** Requests that were freed in flight, and that Gatun would refuse to free. They are tested now and then. */
final class Abandoned {
    private static final int FEW = 16;

    // Guarded by the class.
    private static final List<io.gatun.mpi.Request> IN_FLIGHT = new ArrayList<>();
    private static int sweepAt = FEW;

    private Abandoned() {}

    /** {@code deliver} says that a send must arrive before MPI finishes, which one that was cancelled need not. */
    static synchronized void add(io.gatun.mpi.Request request, boolean deliver) {
        if (!request.isActive() || (deliver && gatunFrees(request))) {
            request.free();
            return;
        }
        IN_FLIGHT.add(request);
        // Sweeping when the list has doubled keeps the cost for each request constant.
        if (IN_FLIGHT.size() >= sweepAt) {
            sweep();
            sweepAt = Math.max(FEW, 2 * IN_FLIGHT.size());
        }
    }

    private static boolean gatunFrees(io.gatun.mpi.Request request) {
        try {
            request.free();
            return true;
        } catch (MpiException e) {
            if (e.errorClass() != ErrorClass.REQUEST) {
                throw e;
            }
            return false;
        }
    }

    static synchronized void sweep() {
        IN_FLIGHT.removeIf(request -> request.test() && gatunFrees(request));
    }
}
