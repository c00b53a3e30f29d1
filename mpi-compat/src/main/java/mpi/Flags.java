package mpi;

import io.gatun.mpi.FileMode;
import io.gatun.mpi.MpiFile;
import io.gatun.mpi.Synchronization.Assertion;
import io.gatun.mpi.Synchronization.Lock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Translates this API's bits and numbers to Gatun's enums. */
final class Flags {
    private static final Map<Integer, FileMode> FILE_MODES = Map.of(
            MPI.MODE_CREATE,
            FileMode.CREATE,
            MPI.MODE_RDONLY,
            FileMode.RDONLY,
            MPI.MODE_WRONLY,
            FileMode.WRONLY,
            MPI.MODE_RDWR,
            FileMode.RDWR,
            MPI.MODE_DELETE_ON_CLOSE,
            FileMode.DELETE_ON_CLOSE,
            MPI.MODE_UNIQUE_OPEN,
            FileMode.UNIQUE_OPEN,
            MPI.MODE_EXCL,
            FileMode.EXCL,
            MPI.MODE_APPEND,
            FileMode.APPEND,
            MPI.MODE_SEQUENTIAL,
            FileMode.SEQUENTIAL);

    private static final Map<Integer, Assertion> ASSERTIONS = Map.of(
            MPI.MODE_NOCHECK,
            Assertion.NOCHECK,
            MPI.MODE_NOPRECEDE,
            Assertion.NOPRECEDE,
            MPI.MODE_NOPUT,
            Assertion.NOPUT,
            MPI.MODE_NOSTORE,
            Assertion.NOSTORE,
            MPI.MODE_NOSUCCEED,
            Assertion.NOSUCCEED);

    private Flags() {}

    static FileMode[] fileModes(int bits) {
        return decode(bits, FILE_MODES, MPI.ERR_AMODE).toArray(FileMode[]::new);
    }

    static Assertion[] assertions(int bits) {
        return decode(bits, ASSERTIONS, MPI.ERR_ASSERT).toArray(Assertion[]::new);
    }

    private static <T> List<T> decode(int bits, Map<Integer, T> meanings, int errorCode) {
        List<T> set = new ArrayList<>();
        for (int left = bits; left != 0; left &= left - 1) {
            T meaning = meanings.get(Integer.lowestOneBit(left));
            if (meaning == null) {
                throw new Refusal(errorCode, bits + " has a bit that is none of the MODE_ constants for this call");
            }
            set.add(meaning);
        }
        return set;
    }

    static MpiFile.Whence whence(int whence) {
        return switch (whence) {
            case MPI.SEEK_SET -> MpiFile.Whence.SET;
            case MPI.SEEK_CUR -> MpiFile.Whence.CUR;
            case MPI.SEEK_END -> MpiFile.Whence.END;
            default -> throw new Refusal(MPI.ERR_ARG, whence + " is none of MPI.SEEK_SET, SEEK_CUR and SEEK_END");
        };
    }

    static Lock lock(int lockType) {
        return switch (lockType) {
            case MPI.LOCK_EXCLUSIVE -> Lock.EXCLUSIVE;
            case MPI.LOCK_SHARED -> Lock.SHARED;
            default -> throw new Refusal(MPI.ERR_LOCKTYPE, lockType + " is neither MPI.LOCK_EXCLUSIVE nor LOCK_SHARED");
        };
    }
}
