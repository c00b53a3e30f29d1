package io.gatun.bench.peer;

import java.util.function.IntConsumer;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;

/**
 * The ping-pong in the API of Open MPI's Java bindings. This one class runs on {@code gatun-mpi-compat} and, loaded a
 * second time, on the user's {@code mpi.jar}.
 */
public final class BindingsLoops implements Bindings {
    private static final int TAG = 1;

    public BindingsLoops() {}

    @Override
    public void start(boolean multiple) throws MPIException {
        MPI.InitThread(new String[0], multiple ? MPI.THREAD_MULTIPLE : MPI.THREAD_FUNNELED);
    }

    @Override
    public String libraryVersion() {
        return MPI.getLibVersion();
    }

    @Override
    public IntConsumer pingPong(Object out, Object in, int size, int rank) {
        Comm world = MPI.COMM_WORLD;
        int peer = 1 - rank;
        return iterations -> {
            try {
                for (int i = 0; i < iterations; i++) {
                    if (rank == 0) {
                        world.send(out, size, MPI.BYTE, peer, TAG);
                        world.recv(in, size, MPI.BYTE, peer, TAG);
                    } else {
                        world.recv(in, size, MPI.BYTE, peer, TAG);
                        world.send(out, size, MPI.BYTE, peer, TAG);
                    }
                }
            } catch (MPIException e) {
                throw new IllegalStateException(e);
            }
        };
    }

    @Override
    public void finish() throws MPIException {
        MPI.Finalize();
    }
}
