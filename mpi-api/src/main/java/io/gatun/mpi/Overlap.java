package io.gatun.mpi;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * Whether the two sides of an operation share a byte. The answer is exact, so two columns of one array are fine, and
 * it is the same whether or not they are staged.
 */
final class Overlap {
    private Overlap() {}

    /** Returns whether two buffers start at the same byte and have the same type. */
    @SuppressWarnings("ReferenceEquality") // Identity is the usual case, and the quickest.
    static boolean sameStart(Buf a, Buf b) {
        return a == b || (a.type.equals(b.type) && meet(a, b) && a.start() == b.start());
    }

    static void refuse(Call call, Buf send, Buf receive) {
        refuse(call, send, send.count, receive, receive.count);
    }

    /** Throws if the first elements of one buffer overlap the first elements of the other. */
    @SuppressWarnings("ReferenceEquality") // The cache is for reused buffers.
    static void refuse(Call call, Buf send, long sendCount, Buf receive, long receiveCount) {
        if (send.interleaved == receive) {
            return;
        }
        if (meet(send, receive)) {
            TypeMap sent = send.type.map.repeat(sendCount, send.type.extent());
            TypeMap received = receive.type.map.repeat(receiveCount, receive.type.extent());
            if (!intersect(sent.shift(send.start()), received.shift(receive.start()))) {
                if (sendCount == send.count && receiveCount == receive.count) {
                    send.interleaved = receive;
                }
                return;
            }
        } else if (!(holdsRow(send, receive) || holdsRow(receive, send)) || sendCount == 0 || receiveCount == 0) {
            return;
        }
        if (send.lenient) {
            send.sentFromCopy = true;
            return;
        }
        throw call.refuse(
                ErrorClass.BUFFER,
                "was given send and receive buffers that overlap: use separate memory, or the operation's in-place form");
    }

    /** Throws if any buffer of one side overlaps any of the other. Sides that lie apart cost only their lengths. */
    static void refuse(Call call, Buf[] send, Buf[] receive) {
        IdentityHashMap<Object, long[]> hulls = new IdentityHashMap<>();
        for (Buf buf : receive) {
            long[] hull = hulls.computeIfAbsent(space(buf), _ -> new long[] {Long.MAX_VALUE, 0});
            hull[0] = Math.min(hull[0], buf.start());
            hull[1] = Math.max(hull[1], buf.start() + buf.capacity);
        }
        for (Buf out : send) {
            long[] hull = hulls.get(space(out));
            boolean apart = hull == null || out.start() >= hull[1] || out.start() + out.capacity <= hull[0];
            // A read-only segment does not tell which array it views.
            for (int i = 0; i < receive.length && (!apart || (out.isReadOnly() && !out.isNative())); i++) {
                refuse(call, out, receive[i]);
            }
        }
    }

    /** Returns the array that a buffer is in, or one value for all native memory. */
    private static Object space(Buf buf) {
        return buf.store != null ? buf.store.array() : Objects.requireNonNullElse(buf.array(), Overlap.class);
    }

    /** Returns whether two buffers are in the same array or address space, and their bounds intersect. */
    @SuppressWarnings("ReferenceEquality") // Arrays are the same memory only if they are the same object.
    private static boolean meet(Buf a, Buf b) {
        boolean bounds = a.start() < b.start() + b.capacity && b.start() < a.start() + a.capacity;
        if (a.store != null || b.store != null) {
            return bounds && a.store != null && b.store != null && a.store.array() == b.store.array();
        }
        if (a.elements != null && b.elements != null) {
            return bounds && a.elements == b.elements;
        }
        if (a.isNative() || b.isNative()) {
            return bounds && a.isNative() == b.isNative();
        }
        return bounds && a.memory().asOverlappingSlice(b.memory()).isPresent();
    }

    private static boolean holdsRow(Buf nested, Buf row) {
        if (nested.store == null || row.isNative()) {
            return false;
        }
        Object array = row.store != null ? row.store.array() : row.array();
        return array != null && nested.store.contains(array);
    }

    static boolean intersect(TypeMap a, TypeMap b) {
        if (a.size() == 0 || b.size() == 0 || a.high() <= b.low() || b.high() <= a.low()) {
            return false;
        }
        if (a.dense() && b.dense()) {
            return true;
        }
        if (!isRegular(a) || !isRegular(b)) {
            return sweep(a, b);
        }
        if (a instanceof TypeMap.Repeat x && b instanceof TypeMap.Repeat y && x.stride() == y.stride()) {
            // Only the difference of the two indices matters.
            TypeMap first = y.each().shift(y.offset());
            return anyCopy(x, 1 - y.count(), x.count() - 1, first);
        }
        TypeMap.Repeat coarser = coarser(a, b);
        return anyCopy(coarser, 0, coarser.count() - 1, coarser.equals(a) ? b : a);
    }

    private static boolean isRegular(TypeMap map) {
        return map.dense() || (map instanceof TypeMap.Repeat repeat && isRegular(repeat.each()));
    }

    private static TypeMap.Repeat coarser(TypeMap a, TypeMap b) {
        boolean first = !a.dense()
                && (b.dense() || Math.abs(((TypeMap.Repeat) a).stride()) >= Math.abs(((TypeMap.Repeat) b).stride()));
        return (TypeMap.Repeat) (first ? a : b);
    }

    /** Tries the copies {@code from} to {@code to} of a repeat, but only those within the bounds of the other map. */
    private static boolean anyCopy(TypeMap.Repeat repeat, long from, long to, TypeMap other) {
        TypeMap each = repeat.each().shift(repeat.offset());
        long stride = repeat.stride();
        if (stride == 0) {
            return intersect(each, other);
        }
        long one = Math.floorDiv(other.low() - each.high(), stride);
        long another = Math.floorDiv(other.high() - each.low(), stride);
        long last = Math.min(to, Math.max(one, another));
        for (long i = Math.max(from, Math.min(one, another)); i <= last; i++) {
            if (intersect(each.shift(i * stride), other)) {
                return true;
            }
        }
        return false;
    }

    /** Lists the stretches of both maps, and walks them in order. */
    private static boolean sweep(TypeMap a, TypeMap b) {
        long[][] x = stretches(a);
        long[][] y = stretches(b);
        for (int i = 0, j = 0; i < x[0].length && j < y[0].length; ) {
            if (x[1][i] <= y[0][j]) {
                i++;
            } else if (y[1][j] <= x[0][i]) {
                j++;
            } else {
                return true;
            }
        }
        return false;
    }

    /** Returns the starts and the ends. Sorting each alone pairs them anew, but covers the same bytes. */
    private static long[][] stretches(TypeMap map) {
        LongStream.Builder starts = LongStream.builder();
        LongStream.Builder ends = LongStream.builder();
        list(map, 0, starts, ends);
        long[][] both = {starts.build().toArray(), ends.build().toArray()};
        Arrays.sort(both[0]);
        Arrays.sort(both[1]);
        return both;
    }

    private static void list(TypeMap map, long at, LongStream.Builder starts, LongStream.Builder ends) {
        if (map instanceof TypeMap.Repeat repeat && !map.dense()) {
            for (long i = 0; i < repeat.count(); i++) {
                list(repeat.each(), at + repeat.offset() + i * repeat.stride(), starts, ends);
            }
        } else if (map instanceof TypeMap.Parts parts && !map.dense()) {
            for (TypeMap part : parts.parts()) {
                list(part, at + parts.offset(), starts, ends);
            }
        } else {
            starts.add(at + map.low());
            ends.add(at + map.high());
        }
    }
}
