package mpi;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * The body of an {@link Op}. Override one of the two methods. If it throws, its trace is printed and the job is aborted.
 */
public abstract class UserFunction {
    /** For subclasses. */
    public UserFunction() {}

    /** Combines {@code count} elements of {@code inVec} into {@code inOutVec}, both arrays of the type's primitive. */
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) throws MPIException {
        throw new UnsupportedOperationException(getClass().getName() + " must override a call method for " + datatype);
    }

    /**
     * Combines the elements where they lie, with no copy. The buffers are in native order and valid only during the
     * call, and {@code in} is read-only. It is never called for booleans.
     */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        callWithArrays(Buffers.memory(in), Buffers.memory(inOut), count, datatype);
    }

    final void callWithArrays(MemorySegment in, MemorySegment inOut, int count, Datatype datatype) throws MPIException {
        int length = Math.multiplyExact(count, datatype.getExtent());
        Object result = datatype.base.read(inOut, length);
        call(datatype.base.read(in, length), result, count, datatype);
        datatype.base.write(result, inOut);
    }
}
