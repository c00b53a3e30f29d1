package io.gatun.mpi.internal.p2p;

import static io.gatun.mpi.raw.mpi_h.MPI_Imrecv;
import static io.gatun.mpi.raw.mpi_h.MPI_Mrecv;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Request;
import io.gatun.mpi.Status;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.Parking;
import io.gatun.mpi.internal.frame.HandleCount;
import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.memory.Operand;
import io.gatun.mpi.raw.Form;

/** A message that a probe has matched, and that only its holder can receive. */
public final class MatchedMessage {
    private final long handle;
    private final Status status;
    private boolean received;

    MatchedMessage(long handle, Status status) {
        this.handle = HandleCount.created(handle);
        this.status = status;
    }

    public Status status() {
        return status;
    }

    public Status recv(Buffer buf) {
        try (Call call = Call.enter("mRecv", Form.BLOCKING)) {
            Operand in = take(call, buf);
            long message = call.byReference(handle);
            call.finish(
                    call.parks()
                            ? Parking.await(call, MPI_Imrecv(in.address, in.count, in.type, message, call.request))
                            : MPI_Mrecv(in.address, in.count, in.type, message, call.status));
            return new Status(status.source(), status.tag(), status.bytes(), buf.type.facade(), false);
        }
    }

    public Request iRecv(Buffer buf) {
        try (Call call = Call.enter("mRecv", Form.NONBLOCKING)) {
            Operand in = take(call, buf);
            int code = MPI_Imrecv(in.address, in.count, in.type, call.byReference(handle), call.request);
            return call.finishReceive(code, buf.type, status.source());
        }
    }

    private synchronized Operand take(Call call, Buffer buf) {
        if (received) {
            throw call.refuse(ErrorClass.REQUEST, "was called on a message that has already been received");
        }
        if (buf.payloadBytes() < status.bytes()) {
            throw call.refuse(
                    ErrorClass.TRUNCATE,
                    "needs room for " + status.bytes() + " bytes, but the buffer holds " + buf.payloadBytes());
        }
        Operand in = MessageCalls.receives(call, buf, status.source());
        received = true;
        HandleCount.freed();
        return in;
    }
}
