package mpi;

import io.gatun.mpi.Mpi;

/**
 * Converts communicators between this API and {@link io.gatun.mpi}, so that a program can move over a file at a time.
 * Either API may start MPI. Both objects are the same communicator: messages match, and freeing one frees the other.
 */
public final class GatunBridge {
    private GatunBridge() {}

    /** Returns the same communicator in Gatun's API, where every failure is an exception. */
    public static io.gatun.mpi.Comm toGatun(Comm comm) throws MPIException {
        return comm.errors.get(comm::core);
    }

    /**
     * Returns the same communicator in this API, as the subclass that fits it. The world and self give their constants.
     * Any other starts with the error handler of {@link MPI#COMM_WORLD}, and no attributes.
     */
    public static Comm fromGatun(io.gatun.mpi.Comm comm) throws MPIException {
        return ErrorScope.global().get(() -> wrap(comm));
    }

    private static Comm wrap(io.gatun.mpi.Comm comm) {
        Mpi mpi = Core.running();
        if (comm.equals(mpi.world()) || comm.equals(mpi.self())) {
            return comm.equals(mpi.world()) ? MPI.COMM_WORLD : MPI.COMM_SELF;
        }
        Origin origin = Origin.of(comm, ErrorScope.WORLD);
        if (comm.isNull()) {
            return new Intracomm(origin);
        }
        return switch (comm.topology()) {
            case CART -> new CartComm(origin);
            case GRAPH, DIST_GRAPH -> new GraphComm(origin);
            case NONE -> comm.isInter() ? new Intercomm(origin) : new Intracomm(origin);
        };
    }
}
