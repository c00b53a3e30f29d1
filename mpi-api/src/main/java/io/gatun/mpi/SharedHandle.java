package io.gatun.mpi;

/**
 * A native handle that operations in flight may still need after its owner has closed it. The last to let go frees it,
 * always inside a {@link Call} and never from a cleaner.
 */
abstract class SharedHandle {
    /** The owner's, and one for each operation in flight. Guarded by this. */
    private int holds = 1;

    private boolean closed;

    final synchronized void hold() {
        holds++;
    }

    final void release() {
        synchronized (this) {
            if (--holds > 0) {
                return;
            }
        }
        free();
    }

    /** The owner lets go. This is harmless a second time, and after MPI has finished. */
    final void closeAs(String function) {
        if (!Gate.isOpen()) {
            return;
        }
        try (Call _ = Call.enter(function)) {
            synchronized (this) {
                if (closed) {
                    return;
                }
                closed = true;
            }
            retire();
            release();
        }
    }

    /** Makes further use throw. */
    abstract void retire();

    abstract void free();
}
