package mpi;

/** The layout of {@link MPI#INT2}: a value and its index. Its one instance is {@link MPI#int2}. */
public final class Int2 extends Struct {
    private final int value = addInt();
    private final int index = addInt();

    Int2() {}

    @Override
    protected Int2.Data newData() {
        return new Int2.Data();
    }

    /** A view of one pair. */
    public final class Data extends Struct.Data {
        /** Makes a view of nothing: use {@link Struct#getData(java.nio.ByteBuffer, int)}. */
        public Data() {}

        /** Returns the value. */
        public int getValue() {
            return getInt(value);
        }

        /** Returns the index. */
        public int getIndex() {
            return getInt(index);
        }

        /** Sets the value. */
        public void putValue(int v) {
            putInt(value, v);
        }

        /** Sets the index. */
        public void putIndex(int v) {
            putInt(index, v);
        }
    }
}
