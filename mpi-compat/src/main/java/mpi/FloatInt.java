package mpi;

/** The layout of {@link MPI#FLOAT_INT}: a value and its index. Its one instance is {@link MPI#floatInt}. */
public final class FloatInt extends Struct {
    private final int value = addFloat();
    private final int index = addInt();

    FloatInt() {}

    @Override
    protected FloatInt.Data newData() {
        return new FloatInt.Data();
    }

    /** A view of one pair. */
    public final class Data extends Struct.Data {
        /** Makes a view of nothing: use {@link Struct#getData(java.nio.ByteBuffer, int)}. */
        public Data() {}

        /** Returns the value. */
        public float getValue() {
            return getFloat(value);
        }

        /** Returns the index. */
        public int getIndex() {
            return getInt(index);
        }

        /** Sets the value. */
        public void putValue(float v) {
            putFloat(value, v);
        }

        /** Sets the index. */
        public void putIndex(int v) {
            putInt(index, v);
        }
    }
}
