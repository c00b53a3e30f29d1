package io.gatun.mpi.internal.rma;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Win;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.op.Operator;
import io.gatun.mpi.internal.type.BasicType;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.BriefCalls;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The defects that depend on how the library serves one window. */
final class WindowQuirks {
    private static final boolean PAIRS_UNPADDED = Defect.ACCUMULATES_PAIRS_UNPADDED.isPresent();
    private static final boolean PAIRS_ACROSS_PACKETS = Defect.FETCHES_PAIRS_ACROSS_PACKETS.isPresent();
    private static final boolean ATOMICS_MISCOMPUTE = Defect.ATOMICS_MISCOMPUTE.isPresent();
    private static final boolean ATOMICS_MISCOMPUTE_BITS = Defect.ATOMICS_MISCOMPUTE_BITS.isPresent();
    private static final boolean ATOMICS_MISFETCH = Defect.ATOMICS_MISFETCH.isPresent();
    private static final boolean ATOMICS_TAKE_COMPLEX = Defect.ATOMICS_TAKE_COMPLEX.isPresent();
    private static final long PAIRS_IN_A_PACKET = 256;

    /** Whether a compare-and-swap of 8 bytes on this rank's own part would crash the library. */
    final boolean ownSwapCrashes;

    /** Whether other ranks' swaps may come through a network card, whose atomics need not exclude the processor's. */
    final boolean mayUseCard;

    /** Whether an access has finished with its buffer when its call returns, and a flush never waits. */
    final boolean endsAtOnce;

    private final boolean shared;
    private final boolean byMessages;
    private final boolean byAtomics;

    /**
     * {@code name} is the window's first one, in which Open MPI names its component, unless that is the one for shared
     * memory.
     */
    WindowQuirks(Win.Flavor flavor, String name, boolean swapCrashes) {
        byAtomics = name.startsWith("rdma window");
        ownSwapCrashes = swapCrashes && byAtomics;
        mayUseCard = ownSwapCrashes && Files.exists(Path.of("/dev/infiniband"));
        boolean openMpi = Abi.library().vendor().equals("Open MPI");
        shared = openMpi ? !name.contains(" window ") : flavor == Win.Flavor.SHARED;
        endsAtOnce = shared && openMpi && Defect.SHARED_ACCESS_IS_A_COPY.isPresent();
        byMessages = name.startsWith("pt2pt window");
        if (endsAtOnce) {
            BriefCalls.prepare();
        }
    }

    /** Returns how many such pairs the library accumulates rightly in one call. */
    long mostPairs(Type pair) {
        if (shared || pair.isContiguous()) {
            return Long.MAX_VALUE;
        }
        return PAIRS_UNPADDED ? 1 : PAIRS_ACROSS_PACKETS ? PAIRS_IN_A_PACKET : Long.MAX_VALUE;
    }

    /**
     * Returns a narrower type that gives the same result, and that the library does under its lock and without its
     * atomics; or null if those are right.
     */
    @Nullable
    public BasicType standIn(Operator op, @Nullable BasicType basic) {
        if (basic == null || !usesAtomics(basic)) {
            return null;
        }
        if (basic == BasicType.FLOAT_COMPLEX) {
            return op.equals(Operator.SUM) ? BasicType.FLOAT : null;
        }
        boolean bitwise = op.equals(Operator.BAND) || op.equals(Operator.BOR) || op.equals(Operator.BXOR);
        return ATOMICS_MISCOMPUTE_BITS && bitwise && basic.size == Long.BYTES ? BasicType.UNSIGNED_BYTE : null;
    }

    /** Returns whether an accumulation that fetches is right only in small calls with predefined types. */
    boolean misfetches(@Nullable BasicType basic) {
        return ATOMICS_MISFETCH && usesAtomics(basic);
    }

    /** Throws if the library's atomics would get the operation wrong. */
    void requireComputable(Call call, Operator op, Type type) {
        if (!ATOMICS_MISCOMPUTE || !byAtomics) {
            return;
        }
        BasicType basic = type.map.basic();
        boolean logical = op.equals(Operator.LAND) || op.equals(Operator.LOR) || op.equals(Operator.LXOR);
        boolean compares = op.equals(Operator.MIN) || op.equals(Operator.MAX);
        if (basic != null && usesAtomics(basic) && (logical || (compares && basic.isUnsigned()))) {
            throw call.refuse(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "cannot apply " + op + " to " + type + " in this window, as " + Abi.library()
                            + " gets it wrong: use " + (logical ? "BOOLEAN, or a bitwise operation" : "a signed type"));
        }
    }

    private boolean usesAtomics(@Nullable BasicType basic) {
        return byAtomics
                && basic != null
                && (basic == BasicType.FLOAT_COMPLEX
                        ? ATOMICS_TAKE_COMPLEX
                        : basic.family == BasicType.Family.INTEGER && basic.size >= Integer.BYTES);
    }

    /** Throws if the library cannot accumulate even one such pair. */
    void requireAccumulable(Call call, Type pair) {
        if (mostPairs(pair) == 1 && (byMessages || !pair.map.dense())) {
            throw call.refuse(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "cannot accumulate " + pair + " in this window, as " + Abi.library()
                            + " mishandles its padding: use INT_INT or FLOAT_INT, or winAllocateShared");
        }
    }
}
