package mpi;

import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The type of a buffer's elements. Its size, extent and bounds are counted in its base primitive: that of the type it
 * was made from, and bytes for a struct or a pair.
 */
public final class Datatype implements Freeable, Cloneable {
    final Base base;

    private final io.gatun.mpi.Datatype core;
    private final Attributes attributes;
    private String name;
    private boolean isNull;

    /** A predefined type. */
    Datatype(io.gatun.mpi.Datatype core, Base base, String name) {
        this(core, base, new Attributes(Attributes.Kind.DATATYPE));
        this.name = name;
    }

    private Datatype(io.gatun.mpi.Datatype core, Base base, Attributes attributes) {
        this.core = core;
        this.base = base;
        this.attributes = attributes;
        this.name = "";
    }

    static Datatype none() {
        Datatype none = new Datatype(io.gatun.mpi.Datatype.BYTE, Base.BYTE, "MPI_DATATYPE_NULL");
        none.isNull = true;
        return none;
    }

    private static Datatype derive(Base base, Supplier<io.gatun.mpi.Datatype> constructor) throws MPIException {
        return new Datatype(ErrorScope.global().get(constructor), base, "");
    }

    io.gatun.mpi.Datatype core() {
        if (isNull) {
            throw new Refusal(MPI.ERR_TYPE, "the datatype is MPI.DATATYPE_NULL, or has been freed");
        }
        return core;
    }

    /** Returns whether this is a predefined type with no padding. */
    boolean isPlain() {
        return !isNull && core.isPredefined() && core.size() == core.extent();
    }

    long extentBytes() {
        return core.extent();
    }

    /** Returns the offset just past the last byte of some elements. */
    long span(long count) {
        return count <= 0 ? 0 : core.trueLowerBound() + core.trueExtent() + (count - 1) * core.extent();
    }

    /** Returns the count, or as many elements as lie within the bytes if that is fewer. */
    long fitting(int count, long bytes) {
        if (span(count) <= bytes || core.extent() <= 0) {
            return count;
        }
        return span(1) > bytes ? 0 : (bytes - span(1)) / core.extent() + 1;
    }

    private int inBase(long bytes) {
        return Refusal.undefinedUnlessInt(bytes / base.size);
    }

    /** Returns the lower bound. */
    public int getLb() throws MPIException {
        return inBase(core.lowerBound());
    }

    /** Returns the distance from one element to the next. */
    public int getExtent() throws MPIException {
        return inBase(core.extent());
    }

    /** Returns the offset of the first data. */
    public int getTrueLb() throws MPIException {
        return inBase(core.trueLowerBound());
    }

    /** Returns the distance from the first data to just past the last. */
    public int getTrueExtent() throws MPIException {
        return inBase(core.trueExtent());
    }

    /** Returns the amount of data in one element. */
    public int getSize() throws MPIException {
        return inBase(ErrorScope.global().get(this::core).size());
    }

    /** Only checks the type, since every type is ready when it is made. */
    public void commit() throws MPIException {
        io.gatun.mpi.Datatype _ = ErrorScope.global().get(this::core);
    }

    @Override
    public void free() throws MPIException {
        ErrorScope.global().run(() -> {
            if (!isNull && core.isPredefined()) {
                throw new Refusal(MPI.ERR_TYPE, "a predefined datatype cannot be freed");
            }
            core.close();
            isNull = true;
        });
    }

    /** Returns whether this is {@link MPI#DATATYPE_NULL}, or has been freed. */
    public boolean isNull() {
        return isNull;
    }

    /** As {@link #dup}. */
    @Override
    public Datatype clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw ErrorScope.unchecked(e);
        }
    }

    /** Returns a copy, with the same attributes. */
    public Datatype dup() throws MPIException {
        return new Datatype(ErrorScope.global().get(() -> core().dup()), base, attributes.copy());
    }

    /** Returns {@code count} elements side by side. */
    public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
        return derive(oldType.base, () -> oldType.core().contiguous(count));
    }

    /** Returns blocks that start {@code stride} elements apart. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return derive(oldType.base, () -> oldType.core().vector(count, blockLength, stride));
    }

    /** Returns blocks that start {@code stride} bytes apart. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return derive(oldType.base, () -> oldType.core().hVector(count, blockLength, stride));
    }

    /** Returns a block for each length, at a displacement in elements. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        int blocks = blockLengths.length;
        return derive(
                oldType.base, () -> oldType.core().indexed(first(blocks, blockLengths), first(blocks, displacements)));
    }

    /** Returns a block for each length, at a displacement in bytes. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        int blocks = blockLengths.length;
        return derive(
                oldType.base, () -> oldType.core().hIndexed(first(blocks, blockLengths), first(blocks, displacements)));
    }

    /** Returns a block for each length, of its own type, at a displacement in bytes. */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
        int blocks = blockLengths.length;
        return derive(
                Base.BYTE,
                () -> io.gatun.mpi.Datatype.struct(
                        first(blocks, blockLengths),
                        first(blocks, displacements),
                        Arrays.stream(types).limit(blocks).map(Datatype::core).toArray(io.gatun.mpi.Datatype[]::new)));
    }

    /** Returns a type with other bounds, which are in bytes. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
        return derive(oldType.base, () -> oldType.core().resized(lb, extent));
    }

    private static long[] first(int most, int[] values) {
        return Arrays.stream(values).limit(most).asLongStream().toArray();
    }

    /** Sets the name. */
    public void setName(String name) throws MPIException {
        commit();
        this.name = name;
    }

    /** Returns the name, which for a derived type is empty until it is set. */
    public String getName() throws MPIException {
        return name;
    }

    /** Returns a new key for attributes of datatypes. */
    public static int createKeyval() throws MPIException {
        return Attributes.createKey(Attributes.Kind.DATATYPE);
    }

    /** Frees a key. */
    public static void freeKeyval(int keyval) throws MPIException {
        Attributes.freeKey(Attributes.Kind.DATATYPE, keyval);
    }

    /** Keeps a copy of a serializable value. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        attributes.set(ErrorScope.global(), keyval, value);
    }

    /** Returns a copy of the value, or null if there is none. */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        return attributes.get(ErrorScope.global(), keyval);
    }

    /** Removes the value. */
    public void deleteAttr(int keyval) throws MPIException {
        attributes.delete(ErrorScope.global(), keyval);
    }

    @Override
    public String toString() {
        return name.isEmpty() ? core.toString() : name;
    }
}
