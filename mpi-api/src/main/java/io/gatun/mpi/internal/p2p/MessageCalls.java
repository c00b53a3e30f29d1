package io.gatun.mpi.internal.p2p;

import static io.gatun.mpi.raw.mpi_h.MPI_Bsend;
import static io.gatun.mpi.raw.mpi_h.MPI_Bsend_init;
import static io.gatun.mpi.raw.mpi_h.MPI_INFO_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_Irecv;
import static io.gatun.mpi.raw.mpi_h.MPI_Isend;
import static io.gatun.mpi.raw.mpi_h.MPI_Precv_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Psend_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Recv;
import static io.gatun.mpi.raw.mpi_h.MPI_Recv_init;
import static io.gatun.mpi.raw.mpi_h.MPI_Rsend;
import static io.gatun.mpi.raw.mpi_h.MPI_Send;
import static io.gatun.mpi.raw.mpi_h.MPI_Sendrecv;
import static io.gatun.mpi.raw.mpi_h.MPI_Sendrecv_replace;
import static io.gatun.mpi.raw.mpi_h.MPI_Ssend;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.PartitionedRequest;
import io.gatun.mpi.PersistentRequest;
import io.gatun.mpi.Request;
import io.gatun.mpi.Status;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.Parking;
import io.gatun.mpi.internal.call.Statuses;
import io.gatun.mpi.internal.comm.Communicator;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.memory.Operand;
import io.gatun.mpi.internal.memory.Overlap;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Form;
import java.lang.foreign.Arena;

/** Sends and receives in every mode and form, for any buffer and thread. */
public final class MessageCalls {
    public enum Mode {
        STANDARD("send"),
        SYNCHRONOUS("ssend"),
        BUFFERED("bsend"),
        READY("rsend");

        final String operation;

        Mode(String operation) {
            this.operation = operation;
        }
    }

    private MessageCalls() {}

    public static void send(Communicator comm, Buffer buf, int destination, int tag) {
        try (Call call = Call.enter("send", Form.BLOCKING)) {
            int peer = comm.destination(call, destination, tag);
            long handle = comm.handle(call);
            Operand data = sends(call, buf);
            call.end(
                    call.parks() || call.isObserved()
                            ? sendSpecially(call, Mode.STANDARD, buf, data, peer, tag, handle)
                            : MPI_Send(data.address, data.count, data.type, peer, tag, handle));
        }
    }

    public static Request iSend(Communicator comm, Buffer buf, int destination, int tag) {
        try (Call call = Call.enter("send", Form.NONBLOCKING)) {
            int peer = comm.destination(call, destination, tag);
            long handle = comm.handle(call);
            Operand data = sends(call, buf);
            int code = call.isObserved()
                    ? sendSpecially(call, Mode.STANDARD, buf, data, peer, tag, handle)
                    : MPI_Isend(data.address, data.count, data.type, peer, tag, handle, call.request);
            return call.start(code, null);
        }
    }

    /** For the other modes, and the persistent form. */
    public static Request send(Communicator comm, Form form, Mode mode, Buffer buf, int destination, int tag) {
        try (Call call = Call.enter(mode.operation, form)) {
            int peer = comm.destination(call, destination, tag);
            long handle = comm.handle(call);
            Operand data = sends(call, buf);
            if (form == Form.PERSISTENT && mode == Mode.BUFFERED && Defect.RESENDS_FROM_FREED_BUFFER.isPresent()) {
                call.hooks().renewal = again -> again.handleResult(
                        MPI_Bsend_init(data.address, data.count, data.type, peer, tag, comm.handle(again), again.out));
            }
            return call.finish(sendSpecially(call, mode, buf, data, peer, tag, handle));
        }
    }

    /** Makes the native call in any mode and form, for any thread and observer. */
    private static int sendSpecially(Call call, Mode asked, Buffer buf, Operand data, int peer, int tag, long comm) {
        Mode mode = call.announce(buf) && asked == Mode.STANDARD ? Mode.SYNCHRONOUS : asked;
        return call.isBlocking() && call.parks()
                ? Parking.await(call, send(call, Form.NONBLOCKING, mode, data, peer, tag, comm))
                : send(call, call.form(), mode, data, peer, tag, comm);
    }

    private static int send(Call call, Form form, Mode mode, Operand data, int peer, int tag, long comm) {
        if (mode == Mode.STANDARD) {
            return MPI_Send(form, data.address, data.count, data.type, peer, tag, comm, call.request);
        }
        return mode == Mode.SYNCHRONOUS
                ? MPI_Ssend(form, data.address, data.count, data.type, peer, tag, comm, call.request)
                : mode == Mode.BUFFERED
                        ? MPI_Bsend(form, data.address, data.count, data.type, peer, tag, comm, call.request)
                        : MPI_Rsend(form, data.address, data.count, data.type, peer, tag, comm, call.request);
    }

    private static Operand sends(Call call, Buffer buf) {
        return call.operand().source(call, buf, Operand.Access.SEND, buf.count, 1);
    }

    public static Status recv(Communicator comm, Buffer buf, int source, int tag, boolean withStatus) {
        try (Call call = Call.enter("recv", Form.BLOCKING)) {
            int peer = comm.source(call, source);
            int checkedTag = comm.receiveTag(call, tag);
            Operand in = receives(call, buf, source);
            long handle = comm.handle(call);
            call.end(
                    call.parks()
                            ? Parking.recv(call, in, peer, checkedTag, handle)
                            : MPI_Recv(in.address, in.count, in.type, peer, checkedTag, handle, call.status));
            return status(call, buf, withStatus);
        }
    }

    public static Request post(Communicator comm, Buffer buf, int source, int tag) {
        try (Call call = Call.enter("recv", Form.NONBLOCKING)) {
            int peer = comm.source(call, source);
            int checkedTag = comm.receiveTag(call, tag);
            Operand in = receives(call, buf, source);
            int code = MPI_Irecv(in.address, in.count, in.type, peer, checkedTag, comm.handle(call), call.request);
            return call.finishReceive(code, buf.type, source);
        }
    }

    public static PersistentRequest recvInit(Communicator comm, Buffer buf, int source, int tag) {
        try (Call call = Call.enter("recv", Form.PERSISTENT)) {
            int peer = comm.source(call, source);
            int checkedTag = comm.receiveTag(call, tag);
            Operand in = receives(call, buf, source);
            int code = MPI_Recv_init(in.address, in.count, in.type, peer, checkedTag, comm.handle(call), call.request);
            if (in.isPinned()) {
                call.hooks().standIn = () ->
                        post(comm, Buffer.of(Arena.ofAuto().allocate(buf.payloadBytes()), Type.PACKED), source, tag);
            }
            return (PersistentRequest) call.finishReceive(code, buf.type, source);
        }
    }

    static Operand receives(Call call, Buffer buf, int source) {
        Operand in = call.operand().result(call, buf, Operand.Access.DELIVER, buf.count, 1);
        return source == Mpi.PROC_NULL ? in.storingOnly(0) : in;
    }

    private static Status status(Call call, Buffer buf, boolean wanted) {
        return wanted || call.isObserved() ? call.readStatus(buf.type) : Statuses.EMPTY;
    }

    public static Status sendRecv(
            Communicator comm,
            Buffer send,
            int destination,
            int sendTag,
            Buffer receive,
            int source,
            int receiveTag,
            boolean withStatus) {
        try (Call call = Call.enter("sendRecv", Form.BLOCKING)) {
            int from = comm.source(call, source);
            int to = comm.destination(call, destination, sendTag);
            int inTag = comm.receiveTag(call, receiveTag);
            Overlap.refuse(call, send, receive);
            Operand out = sends(call, send);
            Operand in = receives(call, receive, source);
            long handle = comm.handle(call);
            boolean _ = call.announce(send);
            call.end(
                    call.parks()
                            ? Parking.sendRecv(call, out, to, sendTag, in, from, inTag, handle)
                            : MPI_Sendrecv(
                                    out.address,
                                    out.count,
                                    out.type,
                                    to,
                                    sendTag,
                                    in.address,
                                    in.count,
                                    in.type,
                                    from,
                                    inTag,
                                    handle,
                                    call.status));
            return status(call, receive, withStatus);
        }
    }

    public static Status sendRecvReplace(
            Communicator comm, Buffer buf, int destination, int sendTag, int source, int receiveTag) {
        try (Call call = Call.enter("sendRecvReplace", Form.BLOCKING)) {
            int from = comm.source(call, source);
            int to = comm.destination(call, destination, sendTag);
            int inTag = comm.receiveTag(call, receiveTag);
            long handle = comm.handle(call);
            if (call.parks() && buf.device() == null) {
                Operand out = call.operand().copied().source(call, buf, Operand.Access.READ, buf.count, 1);
                Operand in = receives(call, buf, source);
                boolean _ = call.announce(buf);
                call.finish(Parking.sendRecv(call, out, to, sendTag, in, from, inTag, handle));
                return call.readStatus(buf.type);
            }
            Operand both = call.operand().bind(call, buf, Operand.Access.REPLACE, buf.count, 1);
            boolean _ = call.announce(buf);
            call.finish(MPI_Sendrecv_replace(
                    both.address, both.count, both.type, to, sendTag, from, inTag, handle, call.status));
            return call.readStatus(buf.type);
        }
    }

    /** A send and a receive, rather than {@code MPI_Isendrecv}: older libraries lack that, and MPICH gives no status. */
    public static Request iSendRecv(
            Communicator comm,
            Buffer send,
            int destination,
            int sendTag,
            Buffer receive,
            int source,
            int receiveTag,
            boolean replace) {
        String operation = replace ? "sendRecvReplace" : "sendRecv";
        try (Call receiving = Call.enter(operation, Form.NONBLOCKING)) {
            int from = comm.source(receiving, source);
            int inTag = comm.receiveTag(receiving, receiveTag);
            if (!replace) {
                Overlap.refuse(receiving, send, receive);
            }
            Operand in = receives(receiving, receive, source);
            try (Call sending = Call.enter(operation, Form.NONBLOCKING)) {
                int to = comm.destination(sending, destination, sendTag);
                Operand out = replace ? sending.operand().copied() : sending.operand();
                out.source(sending, send, Operand.Access.READ, send.count, 1);
                long handle = comm.handle(sending);
                boolean _ = sending.announce(send);
                receiving.hooks().companion =
                        sending.finish(send(sending, Form.NONBLOCKING, Mode.STANDARD, out, to, sendTag, handle));
            }
            int code = MPI_Irecv(in.address, in.count, in.type, from, inTag, comm.handle(receiving), receiving.request);
            return receiving.finishReceive(code, receive.type, source);
        }
    }

    public static PartitionedRequest partitioned(
            Communicator comm, Buffer buf, int partitions, int rank, int tag, boolean sends) {
        String operation = sends ? "pSend" : "pRecv";
        try (Call call = Call.enter(operation, Form.PERSISTENT)) {
            if (rank == Mpi.PROC_NULL) {
                throw call.refuse(ErrorClass.RANK, "needs a real rank: libraries crash on Mpi.PROC_NULL here");
            }
            int peer = comm.destination(call, rank, tag);
            if (partitions < 1 || buf.count % partitions != 0) {
                throw call.refuse(
                        ErrorClass.COUNT,
                        "cannot divide " + buf.count + " elements into " + partitions + " equal partitions");
            }
            Operand.Access access = sends ? Operand.Access.READ : Operand.Access.WRITE;
            if (Partitions.PLAIN) {
                Operand whole = call.operand().inParts().bind(call, buf, access, buf.count, 1);
                PlainPartitions send = sends ? new PlainPartitions(call, comm, rank, partitions) : null;
                call.check(PlainPartitions.init(call, comm, whole, peer, tag, sends));
                return new PartitionedRequest(call, new Partitions(call, whole, buf, partitions, sends, send));
            }
            Operand data = call.operand().inParts().bind(call, buf, access, buf.count / partitions, partitions);
            call.check(
                    sends
                            ? MPI_Psend_init(
                                    data.address,
                                    partitions,
                                    data.count,
                                    data.type,
                                    peer,
                                    tag,
                                    comm.handle(call),
                                    MPI_INFO_NULL,
                                    call.request)
                            : MPI_Precv_init(
                                    data.address,
                                    partitions,
                                    data.count,
                                    data.type,
                                    peer,
                                    tag,
                                    comm.handle(call),
                                    MPI_INFO_NULL,
                                    call.request));
            return new PartitionedRequest(call, new Partitions(call, data, buf, partitions, sends, null));
        }
    }
}
