package mpi;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a reduction combines values: a constant of {@link MPI}, or a {@link UserFunction}. */
public final class Op implements Freeable {
    private final io.gatun.mpi.@Nullable Op predefined;
    private final @Nullable UserFunction function;
    private final boolean commute;

    /** One for each datatype, since the function must be told which one the program gave. Guarded by this. */
    private final Map<Datatype, io.gatun.mpi.Op> made = new HashMap<>();

    private boolean freed;

    Op(io.gatun.mpi.Op predefined) {
        this.predefined = predefined;
        this.function = null;
        this.commute = true;
    }

    /** Makes an operation, even before MPI has started. One that does not commute is applied in rank order. */
    public Op(UserFunction function, boolean commute) {
        this.predefined = null;
        this.function = function;
        this.commute = commute;
    }

    /** Returns whether MPI may apply it in any order. */
    public boolean isCommutative() {
        return commute;
    }

    @Override
    public void free() throws MPIException {
        ErrorScope.global().run(this::release);
    }

    private synchronized void release() {
        if (predefined != null) {
            throw new Refusal(MPI.ERR_OP, "a predefined operation cannot be freed");
        }
        freed |= !made.isEmpty();
        made.values().forEach(io.gatun.mpi.Op::close);
        made.clear();
    }

    /** Returns whether this is a user's operation that has been freed, or has not been used yet. */
    public synchronized boolean isNull() {
        return predefined == null && made.isEmpty();
    }

    io.gatun.mpi.Op on(Datatype type) {
        return predefined != null ? predefined : userOperation(Objects.requireNonNull(function, "function"), type);
    }

    private synchronized io.gatun.mpi.Op userOperation(UserFunction body, Datatype type) {
        if (freed) {
            throw new Refusal(MPI.ERR_OP, "the operation has been freed");
        }
        io.gatun.mpi.Op op = made.get(type);
        if (op == null) {
            for (Datatype gone : made.keySet().stream().filter(Datatype::isNull).toList()) {
                Objects.requireNonNull(made.remove(gone)).close();
            }
            op = io.gatun.mpi.Op.create((in, inOut, count, _) -> apply(body, in, inOut, (int) count, type), commute);
            made.put(type, op);
        }
        return op;
    }

    private static void apply(UserFunction body, MemorySegment in, MemorySegment inOut, int count, Datatype type)
            throws MPIException {
        if (type.base == Base.BOOLEAN) {
            body.callWithArrays(in, inOut, count, type);
        } else {
            ByteOrder order = ByteOrder.nativeOrder();
            body.call(in.asByteBuffer().order(order), inOut.asByteBuffer().order(order), count, type);
        }
    }
}
