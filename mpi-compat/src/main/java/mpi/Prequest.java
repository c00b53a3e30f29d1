package mpi;

import io.gatun.mpi.MpiException;
import io.gatun.mpi.PersistentRequest;

/** An operation that is set up once, and then started and completed many times. */
public final class Prequest extends Request {
    Prequest(PersistentRequest core, ErrorScope errors, boolean receives) {
        super(core, errors, receives);
    }

    /** Starts the operation, which must not be active. */
    public void start() throws MPIException {
        try {
            if (isNull) {
                throw new Refusal(MPI.ERR_REQUEST, "start was called on a request that has been freed");
            }
            ((PersistentRequest) core).start();
        } catch (MpiException | Refusal e) {
            throw errors.raise(e);
        }
        pending = true;
        cancelAsked = false;
    }

    /** Starts the operations in order. */
    public static void startAll(Prequest[] requests) throws MPIException {
        for (Prequest request : requests) {
            request.start();
        }
    }
}
