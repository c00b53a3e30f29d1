package mpi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a C struct. A subclass adds its fields in order, with no padding but what {@link #setOffset} asks for,
 * and names them in a subclass of {@link Data}. Offsets and the extent are in bytes. The first use fixes the layout.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // The API's own signatures.
public abstract class Struct {
    private static final ByteBuffer NOWHERE = ByteBuffer.allocate(0);

    private record Field(Datatype type, int offset, int length) {}

    private final List<Field> fields = new ArrayList<>();
    private int end;
    private volatile @Nullable Datatype type;

    /** For subclasses. */
    public Struct() {}

    /** Returns the distance from one struct to the next, with the padding that MPI adds. */
    public final int getExtent() throws MPIException {
        return getType().getExtent();
    }

    /** Returns the datatype of one struct. */
    public final Datatype getType() throws MPIException {
        Datatype known = type;
        return known != null ? known : fix();
    }

    private synchronized Datatype fix() throws MPIException {
        Datatype known = type;
        if (known == null) {
            known = Datatype.createStruct(
                    fields.stream().mapToInt(Field::length).toArray(),
                    fields.stream().mapToInt(Field::offset).toArray(),
                    fields.stream().map(Field::type).toArray(Datatype[]::new));
            type = known;
        }
        return known;
    }

    /** Returns a new instance of the subclass's view. */
    protected abstract Data newData();

    /** Views the first struct. The buffer must be in native order. */
    public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
        return getData(buffer, 0);
    }

    /** Views one struct. The buffer must be in native order. */
    public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
        return viewAt(buffer, Math.multiplyExact(index, getExtent()));
    }

    /** Views the first struct. */
    public final <T extends Data> T getData(byte[] array) throws MPIException {
        return getData(array, 0);
    }

    /** Views one struct. */
    public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
        return getData(MPI.slice(array, 0), index);
    }

    @SuppressWarnings("unchecked") // The caller names the class that newData makes.
    private <T extends Data> T viewAt(ByteBuffer buffer, int start) {
        Data data = newData();
        data.buffer = buffer;
        data.start = start;
        return (T) data;
    }

    /** Pads the struct, so that the next field starts at this offset. */
    public final Struct setOffset(int offset) {
        requireOpen();
        if (offset < end) {
            throw new IllegalArgumentException(
                    "Offset " + offset + " lies inside the fields so far, which end at " + end + ".");
        }
        end = offset;
        return this;
    }

    /** Adds a field, and returns its offset. */
    public final int addByte() {
        return addByte(1);
    }

    /** Adds an array field, and returns its offset. */
    public final int addByte(int length) {
        return add(MPI.BYTE, length);
    }

    /** Adds a field, and returns its offset. */
    public final int addChar() {
        return addChar(1);
    }

    /** Adds an array field, and returns its offset. */
    public final int addChar(int length) {
        return add(MPI.CHAR, length);
    }

    /** Adds a field, and returns its offset. */
    public final int addShort() {
        return addShort(1);
    }

    /** Adds an array field, and returns its offset. */
    public final int addShort(int length) {
        return add(MPI.SHORT, length);
    }

    /** Adds a field, and returns its offset. */
    public final int addInt() {
        return addInt(1);
    }

    /** Adds an array field, and returns its offset. */
    public final int addInt(int length) {
        return add(MPI.INT, length);
    }

    /** Adds a field, and returns its offset. */
    public final int addLong() {
        return addLong(1);
    }

    /** Adds an array field, and returns its offset. */
    public final int addLong(int length) {
        return add(MPI.LONG, length);
    }

    /** Adds a field, and returns its offset. */
    public final int addFloat() {
        return addFloat(1);
    }

    /** Adds an array field, and returns its offset. */
    public final int addFloat(int length) {
        return add(MPI.FLOAT, length);
    }

    /** Adds a field, and returns its offset. */
    public final int addDouble() {
        return addDouble(1);
    }

    /** Adds an array field, and returns its offset. */
    public final int addDouble(int length) {
        return add(MPI.DOUBLE, length);
    }

    /** Adds a nested struct, and returns its offset. */
    public final int addStruct(Struct struct) throws MPIException {
        return addStruct(struct, 1);
    }

    /** Adds an array of nested structs, and returns its offset. */
    public final int addStruct(Struct struct, int length) throws MPIException {
        return add(struct.getType(), length);
    }

    /** Adds a field of any datatype, and returns its offset. */
    public final int addData(Datatype type) throws MPIException {
        return addData(type, 1);
    }

    /** Adds an array field of any datatype, and returns its offset. */
    public final int addData(Datatype type, int length) throws MPIException {
        type.commit();
        return add(type, length);
    }

    private int add(Datatype element, int length) {
        requireOpen();
        Field field = new Field(element, end, length);
        end = Math.toIntExact(end + length * element.extentBytes());
        fields.add(field);
        return field.offset;
    }

    private void requireOpen() {
        if (type != null) {
            throw new AssertionError("This struct is already in use, so its layout cannot change.");
        }
    }

    private boolean has(Datatype element, int offset, int index) {
        return fields.stream()
                .anyMatch(f -> f.offset == offset && f.type.equals(element) && index >= 0 && index < f.length);
    }

    /** A view of one struct. A field is named by the offset that adding it returned; assertions check its type. */
    public abstract class Data {
        private ByteBuffer buffer = NOWHERE;
        private int start;

        /** For subclasses. */
        public Data() {}

        /** Returns a buffer that starts at this struct. */
        public final ByteBuffer getBuffer() {
            return from(start);
        }

        private ByteBuffer from(int position) {
            return position == 0 ? buffer : MPI.slice(buffer, position);
        }

        private int locate(Datatype element, int field, int index) {
            assert has(element, field, index)
                    : "the field at offset " + field + " has no element " + index + " of " + element;
            return start + field + index * (int) element.extentBytes();
        }

        /** Reads a field. */
        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        /** Reads an element of an array field. */
        protected final byte getByte(int field, int index) {
            return buffer.get(locate(MPI.BYTE, field, index));
        }

        /** Writes a field. */
        protected final void putByte(int field, byte v) {
            putByte(field, 0, v);
        }

        /** Writes an element of an array field. */
        protected final void putByte(int field, int index, byte v) {
            buffer.put(locate(MPI.BYTE, field, index), v);
        }

        /** Reads a field. */
        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        /** Reads an element of an array field. */
        protected final char getChar(int field, int index) {
            return buffer.getChar(locate(MPI.CHAR, field, index));
        }

        /** Writes a field. */
        protected final void putChar(int field, char v) {
            putChar(field, 0, v);
        }

        /** Writes an element of an array field. */
        protected final void putChar(int field, int index, char v) {
            buffer.putChar(locate(MPI.CHAR, field, index), v);
        }

        /** Reads a field. */
        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        /** Reads an element of an array field. */
        protected final short getShort(int field, int index) {
            return buffer.getShort(locate(MPI.SHORT, field, index));
        }

        /** Writes a field. */
        protected final void putShort(int field, short v) {
            putShort(field, 0, v);
        }

        /** Writes an element of an array field. */
        protected final void putShort(int field, int index, short v) {
            buffer.putShort(locate(MPI.SHORT, field, index), v);
        }

        /** Reads a field. */
        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        /** Reads an element of an array field. */
        protected final int getInt(int field, int index) {
            return buffer.getInt(locate(MPI.INT, field, index));
        }

        /** Writes a field. */
        protected final void putInt(int field, int v) {
            putInt(field, 0, v);
        }

        /** Writes an element of an array field. */
        protected final void putInt(int field, int index, int v) {
            buffer.putInt(locate(MPI.INT, field, index), v);
        }

        /** Reads a field. */
        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        /** Reads an element of an array field. */
        protected final long getLong(int field, int index) {
            return buffer.getLong(locate(MPI.LONG, field, index));
        }

        /** Writes a field. */
        protected final void putLong(int field, long v) {
            putLong(field, 0, v);
        }

        /** Writes an element of an array field. */
        protected final void putLong(int field, int index, long v) {
            buffer.putLong(locate(MPI.LONG, field, index), v);
        }

        /** Reads a field. */
        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        /** Reads an element of an array field. */
        protected final float getFloat(int field, int index) {
            return buffer.getFloat(locate(MPI.FLOAT, field, index));
        }

        /** Writes a field. */
        protected final void putFloat(int field, float v) {
            putFloat(field, 0, v);
        }

        /** Writes an element of an array field. */
        protected final void putFloat(int field, int index, float v) {
            buffer.putFloat(locate(MPI.FLOAT, field, index), v);
        }

        /** Reads a field. */
        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        /** Reads an element of an array field. */
        protected final double getDouble(int field, int index) {
            return buffer.getDouble(locate(MPI.DOUBLE, field, index));
        }

        /** Writes a field. */
        protected final void putDouble(int field, double v) {
            putDouble(field, 0, v);
        }

        /** Writes an element of an array field. */
        protected final void putDouble(int field, int index, double v) {
            buffer.putDouble(locate(MPI.DOUBLE, field, index), v);
        }

        /** Views a nested struct. */
        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        /** Views an element of an array of nested structs. */
        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field, int index) {
            Struct nested = struct;
            Datatype element = Objects.requireNonNull(nested.type, "the struct was not added with addStruct");
            return nested.viewAt(buffer, locate(element, field, index));
        }

        /** Returns a buffer that starts at a field. */
        protected final ByteBuffer getBuffer(Datatype type, int field) {
            return from(locate(type, field, 0));
        }

        /** Returns a buffer that starts at an element of an array field. */
        protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
            return from(locate(type, field, index));
        }
    }
}
