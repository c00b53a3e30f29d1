package io.gatun.mpi.internal.frame;

import static io.gatun.mpi.raw.mpi_h.MPI_SUCCESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.gatun.loader.internal.memory.StackRoom;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.raw.Form;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A call into MPI as the layers under the engine see it: its name and form, its scratch memory, and its errors. */
public abstract class Frame extends Slots implements SegmentAllocator {
    private static final int SLOT_BYTES = 32;
    private static final int CACHE_LINE = 64;

    // Ordinals of Form.
    private static final int BLOCKING = 0;
    private static final int PERSISTENT = 2;

    /** The addresses of slots for a function's results, each large enough for any scalar, handle or status. */
    public final long out = base;

    public final long out2 = out + SLOT_BYTES;
    public final long out3 = out2 + SLOT_BYTES;
    /** Where the engine finds the request of a nonblocking or persistent call. */
    public final long request = out3 + SLOT_BYTES;
    /** Where the engine finds how much a blocking call has received. */
    public final long status = request + SLOT_BYTES;

    /** Where a blocking call stages a small source, and a small result. Two more nooks follow, for their counts. */
    public final long sourceNook = (status + SLOT_BYTES + CACHE_LINE - 1) & -CACHE_LINE;

    public final long resultNook;

    private final int nookBytes;

    public final SmallBlocks blocks = new SmallBlocks();

    /** Its operation, among the {@link OperationNames}. */
    public int operationNumber;

    /** What the call is about, as in a {@link Subject}. Each check of an argument notes it, for a report to read. */
    public long communicator;

    public int destination;
    public int source;
    /** Each counts only with its rank. */
    public int sendTag;

    public int receiveTag;
    public int root;
    /** The payload of its largest buffer. */
    public long bytes;

    /** How much its calls have staged since an observer last took it. */
    public long stagedBytes;

    /** The ordinal of its {@link Form}. */
    private int form;

    private @Nullable Arena temporary;

    /** Whether closing the call has more to do than to release its operands. */
    protected boolean more;

    public String function() {
        return form().nameOf(operation());
    }

    /** Returns the name of the call's blocking form. */
    public String operation() {
        return OperationNames.of(operationNumber);
    }

    public Subject subject() {
        return new Subject(function(), communicator, destination, sendTag, source, receiveTag, root, bytes);
    }

    /** Notes the size of a buffer. */
    public final void carries(long payload) {
        bytes = bytes < payload ? payload : bytes;
    }

    public Form form() {
        return isBlocking() ? Form.BLOCKING : isPersistent() ? Form.PERSISTENT : Form.NONBLOCKING;
    }

    public boolean isBlocking() {
        return form == BLOCKING;
    }

    /** Before binding: this nonblocking operation is known to end within its call, as a blocking one does. */
    public void endsAtOnce() {
        form = BLOCKING;
    }

    public boolean isPersistent() {
        return form == PERSISTENT;
    }

    public void check(int code) {
        if (code != MPI_SUCCESS) {
            throw Errors.of(function(), code);
        }
    }

    /** Checks the result of a function that wrote an int to {@link #out}, and returns that. */
    public int intResult(int code) {
        check(code);
        return intAt(out);
    }

    /** As {@link #intResult}, for an {@code MPI_Aint}, {@code MPI_Count} or {@code MPI_Offset}. */
    public long longResult(int code) {
        check(code);
        return longAt(out);
    }

    /** As {@link #intResult}, for a handle. */
    public long handleResult(int code) {
        check(code);
        return handleAt(out);
    }

    /** Reads a predefined attribute, of a function that wrote its flag to {@link #out} and its value to {@link #out2}. */
    public OptionalInt intAttribute(int code) {
        return intResult(code) == 0 ? OptionalInt.empty() : OptionalInt.of(Memory.ALL.get(JAVA_INT, longAt(out2)));
    }

    /** Returns {@link #out} holding a handle, for a function that takes one by reference. */
    public long byReference(long handle) {
        setHandle(out, handle);
        return out;
    }

    /** Returns an exception to throw. {@code problem} continues a sentence that starts with the function's name. */
    public MpiException refuse(ErrorClass errorClass, String problem) {
        StackRoom.require();
        return new MpiException(function(), errorClass, problem);
    }

    /** Narrows an argument that MPI's C interface takes as an int. */
    public int narrow(long value, String what) {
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
            more = true;
        }
        return temporary.allocate(byteSize, byteAlignment);
    }

    /** As {@link #reserve}, for memory that Java reads or writes. */
    public MemorySegment keep(long bytes) {
        return Memory.at(reserve(bytes), bytes);
    }

    protected Frame(int nookBytes) {
        super(5 * SLOT_BYTES + CACHE_LINE + 4 * nookBytes);
        this.nookBytes = nookBytes;
        resultNook = sourceNook + nookBytes;
    }

    /** Returns whether so much may go in a nook, which only a blocking call may use. */
    public final boolean fitsNook(long bytes) {
        return form == BLOCKING && bytes < nookBytes;
    }

    /** Returns the nook for the counts of operand 0 or 1. */
    public final long countsNook(int operand) {
        return resultNook + (operand + 1L) * nookBytes;
    }

    /** Begins a call. */
    @SuppressWarnings("EnumOrdinal") // Under G1, storing a reference costs a fence.
    public final void name(String operation, Form form) {
        operationNumber = OperationNames.numberOf(operation);
        communicator = 0;
        destination = Subject.NONE;
        source = Subject.NONE;
        root = Subject.NONE;
        bytes = 0;
        this.form = form.ordinal();
    }

    /** Frees what {@link #allocate} has returned. */
    protected final void freeTemporary() {
        if (temporary != null) {
            temporary.close();
            temporary = null;
        }
    }

    /** Returns the address of memory, not zeroed, that lasts as long as the operation: in a request, if it has one. */
    public abstract long reserve(long bytes);

    /** Runs a cleanup when the operation ends, or fails to start. */
    public abstract void defer(Runnable cleanup);

    /** Keeps other threads from freeing a handle until this call is closed. Returns false if one already has. */
    public abstract boolean use(SharedHandle handle);

    /** Ends a {@link #use} early, if there is one. */
    public abstract void stopUsing(SharedHandle handle);

    /** Returns whether this thread must wait by testing, and so makes several native calls where others make one. */
    public abstract boolean parks();

    /** Returns the size of the message that {@link #status} describes. */
    public abstract long receivedBytes();
}
