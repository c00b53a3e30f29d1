package mpi;

/** An object that holds something of MPI's until it is freed. */
public interface Freeable {
    /** Releases it. Operations in flight are not affected. */
    void free() throws MPIException;
}
