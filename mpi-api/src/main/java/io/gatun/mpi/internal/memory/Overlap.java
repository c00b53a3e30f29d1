package io.gatun.mpi.internal.memory;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.internal.frame.Frame;
import io.gatun.mpi.internal.type.Intersection;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.internal.type.TypeMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Whether the two sides of an operation share a byte. The answer is exact, so two columns of one array are fine, and
 * it is the same whether or not they are staged.
 */
public final class Overlap {
    private Overlap() {}

    /** Returns whether two buffers start at the same byte and have the same type. */
    @SuppressWarnings("ReferenceEquality") // Identity is the usual case, and the quickest.
    public static boolean sameStart(Buffer a, Buffer b) {
        return a == b || (a.start == b.start && a.type == b.type && !areClearlyApart(a, b) && meet(a, b));
    }

    /** Returns true only if neither is {@link Buffer#IN_PLACE}, and they share no byte. */
    @SuppressWarnings("ReferenceEquality") // Arrays are the same memory only if they are the same object.
    public static boolean areClearlyApart(Buffer a, Buffer b) {
        return a.kind != Buffer.OTHER
                && b.kind != Buffer.OTHER
                && (a.base != b.base || a.start >= b.start + b.capacity || b.start >= a.start + a.capacity);
    }

    public static void refuse(Frame call, Buffer send, Buffer receive) {
        refuse(call, send, send.count, receive, receive.count);
    }

    /** Throws if the first elements of one buffer overlap the first elements of the other. */
    public static void refuse(Frame call, Buffer send, long sendCount, Buffer receive, long receiveCount) {
        if (!areClearlyApart(send, receive)) {
            refuseExactly(call, send, sendCount, receive, receiveCount);
        }
    }

    @SuppressWarnings("ReferenceEquality") // The cache is for reused buffers.
    private static void refuseExactly(Frame call, Buffer send, long sendCount, Buffer receive, long receiveCount) {
        if (send.interleaved == receive) {
            return;
        }
        if (meet(send, receive)) {
            TypeMap sent = send.type.map.repeat(sendCount, send.type.extent());
            TypeMap received = receive.type.map.repeat(receiveCount, receive.type.extent());
            if (!Intersection.between(sent.shift(send.start), received.shift(receive.start))) {
                if (sendCount == send.count && receiveCount == receive.count) {
                    send.interleaved = receive;
                }
                return;
            }
        } else if (!(holdsRow(send, receive) || holdsRow(receive, send)) || sendCount == 0 || receiveCount == 0) {
            return;
        }
        if (send.lenient) {
            send.sendFromCopy();
            return;
        }
        throw call.refuse(
                ErrorClass.BUFFER,
                "was given send and receive buffers that overlap: use separate memory, or the operation's in-place form");
    }

    /** Throws if any buffer of one side overlaps any of the other. Sides that lie apart cost only their lengths. */
    public static void refuse(Frame call, Buffer[] send, Buffer[] receive) {
        IdentityHashMap<Object, long[]> hulls = new IdentityHashMap<>();
        for (Buffer buf : receive) {
            long[] hull = hulls.computeIfAbsent(space(buf), _ -> new long[] {Long.MAX_VALUE, 0});
            hull[0] = Math.min(hull[0], buf.start);
            hull[1] = Math.max(hull[1], buf.start + buf.capacity);
        }
        for (Buffer out : send) {
            long[] hull = hulls.get(space(out));
            boolean apart = hull == null || out.start >= hull[1] || out.start + out.capacity <= hull[0];
            // A read-only segment does not tell which array it views.
            for (int i = 0; i < receive.length && (!apart || (out.readOnly && !out.isNative())); i++) {
                refuse(call, out, receive[i]);
            }
        }
    }

    /** Throws if two of the receive buffers share a byte. */
    public static void refuseAmong(Frame call, Buffer[] receive) {
        IdentityHashMap<Object, List<TypeMap>> spaces = new IdentityHashMap<>();
        for (Buffer buf : receive) {
            if (buf.payloadBytes() > 0 && !buf.lenient && !buf.readOnly) {
                spaces.computeIfAbsent(space(buf), _ -> new ArrayList<>())
                        .add(buf.type.map.repeat(buf.count, buf.type.extent()).shift(buf.start));
            }
        }
        boolean shared = false;
        for (var space : spaces.entrySet()) {
            shared |= anyShare(space.getValue()) || anyRowIn(space.getKey(), spaces.keySet());
        }
        if (shared) {
            throw call.refuse(
                    ErrorClass.BUFFER, "was given receive buffers that overlap: give each rank's data its own memory");
        }
    }

    /** Looks closely only at each group of maps whose bounds intersect. */
    private static boolean anyShare(List<TypeMap> maps) {
        maps.sort(Comparator.comparingLong(TypeMap::low));
        for (int first = 0, end; first < maps.size(); first = end) {
            long reach = maps.get(first).high();
            for (end = first + 1; end < maps.size() && maps.get(end).low() < reach; end++) {
                reach = Math.max(reach, maps.get(end).high());
            }
            if (end - first > 1 && Intersection.within(TypeMap.concat(maps.subList(first, end)))) {
                return true;
            }
        }
        return false;
    }

    private static boolean anyRowIn(Object array, Set<Object> arrays) {
        if (array instanceof Object[] rows && rows.getClass().componentType().isArray()) {
            for (Object row : rows) {
                if (arrays.contains(row) || anyRowIn(row, arrays)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Throws if {@code count} elements that are to be written share a byte, which would lose one of its values. */
    public static void refuseWithin(Frame call, Type type, long count) {
        if (!type.isDisjoint(count)) {
            throw call.refuse(
                    ErrorClass.TYPE,
                    "would write some bytes twice, because " + count + " of " + type + ", with an extent of "
                            + type.extent() + ", overlap: only a buffer that is read may do so");
        }
    }

    /** Returns the array that a buffer is in, or one value for all native memory. */
    private static Object space(Buffer buf) {
        return buf.store() != null ? buf.store().array() : Objects.requireNonNullElse(buf.array(), Overlap.class);
    }

    /** Returns whether two buffers are in the same array or address space, and their bounds intersect. */
    @SuppressWarnings("ReferenceEquality") // Arrays are the same memory only if they are the same object.
    private static boolean meet(Buffer a, Buffer b) {
        boolean bounds = a.start < b.start + b.capacity && b.start < a.start + a.capacity;
        if (a.store() != null || b.store() != null) {
            return bounds
                    && a.store() != null
                    && b.store() != null
                    && a.store().array() == b.store().array();
        }
        if (a.array() != null && b.array() != null) {
            return bounds && a.array() == b.array();
        }
        if (a.isNative() || b.isNative()) {
            return bounds && a.isNative() == b.isNative();
        }
        return bounds && a.memory().asOverlappingSlice(b.memory()).isPresent();
    }

    private static boolean holdsRow(Buffer nested, Buffer row) {
        if (nested.store() == null || row.isNative()) {
            return false;
        }
        Object array = row.store() != null ? row.store().array() : row.array();
        return array != null && nested.store().contains(array);
    }
}
