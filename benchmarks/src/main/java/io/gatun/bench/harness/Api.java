package io.gatun.bench.harness;

import java.util.Locale;

/** How the Java side holds its data and hands it to Gatun. */
public enum Api {
    /** Off-heap memory, wrapped once. */
    BUFFER,
    /** Java arrays, wrapped once. */
    ARRAYS,
    /** Off-heap memory, with {@code Buf.of} in every call, and receives that return a status. */
    BUFFER_INLINE,
    /** Java arrays, with {@code Buf.of} in every call, and receives that return a status. */
    ARRAYS_INLINE,
    /** One number, passed and returned by value. */
    SCALAR;

    public boolean usesArrays() {
        return this == ARRAYS || this == ARRAYS_INLINE;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
