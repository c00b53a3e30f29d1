package mpi;

import io.gatun.mpi.Mpi;
import java.util.Optional;
import java.util.OptionalInt;

/** The predefined attributes of a communicator, which describe the job. */
final class JobAttributes {
    private JobAttributes() {}

    static boolean has(int key) {
        return key >= MPI.TAG_UB && key <= MPI.UNIVERSE_SIZE;
    }

    static Optional<Object> get(int key) {
        Mpi mpi = Core.running();
        return switch (key) {
            case MPI.TAG_UB -> Optional.of(mpi.tagUpperBound());
            case MPI.HOST -> Optional.of(Ranks.back(mpi.hostRank()));
            case MPI.IO -> Optional.of(Ranks.back(mpi.ioRank()));
            // The clock and the error codes are this API's own, whatever the library's are.
            case MPI.WTIME_IS_GLOBAL -> Optional.of(false);
            case MPI.LASTUSEDCODE -> Optional.of(MPI.ERR_LASTCODE);
            default -> boxed(key == MPI.APPNUM ? mpi.appNum() : mpi.universeSize());
        };
    }

    private static Optional<Object> boxed(OptionalInt value) {
        return value.isPresent() ? Optional.of(value.getAsInt()) : Optional.empty();
    }
}
