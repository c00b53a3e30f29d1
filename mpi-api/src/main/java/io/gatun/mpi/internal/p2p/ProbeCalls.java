package io.gatun.mpi.internal.p2p;

import static io.gatun.mpi.raw.mpi_h.MPI_Improbe;
import static io.gatun.mpi.raw.mpi_h.MPI_Iprobe;
import static io.gatun.mpi.raw.mpi_h.MPI_Mprobe;
import static io.gatun.mpi.raw.mpi_h.MPI_Probe;

import io.gatun.mpi.Status;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.Parking;
import io.gatun.mpi.internal.comm.Communicator;
import io.gatun.mpi.raw.Form;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks at a message before receiving it. */
public final class ProbeCalls {
    private ProbeCalls() {}

    /** Returns null if it does not wait, and finds nothing. */
    public static @Nullable Status probe(Communicator comm, int source, int tag, boolean wait) {
        try (Call call = wait ? Call.enter("probe", Form.BLOCKING) : Call.poll("iProbe")) {
            int peer = comm.source(call, source);
            int checkedTag = comm.receiveTag(call, tag);
            if (wait && call.parks()) {
                long handle = comm.handle(call);
                call.check(Parking.until(
                        call, call.out, () -> MPI_Iprobe(peer, checkedTag, handle, call.out, call.status)));
            } else if (wait) {
                call.check(MPI_Probe(peer, checkedTag, comm.handle(call), call.status));
            } else if (call.intResult(MPI_Iprobe(peer, checkedTag, comm.handle(call), call.out, call.status)) == 0) {
                return null;
            }
            return call.readStatus(null);
        }
    }

    public static Optional<MatchedMessage> match(Communicator comm, int source, int tag, boolean wait) {
        try (Call call = wait ? Call.enter("mProbe", Form.BLOCKING) : Call.poll("iMProbe")) {
            int peer = comm.source(call, source);
            int checkedTag = comm.receiveTag(call, tag);
            long handle = comm.handle(call);
            if (wait && call.parks()) {
                call.check(Parking.until(
                        call,
                        call.out,
                        () -> MPI_Improbe(peer, checkedTag, handle, call.out, call.request, call.status)));
            } else if (wait) {
                call.check(MPI_Mprobe(peer, checkedTag, handle, call.request, call.status));
            } else if (call.intResult(MPI_Improbe(peer, checkedTag, handle, call.out, call.request, call.status))
                    == 0) {
                return Optional.empty();
            }
            return Optional.of(new MatchedMessage(call.handleAt(call.request), call.readStatus(null)));
        }
    }
}
