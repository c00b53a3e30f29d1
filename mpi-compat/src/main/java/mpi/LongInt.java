package mpi;

/** The layout of {@link MPI#LONG_INT}: a value and its index. Its one instance is {@link MPI#longInt}. */
public final class LongInt extends Struct {
    private final int value = addLong();
    private final int index = addInt();

    LongInt() {}

    @Override
    protected LongInt.Data newData() {
        return new LongInt.Data();
    }

    /** A view of one pair. */
    public final class Data extends Struct.Data {
        /** Makes a view of nothing: use {@link Struct#getData(java.nio.ByteBuffer, int)}. */
        public Data() {}

        /** Returns the value. */
        public long getValue() {
            return getLong(value);
        }

        /** Returns the index. */
        public int getIndex() {
            return getInt(index);
        }

        /** Sets the value. */
        public void putValue(long v) {
            putLong(value, v);
        }

        /** Sets the index. */
        public void putIndex(int v) {
            putInt(index, v);
        }
    }
}
