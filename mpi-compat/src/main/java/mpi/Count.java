package mpi;

import org.jspecify.annotations.Nullable;

/** A number of elements that may not fit an int. */
@SuppressWarnings({"rawtypes", "ComparableType"}) // The API's own signature.
public final class Count implements Comparable {
    private long count;

    /** Holds a number. */
    public Count(long count) {
        this.count = count;
    }

    /** Returns the number. */
    public long getCount() {
        return count;
    }

    /** Replaces the number. */
    public void setCount(long count) {
        this.count = count;
    }

    @Override
    public boolean equals(@Nullable Object obj) {
        return obj instanceof Count other && count == other.count;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(count);
    }

    /** Compares the numbers. Anything that is no count is greater. */
    @Override
    public int compareTo(Object obj) {
        return obj instanceof Count other ? Long.compare(count, other.count) : -1;
    }
}
