package mpi;

/** A communicator between two groups, whose messages go to the other one. */
public final class Intercomm extends Comm {
    Intercomm(Origin origin) {
        super(origin);
    }

    @Override
    public Intercomm clone() {
        return (Intercomm) super.clone();
    }

    @Override
    public Intercomm dup() throws MPIException {
        return new Intercomm(duplicate());
    }

    @Override
    public Intercomm iDup() throws MPIException {
        return new Intercomm(startDuplicate());
    }

    @Override
    public Intercomm dupWithInfo(Info info) throws MPIException {
        return new Intercomm(duplicate(info));
    }

    /** Returns the number of ranks on the other side. */
    public int getRemoteSize() throws MPIException {
        return errors.get(() -> core().remoteSize());
    }

    /** Returns the other side. */
    public Group getRemoteGroup() throws MPIException {
        return new Group(errors.get(() -> core().remoteGroup()));
    }

    /** Returns both sides as one. The side that says {@code high} gets the higher ranks. Collective. */
    public Intracomm merge(boolean high) throws MPIException {
        return new Intracomm(derive(() -> core().intercommMerge(high)));
    }

    /** Returns the link to the job that spawned this one, which is null if none did. */
    public static Intercomm getParent() throws MPIException {
        return new Intercomm(MPI.COMM_WORLD.derive(() -> Core.running().parent()));
    }
}
