package mpi;

import java.util.function.Supplier;

/** Whether a collective waits, or returns a request. */
enum Form {
    BLOCKING,
    NONBLOCKING;

    /** Makes the call of this form. A blocking one gives a request that has completed. */
    io.gatun.mpi.Request choose(Runnable blocking, Supplier<io.gatun.mpi.Request> nonblocking) {
        if (this == NONBLOCKING) {
            return nonblocking.get();
        }
        blocking.run();
        return io.gatun.mpi.Request.NULL;
    }
}
