package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_SUCCESS;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.internal.memory.StagingPool;
import io.gatun.mpi.raw.Abi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One call into MPI, in any {@link Form}. Entering checks the thread; {@link #reads} and its kin make buffers safe for
 * native code; {@link #finish} writes results back or hands everything to a request; closing releases what is left.
 *
 * <pre>{@code
 * try (Call call = Call.enter("bcast", form)) {
 *     Operand data = call.writes(buf);
 *     return call.finish(MPI_Ibcast(data.address, data.count, data.type, root, comm.handle(call), call.request));
 * }
 * }</pre>
 *
 * Instances are reused, so that a blocking call allocates nothing.
 */
final class Call implements AutoCloseable, SegmentAllocator {
    private static final long SLOT_BYTES = 16;

    /** Slots for a function's results, each large enough for any scalar or handle. */
    final MemorySegment out = slot(SLOT_BYTES);

    final MemorySegment out2 = slot(SLOT_BYTES);
    final MemorySegment out3 = slot(SLOT_BYTES);
    /** Where {@link #finish} finds the request of a nonblocking or persistent call. */
    final MemorySegment request = slot(SLOT_BYTES);
    /** Where {@link #finish} finds how much a blocking call has received. */
    final MemorySegment status = slot(Statuses.SLOT_BYTES);

    /** For reading {@link #status}, so that the other slots keep their values. */
    final MemorySegment statusScratch = slot(SLOT_BYTES);

    private final Holdings reused = new Holdings();
    private @Nullable Holdings owned;
    private String operation = "";
    private Form form = Form.BLOCKING;
    private @Nullable Arena temporary;
    private @Nullable Request companion;
    private @Nullable MpiEvent event;

    private static MemorySegment slot(long bytes) {
        return Arena.global().allocate(bytes, SLOT_BYTES);
    }

    /** Enters a call that moves no data between ranks. */
    static Call enter(String function) {
        Call call = Gate.enter(function, Form.BLOCKING);
        call.name(function, Form.BLOCKING);
        return call;
    }

    /** Enters a call that communicates, and so is traced. {@code operation} is the name of its blocking form. */
    static Call enter(String operation, Form form) {
        Call call = Gate.enter(operation, form);
        call.name(operation, form);
        if (Trace.on) {
            call.event = MpiEvent.start(call.function());
        }
        return call;
    }

    @SuppressWarnings("ReferenceEquality") // Only to skip the collector's write barrier when nothing changes.
    private void name(String operation, Form form) {
        if (this.operation != operation) {
            this.operation = operation;
        }
        if (this.form != form) {
            this.form = form;
        }
    }

    String function() {
        return form.nameOf(operation);
    }

    /** Returns the name of the call's blocking form. */
    String operation() {
        return operation;
    }

    Form form() {
        return form;
    }

    void check(int code) {
        if (code != MPI_SUCCESS) {
            throw Errors.of(function(), code);
        }
    }

    /** Checks the result of a function that wrote an int to {@link #out}, and returns that. */
    int intResult(int code) {
        check(code);
        return out.get(JAVA_INT, 0);
    }

    /** As {@link #intResult}, for an {@code MPI_Aint}, {@code MPI_Count} or {@code MPI_Offset}. */
    long longResult(int code) {
        check(code);
        return out.get(JAVA_LONG, 0);
    }

    /** As {@link #intResult}, for a handle. */
    long handleResult(int code) {
        check(code);
        return Abi.getHandle(out, 0);
    }

    /** Reads a predefined attribute, of a function that wrote its flag to {@link #out} and its value to {@link #out2}. */
    @SuppressWarnings("restricted") // The attribute points at an int.
    OptionalInt intAttribute(int code) {
        return intResult(code) == 0
                ? OptionalInt.empty()
                : OptionalInt.of(out2.get(ADDRESS, 0).reinterpret(Integer.BYTES).get(JAVA_INT, 0));
    }

    long receivedBytes() {
        return Statuses.bytes(status, statusScratch);
    }

    /** Returns what {@link #status} says of a message. */
    Status readStatus(@Nullable Datatype type) {
        Status read = Statuses.read(status, statusScratch, type);
        if (event != null) {
            event.received(read);
        }
        return read;
    }

    /** Returns {@link #out} holding a handle, for a function that takes one by reference. */
    MemorySegment byReference(long handle) {
        Abi.setHandle(out, 0, handle);
        return out;
    }

    /** Returns an exception to throw. {@code problem} continues a sentence that starts with the function's name. */
    MpiException refuse(ErrorClass errorClass, String problem) {
        return new MpiException(function(), errorClass, problem);
    }

    /** Narrows an argument that MPI's C interface takes as an int. */
    int narrow(long value, String what) {
        if (value != (int) value) {
            throw refuse(ErrorClass.VALUE_TOO_LARGE, "cannot pass " + what + " of " + value + ": MPI takes an int");
        }
        return (int) value;
    }

    /** Returns zeroed memory that lasts until this call is closed. */
    @Override
    @SuppressWarnings("MustBeClosedChecker") // close() closes it.
    public MemorySegment allocate(long byteSize, long byteAlignment) {
        if (temporary == null) {
            temporary = Arena.ofConfined();
        }
        return temporary.allocate(byteSize, byteAlignment);
    }

    /** Returns memory, not zeroed and maybe larger, that lasts as long as the operation: in a request, if it has one. */
    MemorySegment keep(long bytes) {
        StagingPool.Block block = StagingPool.acquire(bytes);
        holdings().keep(block);
        return block.segment();
    }

    /** Runs a cleanup when the operation ends, or fails to start. */
    void defer(Runnable cleanup) {
        holdings().defer(cleanup);
    }

    /** Runs an action, which may throw, when the operation has succeeded and its results are written back. */
    void afterStore(Runnable action) {
        holdings().afterStore(action);
    }

    /** Makes this call's request wait for another one too. */
    void accompany(Request other) {
        companion = other;
    }

    void traced(int peer, long bytes) {
        if (event != null) {
            event.describe(peer, bytes);
        }
    }

    /** Tells a trace how much really arrived, for a receive that returns no {@link Status}. */
    void tracedReceive() {
        if (event != null) {
            Status _ = readStatus(null);
        }
    }

    /** Returns an unbound operand, for the cases that the methods below do not cover. */
    Operand operand() {
        return holdings().next();
    }

    /** MPI reads all of the buffer. */
    Operand reads(Buf buf) {
        return operand().bind(this, buf, Operand.Access.READ, buf.count, 1);
    }

    /** MPI writes all of the buffer. */
    Operand writes(Buf buf) {
        return operand().bind(this, buf, Operand.Access.WRITE, buf.count, 1);
    }

    /** MPI reads all of the buffer, and writes any of it. */
    Operand updates(Buf buf) {
        return operand().bind(this, buf, Operand.Access.UPDATE, buf.count, 1);
    }

    /** MPI writes as much of the buffer as the operation's status says. */
    Operand receives(Buf buf) {
        return operand().bind(this, buf, Operand.Access.RECEIVE, buf.count, 1);
    }

    /** Checks the native result. A blocking call writes its results back, and returns {@link Request#NULL}. */
    Request finish(int code) {
        return finish(code, null);
    }

    /** As {@link #finish(int)}, for an operation whose status counts elements of {@code received}. */
    Request finish(int code, @Nullable Datatype received) {
        check(code);
        if (form == Form.BLOCKING) {
            reused.store(this);
            return Request.NULL;
        }
        long handle = Abi.getHandle(request, 0);
        return form == Form.PERSISTENT
                ? new PersistentRequest(operation, handle, detach(), received)
                : new Request(operation, handle, detach(), received, companion);
    }

    /** Takes over what a nonblocking call holds, for an operation that ends without a request, as a put does. */
    Holdings detach() {
        Holdings holdings = owned == null ? new Holdings() : owned;
        owned = null;
        return holdings;
    }

    private Holdings holdings() {
        if (form == Form.BLOCKING) {
            return reused;
        }
        if (owned == null) {
            owned = new Holdings();
        }
        return owned;
    }

    @Override
    public void close() {
        try {
            reused.release();
            if (form != Form.BLOCKING || temporary != null || event != null) {
                closeExtras();
            }
        } finally {
            Gate.leave(this);
        }
    }

    private void closeExtras() {
        companion = null;
        if (owned != null) {
            detach().release();
        }
        if (temporary != null) {
            temporary.close();
            temporary = null;
        }
        if (event != null) {
            event.finish();
            event = null;
        }
    }
}
