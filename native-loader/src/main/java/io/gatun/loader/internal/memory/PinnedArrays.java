package io.gatun.loader.internal.memory;

import org.jspecify.annotations.Nullable;

/** The arrays that are pinned, and how often. They are few, so it searches them in turn, and allocates nothing. */
final class PinnedArrays {
    private final @Nullable Object[] arrays;
    private final long[] addresses;
    private final long[] pins;
    private int size;

    PinnedArrays(int most) {
        arrays = new Object[most];
        addresses = new long[most];
        pins = new long[most];
    }

    /** Returns the array's address, or 0 if there is no room for another. */
    synchronized long add(Object array) {
        int at = indexOf(array);
        if (at == size) {
            long address = size < arrays.length ? CriticalArrays.get(array) : 0;
            if (address == 0) {
                return 0;
            }
            arrays[at] = array;
            addresses[at] = address;
            pins[at] = 0;
            size++;
        }
        pins[at]++;
        return addresses[at];
    }

    synchronized void remove(Object array) {
        int at = indexOf(array);
        if (--pins[at] == 0) {
            CriticalArrays.release(array, addresses[at]);
            size--;
            arrays[at] = arrays[size];
            addresses[at] = addresses[size];
            pins[at] = pins[size];
            arrays[size] = null;
        }
    }

    synchronized int size() {
        return size;
    }

    @SuppressWarnings("ReferenceEquality") // Arrays are the same memory only if they are the same object.
    private int indexOf(Object array) {
        int at = 0;
        while (at < size && arrays[at] != array) {
            at++;
        }
        return at;
    }
}
