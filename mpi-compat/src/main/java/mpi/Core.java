package mpi;

import io.gatun.loader.LoadException;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.internal.Leniency;

/** The way into Gatun. */
final class Core {
    static final Leniency LENIENCY = Leniency.get();

    private Core() {}

    /** Returns the running MPI, whichever API started it. */
    static Mpi running() {
        if (!Mpi.isRunning()) {
            throw new Refusal(MPI.ERR_OTHER, "MPI is not running");
        }
        return Mpi.current();
    }

    /** Returns the version of the standard, or 0.0 if there is no library, for {@link MPI#Init} to report. */
    static Mpi.Version versionOrZero() {
        try {
            return LENIENCY.version();
        } catch (LoadException _) {
            return new Mpi.Version(0, 0);
        }
    }
}
