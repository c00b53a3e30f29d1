package io.gatun.mpi;

import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.op.Operator;
import io.gatun.mpi.internal.rma.AccessCalls;
import io.gatun.mpi.internal.rma.AccessCalls.Kind;
import io.gatun.mpi.internal.rma.AtomicCalls;
import io.gatun.mpi.internal.rma.Window;
import io.gatun.mpi.internal.type.Type;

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
        AccessCalls.issue(core(), Kind.PUT, origin.core, target, displacement, targetType.core, Operator.REPLACE);
    }

    /** As {@code put}, with a request. */
    default Request rPut(Buf origin, int target, long displacement) {
        return rPut(origin, target, displacement, origin.datatype());
    }

    /** As the short form, with another layout at the target. */
    default Request rPut(Buf origin, int target, long displacement, Datatype targetType) {
        return AccessCalls.request(
                core(), Kind.PUT, origin.core, Buffer.NONE, target, displacement, targetType.core, Operator.REPLACE);
    }

    /** Reads from a target into a buffer. */
    default void get(Buf result, int target, long displacement) {
        get(result, target, displacement, result.datatype());
    }

    /** As the short form, with another layout at the target. */
    default void get(Buf result, int target, long displacement, Datatype targetType) {
        AccessCalls.issue(core(), Kind.GET, result.core, target, displacement, targetType.core, Operator.NO_OP);
    }

    /** As {@code get}, with a request. */
    default Request rGet(Buf result, int target, long displacement) {
        return rGet(result, target, displacement, result.datatype());
    }

    /** As the short form, with another layout at the target. */
    default Request rGet(Buf result, int target, long displacement, Datatype targetType) {
        return AccessCalls.request(
                core(), Kind.GET, Buffer.NONE, result.core, target, displacement, targetType.core, Operator.NO_OP);
    }

    /** Combines a buffer into a target with a predefined operation, atomically for each element. */
    default void accumulate(Buf origin, int target, long displacement, Op op) {
        accumulate(origin, target, displacement, origin.datatype(), op);
    }

    /** As the short form, with another layout at the target. */
    default void accumulate(Buf origin, int target, long displacement, Datatype targetType, Op op) {
        AccessCalls.issue(core(), Kind.ACCUMULATE, origin.core, target, displacement, targetType.core, op.core);
    }

    /** As {@code accumulate}, with a request. */
    default Request rAccumulate(Buf origin, int target, long displacement, Op op) {
        return rAccumulate(origin, target, displacement, origin.datatype(), op);
    }

    /** As the short form, with another layout at the target. */
    default Request rAccumulate(Buf origin, int target, long displacement, Datatype targetType, Op op) {
        return AccessCalls.request(
                core(), Kind.ACCUMULATE, origin.core, Buffer.NONE, target, displacement, targetType.core, op.core);
    }

    /** As {@code accumulate}, and reads the earlier values. With {@link Op#NO_OP} the origin is ignored. */
    default void getAccumulate(Buf origin, Buf result, int target, long displacement, Op op) {
        getAccumulate(origin, result, target, displacement, result.datatype(), op);
    }

    /** As the short form, with another layout at the target. */
    default void getAccumulate(Buf origin, Buf result, int target, long displacement, Datatype targetType, Op op) {
        AccessCalls.getAccumulate(core(), origin.core, result.core, target, displacement, targetType.core, op.core);
    }

    /** As {@code getAccumulate}, with a request. */
    default Request rGetAccumulate(Buf origin, Buf result, int target, long displacement, Op op) {
        return rGetAccumulate(origin, result, target, displacement, result.datatype(), op);
    }

    /** As the short form, with another layout at the target. */
    default Request rGetAccumulate(Buf origin, Buf result, int target, long displacement, Datatype targetType, Op op) {
        return AccessCalls.request(
                core(), Kind.GET_ACCUMULATE, origin.core, result.core, target, displacement, targetType.core, op.core);
    }

    /** As {@code getAccumulate} for one element of a predefined type, which hardware can often do alone. */
    default void fetchAndOp(Buf origin, Buf result, int target, long displacement, Op op) {
        AtomicCalls.fetchAndOp(core(), origin.core, result.core, target, displacement, op.core);
    }

    /** Atomically reads one integer or boolean, and replaces it with {@code origin} if it equals {@code expected}. */
    default void compareAndSwap(Buf origin, Buf expected, Buf result, int target, long displacement) {
        AtomicCalls.compareAndSwap(core(), origin.core, expected.core, result.core, target, displacement);
    }

    /** Under a lock: does {@link #fetchAndOp} on a long, flushes the target, and returns the earlier value. */
    default long fetchAndOpLong(long operand, int target, long displacement, Op op) {
        return AtomicCalls.now(core(), Type.LONG, operand, 0, target, displacement, op.core);
    }

    /** Under a lock: does {@link #compareAndSwap} on a long, flushes the target, and returns the earlier value. */
    default long compareAndSwapLong(long value, long expected, int target, long displacement) {
        return AtomicCalls.now(core(), Type.LONG, value, expected, target, displacement, null);
    }

    /** Under a lock: does {@link #fetchAndOp} on an int, flushes the target, and returns the earlier value. */
    default int fetchAndOpInt(int operand, int target, long displacement, Op op) {
        return (int) AtomicCalls.now(core(), Type.INT, operand, 0, target, displacement, op.core);
    }

    /** Under a lock: does {@link #compareAndSwap} on an int, flushes the target, and returns the earlier value. */
    default int compareAndSwapInt(int value, int expected, int target, long displacement) {
        return (int) AtomicCalls.now(core(), Type.INT, value, expected, target, displacement, null);
    }

    private Window core() {
        return ((Win) this).core;
    }
}
