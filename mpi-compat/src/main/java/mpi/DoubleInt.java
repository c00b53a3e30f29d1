package mpi;

/** The layout of {@link MPI#DOUBLE_INT}: a value and its index. Its one instance is {@link MPI#doubleInt}. */
public final class DoubleInt extends Struct {
    private final int value = addDouble();
    private final int index = addInt();

    DoubleInt() {}

    @Override
    protected DoubleInt.Data newData() {
        return new DoubleInt.Data();
    }

    /** A view of one pair. */
    public final class Data extends Struct.Data {
        /** Makes a view of nothing: use {@link Struct#getData(java.nio.ByteBuffer, int)}. */
        public Data() {}

        /** Returns the value. */
        public double getValue() {
            return getDouble(value);
        }

        /** Returns the index. */
        public int getIndex() {
            return getInt(index);
        }

        /** Sets the value. */
        public void putValue(double v) {
            putDouble(value, v);
        }

        /** Sets the index. */
        public void putIndex(int v) {
            putInt(index, v);
        }
    }
}
