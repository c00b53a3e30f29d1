package io.gatun.mpi;

import io.gatun.mpi.Accesses.Kind;

/**
 * Reads and writes a target rank's part of a window, at a displacement that counts that part's elements. An access
 * needs an epoch, and is complete when {@link Synchronization} says so: leave its buffers alone until then. One that
 * would leave the target's part throws. The target may be {@link Mpi#PROC_NULL}.
 *
 * <p>The data lies at the target as it does in the buffer, unless a {@code targetType} gives it another layout. The
 * forms that start with r need a lock, and are complete here, though perhaps not at the target, when their request is.
 */
public sealed interface RemoteAccess permits Win {
    /** Writes a buffer to a target. */
    default void put(Buf origin, int target, long displacement) {
        put(origin, target, displacement, origin.datatype());
    }

    /** As the short form, with another layout at the target. */
    default void put(Buf origin, int target, long displacement, Datatype targetType) {
        Accesses.issue((Win) this, Kind.PUT, origin, Buf.NONE, target, displacement, targetType, Op.REPLACE);
    }

    /** As {@code put}, with a request. */
    default Request rPut(Buf origin, int target, long displacement) {
        return rPut(origin, target, displacement, origin.datatype());
    }

    /** As the short form, with another layout at the target. */
    default Request rPut(Buf origin, int target, long displacement, Datatype targetType) {
        return Accesses.request((Win) this, Kind.PUT, origin, Buf.NONE, target, displacement, targetType, Op.REPLACE);
    }

    /** Reads from a target into a buffer. */
    default void get(Buf result, int target, long displacement) {
        get(result, target, displacement, result.datatype());
    }

    /** As the short form, with another layout at the target. */
    default void get(Buf result, int target, long displacement, Datatype targetType) {
        Accesses.issue((Win) this, Kind.GET, Buf.NONE, result, target, displacement, targetType, Op.NO_OP);
    }

    /** As {@code get}, with a request. */
    default Request rGet(Buf result, int target, long displacement) {
        return rGet(result, target, displacement, result.datatype());
    }

    /** As the short form, with another layout at the target. */
    default Request rGet(Buf result, int target, long displacement, Datatype targetType) {
        return Accesses.request((Win) this, Kind.GET, Buf.NONE, result, target, displacement, targetType, Op.NO_OP);
    }

    /** Combines a buffer into a target with a predefined operation, atomically for each element. */
    default void accumulate(Buf origin, int target, long displacement, Op op) {
        accumulate(origin, target, displacement, origin.datatype(), op);
    }

    /** As the short form, with another layout at the target. */
    default void accumulate(Buf origin, int target, long displacement, Datatype targetType, Op op) {
        Accesses.issue((Win) this, Kind.ACCUMULATE, origin, Buf.NONE, target, displacement, targetType, op);
    }

    /** As {@code accumulate}, with a request. */
    default Request rAccumulate(Buf origin, int target, long displacement, Op op) {
        return rAccumulate(origin, target, displacement, origin.datatype(), op);
    }

    /** As the short form, with another layout at the target. */
    default Request rAccumulate(Buf origin, int target, long displacement, Datatype targetType, Op op) {
        return Accesses.request((Win) this, Kind.ACCUMULATE, origin, Buf.NONE, target, displacement, targetType, op);
    }

    /** As {@code accumulate}, and reads the earlier values. With {@link Op#NO_OP} the origin is ignored. */
    default void getAccumulate(Buf origin, Buf result, int target, long displacement, Op op) {
        getAccumulate(origin, result, target, displacement, result.datatype(), op);
    }

    /** As the short form, with another layout at the target. */
    default void getAccumulate(Buf origin, Buf result, int target, long displacement, Datatype targetType, Op op) {
        Accesses.issue((Win) this, Kind.GET_ACCUMULATE, origin, result, target, displacement, targetType, op);
    }

    /** As {@code getAccumulate}, with a request. */
    default Request rGetAccumulate(Buf origin, Buf result, int target, long displacement, Op op) {
        return rGetAccumulate(origin, result, target, displacement, result.datatype(), op);
    }

    /** As the short form, with another layout at the target. */
    default Request rGetAccumulate(Buf origin, Buf result, int target, long displacement, Datatype targetType, Op op) {
        return Accesses.request((Win) this, Kind.GET_ACCUMULATE, origin, result, target, displacement, targetType, op);
    }

    /** As {@code getAccumulate} for one element of a predefined type, which hardware can often do alone. */
    default void fetchAndOp(Buf origin, Buf result, int target, long displacement, Op op) {
        Atomics.fetchAndOp((Win) this, origin, result, target, displacement, op);
    }

    /** Atomically reads one integer or boolean, and replaces it with {@code origin} if it equals {@code expected}. */
    default void compareAndSwap(Buf origin, Buf expected, Buf result, int target, long displacement) {
        Atomics.compareAndSwap((Win) this, origin, expected, result, target, displacement);
    }

    /** Under a lock: does {@link #fetchAndOp} on a long, flushes the target, and returns the earlier value. */
    default long fetchAndOpLong(long operand, int target, long displacement, Op op) {
        return Atomics.now((Win) this, Datatype.LONG, operand, 0, target, displacement, op);
    }

    /** Under a lock: does {@link #compareAndSwap} on a long, flushes the target, and returns the earlier value. */
    default long compareAndSwapLong(long value, long expected, int target, long displacement) {
        return Atomics.now((Win) this, Datatype.LONG, value, expected, target, displacement, null);
    }

    /** Under a lock: does {@link #fetchAndOp} on an int, flushes the target, and returns the earlier value. */
    default int fetchAndOpInt(int operand, int target, long displacement, Op op) {
        return (int) Atomics.now((Win) this, Datatype.INT, operand, 0, target, displacement, op);
    }

    /** Under a lock: does {@link #compareAndSwap} on an int, flushes the target, and returns the earlier value. */
    default int compareAndSwapInt(int value, int expected, int target, long displacement) {
        return (int) Atomics.now((Win) this, Datatype.INT, value, expected, target, displacement, null);
    }
}
