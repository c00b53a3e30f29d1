package mpi;

import io.gatun.mpi.Mpi;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** A message that a matched probe has set aside, so that no other thread can receive it. */
public final class Message {
    private io.gatun.mpi.@Nullable Message core;
    private ErrorScope errors = ErrorScope.global();

    /** Makes one that holds no message yet. */
    public Message() {}

    /** Returns whether it holds no message. */
    public boolean isNull() {
        return core == null;
    }

    /** Returns whether it holds the message from {@link MPI#PROC_NULL}. */
    public boolean isNoProc() {
        return core != null && core.status().source() == Mpi.PROC_NULL;
    }

    /** Waits for a message, and holds it. */
    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        return hold(comm, comm.errors.get(() -> comm.core().mProbe(Ranks.source(source), Ranks.receiveTag(tag))));
    }

    /** As {@link #mProbe}, and returns null in place of waiting. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
        return comm.errors
                .get(() -> comm.core().iMProbe(Ranks.source(source), Ranks.receiveTag(tag)))
                .map(message -> hold(comm, message))
                .orElse(null);
    }

    private Status hold(Comm comm, io.gatun.mpi.Message message) {
        core = message;
        errors = comm.errors;
        return new Status(message.status());
    }

    /** Receives the message. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        Status status = new Status(errors.get(() -> held().recv(Buffers.room(buf, count, type))));
        core = null;
        return status;
    }

    /** Starts {@link #mRecv}. */
    public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
        Request request = errors.start(buf, null, () -> held().iRecv(Buffers.room(buf, count, type)));
        core = null;
        return request;
    }

    private io.gatun.mpi.Message held() {
        if (core == null) {
            throw new Refusal(MPI.ERR_REQUEST, "the Message holds nothing to receive: call mProbe first");
        }
        return core;
    }
}
