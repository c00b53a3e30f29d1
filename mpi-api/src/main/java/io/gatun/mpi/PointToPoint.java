package io.gatun.mpi;

import io.gatun.mpi.internal.comm.Communicator;
import io.gatun.mpi.internal.p2p.MessageCalls;
import io.gatun.mpi.internal.p2p.ProbeCalls;
import io.gatun.mpi.raw.Form;
import java.util.Objects;
import java.util.Optional;

/**
 * Messages from one rank to another. A destination or source may be {@link Mpi#PROC_NULL}; a receive may use
 * {@link Mpi#ANY_SOURCE} and {@link Mpi#ANY_TAG}. A message may be shorter than its receive buffer, whose rest is then
 * untouched; a longer one throws, with {@link ErrorClass#TRUNCATE}.
 */
public sealed interface PointToPoint permits Comm {
    /** Sends a message, and returns when the buffer may be used again. It may wait for the receive. */
    default void send(Buf buf, int destination, int tag) {
        MessageCalls.send(core(), buf.core, destination, tag);
    }

    /** Starts {@link #send}. */
    default Request iSend(Buf buf, int destination, int tag) {
        return MessageCalls.iSend(core(), buf.core, destination, tag);
    }

    /** Sets up {@link #send}, to be started many times. */
    default PersistentRequest sendInit(Buf buf, int destination, int tag) {
        return (PersistentRequest)
                MessageCalls.send(core(), Form.PERSISTENT, MessageCalls.Mode.STANDARD, buf.core, destination, tag);
    }

    /** As {@link #send}, and returns only once the receive has started. */
    default void ssend(Buf buf, int destination, int tag) {
        MessageCalls.send(core(), Form.BLOCKING, MessageCalls.Mode.SYNCHRONOUS, buf.core, destination, tag);
    }

    /** Starts {@link #ssend(Buf, int, int)}. */
    default Request iSsend(Buf buf, int destination, int tag) {
        return MessageCalls.send(core(), Form.NONBLOCKING, MessageCalls.Mode.SYNCHRONOUS, buf.core, destination, tag);
    }

    /** Sets up {@link #ssend(Buf, int, int)}, to be started many times. */
    default PersistentRequest ssendInit(Buf buf, int destination, int tag) {
        return (PersistentRequest)
                MessageCalls.send(core(), Form.PERSISTENT, MessageCalls.Mode.SYNCHRONOUS, buf.core, destination, tag);
    }

    /** As {@link #send}, and never waits: it copies into the buffer of {@link Mpi#bufferAttach}. */
    default void bsend(Buf buf, int destination, int tag) {
        MessageCalls.send(core(), Form.BLOCKING, MessageCalls.Mode.BUFFERED, buf.core, destination, tag);
    }

    /** Starts {@link #bsend(Buf, int, int)}. */
    default Request iBsend(Buf buf, int destination, int tag) {
        return MessageCalls.send(core(), Form.NONBLOCKING, MessageCalls.Mode.BUFFERED, buf.core, destination, tag);
    }

    /** Sets up {@link #bsend(Buf, int, int)}, to be started many times. */
    default PersistentRequest bsendInit(Buf buf, int destination, int tag) {
        return (PersistentRequest)
                MessageCalls.send(core(), Form.PERSISTENT, MessageCalls.Mode.BUFFERED, buf.core, destination, tag);
    }

    /** As {@link #send}, for when the receive is known to be posted already. */
    default void rsend(Buf buf, int destination, int tag) {
        MessageCalls.send(core(), Form.BLOCKING, MessageCalls.Mode.READY, buf.core, destination, tag);
    }

    /** Starts {@link #rsend(Buf, int, int)}. */
    default Request iRsend(Buf buf, int destination, int tag) {
        return MessageCalls.send(core(), Form.NONBLOCKING, MessageCalls.Mode.READY, buf.core, destination, tag);
    }

    /** Sets up {@link #rsend(Buf, int, int)}, to be started many times. */
    default PersistentRequest rsendInit(Buf buf, int destination, int tag) {
        return (PersistentRequest)
                MessageCalls.send(core(), Form.PERSISTENT, MessageCalls.Mode.READY, buf.core, destination, tag);
    }

    /** Waits for a message, and receives it. */
    default Status recv(Buf buf, int source, int tag) {
        return MessageCalls.recv(core(), buf.core, source, tag, true);
    }

    /** As {@link #recv(Buf, int, int)}, and allocates nothing. */
    default void recvNoStatus(Buf buf, int source, int tag) {
        MessageCalls.recv(core(), buf.core, source, tag, false);
    }

    /** Receives a message of any length into a new primitive array: {@code recv(double[].class, 0, 0).data()}. */
    default <A> Received<A> recv(Class<A> arrayType, int source, int tag) {
        return CountExchange.recvAllocating((Comm) this, arrayType, source, tag);
    }

    /** Starts {@link #recv(Buf, int, int)}. */
    default Request iRecv(Buf buf, int source, int tag) {
        return MessageCalls.post(core(), buf.core, source, tag);
    }

    /** Sets up {@link #recv(Buf, int, int)}, to be started many times. */
    default PersistentRequest recvInit(Buf buf, int source, int tag) {
        return MessageCalls.recvInit(core(), buf.core, source, tag);
    }

    /** Sends and receives at once, so that a ring of ranks cannot deadlock. The buffers must not overlap. */
    default Status sendRecv(Buf send, int destination, int sendTag, Buf receive, int source, int receiveTag) {
        return MessageCalls.sendRecv(core(), send.core, destination, sendTag, receive.core, source, receiveTag, true);
    }

    /** As {@link #sendRecv}, and allocates nothing. */
    default void sendRecvNoStatus(Buf send, int destination, int sendTag, Buf receive, int source, int receiveTag) {
        MessageCalls.sendRecv(core(), send.core, destination, sendTag, receive.core, source, receiveTag, false);
    }

    /** Starts {@link #sendRecv}, on any library. The status is the receive's. */
    default Request iSendRecv(Buf send, int destination, int sendTag, Buf receive, int source, int receiveTag) {
        return MessageCalls.iSendRecv(core(), send.core, destination, sendTag, receive.core, source, receiveTag, false);
    }

    /** As {@link #sendRecv}, with one buffer: what is received replaces what was sent. */
    default Status sendRecvReplace(Buf buf, int destination, int sendTag, int source, int receiveTag) {
        return MessageCalls.sendRecvReplace(core(), buf.core, destination, sendTag, source, receiveTag);
    }

    /** Starts {@link #sendRecvReplace}, on any library. */
    default Request iSendRecvReplace(Buf buf, int destination, int sendTag, int source, int receiveTag) {
        return MessageCalls.iSendRecv(core(), buf.core, destination, sendTag, buf.core, source, receiveTag, true);
    }

    /** Waits for a message, and describes it without receiving it. */
    default Status probe(int source, int tag) {
        return Objects.requireNonNull(ProbeCalls.probe(core(), source, tag, true));
    }

    /** As {@link #probe}, without waiting. */
    default Optional<Status> iProbe(int source, int tag) {
        return Optional.ofNullable(ProbeCalls.probe(core(), source, tag, false));
    }

    /** Waits for a message, and sets it aside so that no other thread can receive it. */
    default Message mProbe(int source, int tag) {
        return new Message(ProbeCalls.match(core(), source, tag, true).orElseThrow());
    }

    /** As {@link #mProbe}, without waiting. */
    default Optional<Message> iMProbe(int source, int tag) {
        return ProbeCalls.match(core(), source, tag, false).map(Message::new);
    }

    /** Sets up a send of a buffer in {@code partitions} equal parts. It needs MPI 4.0. */
    default PartitionedRequest pSendInit(Buf buf, int partitions, int destination, int tag) {
        return MessageCalls.partitioned(core(), buf.core, partitions, destination, tag, true);
    }

    /** Sets up the receive of a {@link #pSendInit} of the same size. It takes no wildcards, and needs MPI 4.0. */
    default PartitionedRequest pRecvInit(Buf buf, int partitions, int source, int tag) {
        return MessageCalls.partitioned(core(), buf.core, partitions, source, tag, false);
    }

    private Communicator core() {
        return ((Comm) this).core;
    }
}
