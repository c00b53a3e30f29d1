package mpi;

/** The layout of {@link MPI#SHORT_INT}: a value and its index. Its one instance is {@link MPI#shortInt}. */
public final class ShortInt extends Struct {
    private final int value = addShort();
    private final int index = setOffset(Integer.BYTES).addInt();

    ShortInt() {}

    @Override
    protected ShortInt.Data newData() {
        return new ShortInt.Data();
    }

    /** A view of one pair. */
    public final class Data extends Struct.Data {
        /** Makes a view of nothing: use {@link Struct#getData(java.nio.ByteBuffer, int)}. */
        public Data() {}

        /** Returns the value. */
        public short getValue() {
            return getShort(value);
        }

        /** Returns the index. */
        public int getIndex() {
            return getInt(index);
        }

        /** Sets the value. */
        public void putValue(short v) {
            putShort(value, v);
        }

        /** Sets the index. */
        public void putIndex(int v) {
            putInt(index, v);
        }
    }
}
