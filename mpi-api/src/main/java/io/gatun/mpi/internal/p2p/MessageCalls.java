package io.gatun.mpi.internal.p2p;

import static io.gatun.mpi.raw.mpi_h.MPI_Bsend;
import static io.gatun.mpi.raw.mpi_h.MPI_Bsend_init;
import static io.gatun.mpi.raw.mpi_h.MPI_INFO_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_Irecv;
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

    public static Request send(Communicator comm, Form form, Mode asked, Buffer buf, int destination, int tag) {
        try (Call call = asked == Mode.STANDARD ? Call.enter("send", form) : Call.enter(asked.operation, form)) {
            int peer = comm.destination(call, destination);
            int checkedTag = comm.sendTag(call, tag);
            long handle = comm.handle(call);
            Operand data = sends(call, buf);
            Mode mode = call.announce(buf) && asked == Mode.STANDARD ? Mode.SYNCHRONOUS : asked;
            if (form == Form.BLOCKING && call.parks()) {
                return call.finish(
                        Parking.await(call, send(call, Form.NONBLOCKING, mode, data, peer, checkedTag, handle)));
            }
            if (form == Form.PERSISTENT && mode == Mode.BUFFERED && Defect.RESENDS_FROM_FREED_BUFFER.isPresent()) {
                call.hooks().renewal = again -> again.handleResult(MPI_Bsend_init(
                        data.address, data.count, data.type, peer, checkedTag, comm.handle(again), again.out));
            }
            return call.finish(send(call, form, mode, data, peer, checkedTag, handle));
        }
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

    private static Operand message(Call call) {
        Operand operand = call.operand().inMessage();
        return call.parks() ? operand.unguarded() : operand;
    }

    private static Operand sends(Call call, Buffer buf) {
        return message(call).bind(call, buf, Operand.Access.READ, buf.count, 1);
    }

    public static Status recv(Communicator comm, Buffer buf, int source, int tag, boolean withStatus) {
        try (Call call = Call.enter("recv", Form.BLOCKING)) {
            int peer = comm.source(call, source);
            int checkedTag = comm.receiveTag(call, tag);
            Operand in = receives(call, buf, source);
            long handle = comm.handle(call);
            call.finish(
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
        Operand in = message(call).bind(call, buf, Operand.Access.RECEIVE, buf.count, 1);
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
            int to = comm.destination(call, destination);
            int outTag = comm.sendTag(call, sendTag);
            int inTag = comm.receiveTag(call, receiveTag);
            Overlap.refuse(call, send, receive);
            Operand out = sends(call, send);
            Operand in = receives(call, receive, source);
            long handle = comm.handle(call);
            boolean _ = call.announce(send);
            call.finish(
                    call.parks()
                            ? Parking.sendRecv(call, out, to, outTag, in, from, inTag, handle)
                            : MPI_Sendrecv(
                                    out.address,
                                    out.count,
                                    out.type,
                                    to,
                                    outTag,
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
            int to = comm.destination(call, destination);
            int outTag = comm.sendTag(call, sendTag);
            int inTag = comm.receiveTag(call, receiveTag);
            long handle = comm.handle(call);
            if (call.parks() && buf.device() == null) {
                Operand out = call.operand().copied().bind(call, buf, Operand.Access.READ, buf.count, 1);
                Operand in = receives(call, buf, source);
                boolean _ = call.announce(buf);
                call.finish(Parking.sendRecv(call, out, to, outTag, in, from, inTag, handle));
                return call.readStatus(buf.type);
            }
            Operand both = call.operand().bind(call, buf, Operand.Access.REPLACE, buf.count, 1);
            boolean _ = call.announce(buf);
            call.finish(MPI_Sendrecv_replace(
                    both.address, both.count, both.type, to, outTag, from, inTag, handle, call.status));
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
                int to = comm.destination(sending, destination);
                int outTag = comm.sendTag(sending, sendTag);
                Operand out = replace ? sending.operand().copied() : sending.operand();
                out.bind(sending, send, Operand.Access.READ, send.count, 1);
                long handle = comm.handle(sending);
                boolean _ = sending.announce(send);
                receiving.hooks().companion =
                        sending.finish(send(sending, Form.NONBLOCKING, Mode.STANDARD, out, to, outTag, handle));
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
            int peer = comm.destination(call, rank);
            int checkedTag = comm.sendTag(call, tag);
            if (partitions < 1 || buf.count % partitions != 0) {
                throw call.refuse(
                        ErrorClass.COUNT,
                        "cannot divide " + buf.count + " elements into " + partitions + " equal partitions");
            }
            Operand.Access access = sends ? Operand.Access.READ : Operand.Access.WRITE;
            if (Partitions.PLAIN) {
                Operand whole = call.operand().inParts().bind(call, buf, access, buf.count, 1);
                PlainPartitions send = sends ? new PlainPartitions(call, comm, rank, partitions) : null;
                call.check(PlainPartitions.init(call, comm, whole, peer, checkedTag, sends));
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
                                    checkedTag,
                                    comm.handle(call),
                                    MPI_INFO_NULL,
                                    call.request)
                            : MPI_Precv_init(
                                    data.address,
                                    partitions,
                                    data.count,
                                    data.type,
                                    peer,
                                    checkedTag,
                                    comm.handle(call),
                                    MPI_INFO_NULL,
                                    call.request));
            return new PartitionedRequest(call, new Partitions(call, data, buf, partitions, sends, null));
        }
    }
}
