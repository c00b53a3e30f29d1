package mpi;

/** A version of the MPI standard. */
public final class Version {
    private final int version;
    private final int subVersion;

    Version(int version, int subVersion) {
        this.version = version;
        this.subVersion = subVersion;
    }

    /** Returns the 4 of 4.1. */
    public int getVersion() {
        return version;
    }

    /** Returns the 1 of 4.1. */
    public int getSubVersion() {
        return subVersion;
    }
}
