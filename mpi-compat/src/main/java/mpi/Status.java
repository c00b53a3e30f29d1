package mpi;

import io.gatun.mpi.Mpi;

/** What a receive, a probe or a file access found. */
public final class Status {
    private final int source;
    private final int tag;
    private final int index;
    private long bytes;
    private boolean cancelled;

    Status(int source, int tag, long bytes) {
        this.source = source;
        this.tag = tag;
        this.index = 0;
        this.bytes = bytes;
    }

    Status(io.gatun.mpi.Status core) {
        this(core, 0);
    }

    Status(io.gatun.mpi.Status core, int index) {
        this.source = Ranks.back(core.source());
        this.tag = Ranks.back(core.tag());
        this.index = index;
        this.bytes = core.bytes();
        this.cancelled = core.cancelled();
    }

    /** Returns the status of an operation with no message, which moved so many bytes. */
    static Status ofBytes(long bytes) {
        return new Status(MPI.ANY_SOURCE, MPI.ANY_TAG, bytes);
    }

    private static io.gatun.mpi.Status holding(long bytes) {
        return new io.gatun.mpi.Status(Mpi.ANY_SOURCE, Mpi.ANY_TAG, bytes, null, false);
    }

    /** Returns the length in elements of a type, or {@link MPI#UNDEFINED} if that is not whole. */
    public int getCount(Datatype datatype) throws MPIException {
        try {
            return narrow(holding(bytes).count(datatype.core()));
        } catch (Refusal e) {
            throw ErrorScope.global().raise(e);
        }
    }

    /** Returns whether the operation was cancelled. */
    public boolean isCancelled() throws MPIException {
        return cancelled;
    }

    /** Returns the length in the basic elements that a type is made of. */
    public int getElements(Datatype datatype) throws MPIException {
        return narrow(elements(datatype));
    }

    /** As {@link #getElements}, for any length. */
    public Count getElementsX(Datatype datatype) throws MPIException {
        long elements = elements(datatype);
        return new Count(elements == Mpi.UNDEFINED ? MPI.UNDEFINED : elements);
    }

    private long elements(Datatype datatype) throws MPIException {
        return holding(bytes).elements(ErrorScope.global().get(datatype::core));
    }

    private static int narrow(long count) {
        return Ranks.back(Refusal.undefinedUnlessInt(count));
    }

    /** Sets what {@link #getElements} returns for this type. */
    public void setElements(Datatype datatype, int count) throws MPIException {
        setElementsX(datatype, new Count(count));
    }

    /** As {@link #setElements}, for any length. */
    public void setElementsX(Datatype datatype, Count count) throws MPIException {
        bytes = ErrorScope.global().get(() -> bytesOf(datatype.core(), count.getCount()));
    }

    private static long bytesOf(io.gatun.mpi.Datatype type, long elements) {
        if (elements < 0) {
            throw new Refusal(MPI.ERR_COUNT, "a status cannot hold " + elements + " elements");
        }
        // Bisects for the least length that holds them. A length inside a basic element counts as the one before it.
        long low = 0;
        long high = type.size() == 0
                ? 0
                : Math.ceilDiv(elements, holding(type.size()).elements(type)) * type.size();
        while (low < high) {
            long middle = (low + high) >>> 1;
            long whole = middle;
            while (holding(whole).elements(type) == Mpi.UNDEFINED) {
                whole--;
            }
            if (holding(whole).elements(type) >= elements) {
                high = whole;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** Sets what {@link #isCancelled} returns. */
    public void setCancelled(boolean flag) throws MPIException {
        cancelled = flag;
    }

    /** Returns the sender's rank. */
    public int getSource() {
        return source;
    }

    /** Returns the message's tag. */
    public int getTag() {
        return tag;
    }

    /** Returns {@link MPI#SUCCESS}, since an operation that fails gives no status. */
    public int getError() {
        return MPI.SUCCESS;
    }

    /** Returns the request's place in the array, after a wait or test for any or some. */
    public int getIndex() {
        return index;
    }
}
