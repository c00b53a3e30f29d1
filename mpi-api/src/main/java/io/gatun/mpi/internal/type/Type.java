package io.gatun.mpi.internal.type;

import static io.gatun.mpi.raw.mpi_h.MPI_Type_commit;
import static io.gatun.mpi.raw.mpi_h.MPI_Type_get_extent;

import io.gatun.mpi.Datatype;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.frame.Frame;
import io.gatun.mpi.internal.frame.HandleCount;
import io.gatun.mpi.internal.frame.SharedHandle;
import io.gatun.mpi.raw.mpi_h;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A datatype: its map and bounds in Java, and the native types that stand for it. */
public final class Type extends SharedHandle {
    /** Every type that native code has been given, so that a user operation can be told which it is working on. */
    private static final Map<Long, Type> BY_HANDLE = new ConcurrentHashMap<>();

    public static final Type BYTE = new Type(BasicType.BYTE);
    public static final Type SHORT = new Type(BasicType.SHORT);
    public static final Type CHAR = new Type(BasicType.CHAR);
    public static final Type INT = new Type(BasicType.INT);
    public static final Type LONG = new Type(BasicType.LONG);
    public static final Type FLOAT = new Type(BasicType.FLOAT);
    public static final Type DOUBLE = new Type(BasicType.DOUBLE);
    public static final Type BOOLEAN = new Type(BasicType.BOOLEAN);
    public static final Type UNSIGNED_BYTE = new Type(BasicType.UNSIGNED_BYTE);
    public static final Type UNSIGNED_SHORT = new Type(BasicType.UNSIGNED_SHORT);
    public static final Type UNSIGNED_INT = new Type(BasicType.UNSIGNED_INT);
    public static final Type UNSIGNED_LONG = new Type(BasicType.UNSIGNED_LONG);
    public static final Type LONG_DOUBLE = new Type(BasicType.LONG_DOUBLE);
    public static final Type FLOAT_COMPLEX = new Type(BasicType.FLOAT_COMPLEX);
    public static final Type DOUBLE_COMPLEX = new Type(BasicType.DOUBLE_COMPLEX);
    public static final Type PACKED = new Type(BasicType.PACKED);
    public static final Type SHORT_INT = new Type("SHORT_INT", BasicType.SHORT);
    public static final Type INT_INT = new Type("INT_INT", BasicType.INT);
    public static final Type LONG_INT = new Type("LONG_INT", BasicType.LONG);
    public static final Type FLOAT_INT = new Type("FLOAT_INT", BasicType.FLOAT);
    public static final Type DOUBLE_INT = new Type("DOUBLE_INT", BasicType.DOUBLE);

    public final TypeMap map;
    /** Null for a derived type. */
    public final BasicType.@Nullable Family family;

    /** Zero, which is no datatype in any ABI, until a predefined type's first use. */
    public long usable;

    /** The handle of a predefined type of one number, from its first use on, and otherwise 0. */
    public long plainHandle;

    /** For sets of types: a bit of its own for a predefined type of one number, and otherwise 0. */
    public final int bit;

    /** What the layer above keeps for packing this type. */
    public volatile @Nullable Object packing;

    /** Found on first use. A race only repeats the work. */
    private @Nullable Boolean mispacked;

    private String label;
    private boolean ownedByGatun;
    public final long size;

    /** If elements lie end to end and their size is a power of two, its logarithm, and otherwise -1. */
    public final int shift;

    private final long extent;
    private final boolean contiguous;
    /** A predefined type's value, or a pair's. */
    private final @Nullable BasicType value;

    private final long derived;
    private final @Nullable Recipe contents;
    public final Bounds bounds;
    final Nesting nesting;
    /** See {@link Signatures}. */
    final TypeMap unit;
    /** How many of {@link #denseHandle} carry one element. */
    public final long units;

    /** The most elements that are known to share no byte. A race only repeats the work. */
    private long disjointElements;

    // Native forms, made on first use. Written under the lock of this.
    private volatile long gapless;
    private long gaplessElement;
    private volatile long flat;

    private volatile @Nullable Datatype facade;

    private Type(BasicType basic) {
        this(basic.name(), new TypeMap.Run(basic, 0, basic.size), Bounds.of(basic), basic, basic.family);
    }

    private Type(String name, BasicType value) {
        this(name, pairOf(value), boundsOfPair(value), value, BasicType.Family.PAIR);
    }

    private Type(String label, TypeMap map, Bounds bounds, BasicType value, BasicType.Family family) {
        this(label, map, bounds, Signatures.unitOf(map), Nesting.PREDEFINED, value, family, 0, null);
    }

    @SuppressWarnings("EnumOrdinal") // A bit in a set that never leaves the process.
    private Type(
            String label,
            TypeMap map,
            Bounds bounds,
            TypeMap unit,
            Nesting nesting,
            @Nullable BasicType value,
            BasicType.@Nullable Family family,
            long derived,
            @Nullable Recipe contents) {
        this.label = label;
        this.map = map;
        this.size = map.size();
        this.bounds = bounds;
        this.extent = bounds.extent();
        this.contiguous = map.dense() && map.low() == 0 && size == extent;
        this.shift = contiguous && Long.bitCount(size) == 1 ? Long.numberOfTrailingZeros(size) : -1;
        this.disjointElements = contiguous ? Long.MAX_VALUE : 0;
        this.nesting = nesting;
        this.unit = unit;
        this.units = size / unit.size();
        this.value = value;
        this.family = family;
        this.bit = value == null || family == BasicType.Family.PAIR ? 0 : 1 << value.ordinal();
        this.derived = derived;
        this.usable = derived;
        this.contents = contents;
    }

    private static Bounds boundsOfPair(BasicType value) {
        int alignment = Math.max(value.size, Integer.BYTES);
        return new Bounds(0, 2L * alignment, alignment, false);
    }

    private static TypeMap pairOf(BasicType value) {
        return TypeMap.concat(List.of(
                new TypeMap.Run(value, 0, value.size),
                new TypeMap.Run(BasicType.INT, Math.max(value.size, Integer.BYTES), Integer.BYTES)));
    }

    /** Makes a type. {@code constructor} makes the native one, which gets these bounds if the library gave it others. */
    public static Type create(Frame call, TypeMap map, Bounds unpadded, Recipe contents, LongSupplier constructor) {
        Nesting nesting = Nesting.of(call, contents);
        Bounds bounds = unpadded.padded();
        long extent = bounds.extent();
        TypeMap unit = Signatures.unitOf(map, contents);
        long handle = constructor.getAsLong();
        long lowerBound = call.longResult(MPI_Type_get_extent(handle, call.out, call.out2));
        if (lowerBound != bounds.lower() || call.longAt(call.out2) != extent) {
            handle = NativeTypes.resized(call, NativeTypes.part(call, handle), bounds.lower(), extent);
        }
        call.check(MPI_Type_commit(call.byReference(handle)));
        long committed = call.handleAt(call.out);
        BasicType basic = map.basic();
        String label =
                contents.combiner().name().toLowerCase(Locale.ROOT) + " of " + (basic == null ? "mixed types" : basic);
        Type type = new Type(label, map, bounds, unit, nesting, null, null, committed, contents);
        BY_HANDLE.put(committed, type);
        return type;
    }

    public static Optional<Type> ofPrimitive(Class<?> primitive) {
        return Optional.ofNullable(
                switch (primitive.getName()) {
                    case "byte" -> BYTE;
                    case "short" -> SHORT;
                    case "char" -> CHAR;
                    case "int" -> INT;
                    case "long" -> LONG;
                    case "float" -> FLOAT;
                    case "double" -> DOUBLE;
                    case "boolean" -> BOOLEAN;
                    default -> null;
                });
    }

    public static @Nullable Type ofHandle(long handle) {
        return BY_HANDLE.get(handle);
    }

    /** Returns the one public object that stands for this type. */
    public Datatype facade() {
        Datatype known = facade;
        return known != null ? known : publish(new Datatype(this));
    }

    private synchronized Datatype publish(Datatype made) {
        if (facade == null) {
            facade = made;
        }
        return facade;
    }

    public static @Nullable Datatype facadeOf(@Nullable Type type) {
        return type == null ? null : type.facade();
    }

    public Optional<Recipe> recipe() {
        return Optional.ofNullable(contents);
    }

    /** Returns whether a user's close frees it. */
    public boolean isUsers() {
        return !isPredefined() && !ownedByGatun;
    }

    public long size() {
        return size;
    }

    public long extent() {
        return extent;
    }

    public long lowerBound() {
        return bounds.lower();
    }

    public long trueLowerBound() {
        return map.low();
    }

    public long trueExtent() {
        return map.high() - map.low();
    }

    public boolean isPredefined() {
        return family != null;
    }

    /** Before it is published: names this type, and makes a close leave it alone. */
    public Type ownedByGatun(String name) {
        label = name;
        ownedByGatun = true;
        return this;
    }

    @Override
    protected synchronized void dispose() {
        BY_HANDLE.remove(derived);
        NativeTypes.free(derived);
        freeForms();
    }

    /** Before MPI finishes: MPICH reports the datatypes that are left. */
    public static void freePredefinedForms() {
        List.of(SHORT_INT, LONG_INT, FLOAT_INT, DOUBLE_INT).forEach(Type::freeForms);
    }

    private synchronized void freeForms() {
        BY_HANDLE.remove(gaplessElement);
        for (long form : new long[] {gapless, gaplessElement, flat}) {
            if (form != 0) {
                NativeTypes.free(HandleCount.created(form));
            }
        }
        gapless = 0;
        gaplessElement = 0;
        flat = 0;
    }

    @Override
    public String toString() {
        return label;
    }

    /** Returns whether elements lie end to end from offset 0, with no gaps. */
    public boolean isContiguous() {
        return contiguous;
    }

    /** Returns whether {@code count} elements name no byte twice. */
    public boolean isDisjoint(long count) {
        if (count <= disjointElements) {
            return true;
        }
        if (Intersection.within(map.repeat(count, extent))) {
            return false;
        }
        disjointElements = Math.abs(extent) >= trueExtent() ? Long.MAX_VALUE : count;
        return true;
    }

    /** Returns the offset just past the highest byte of {@code count} elements. */
    public long span(long count) {
        return count == 0 || size == 0 ? 0 : map.high() + Math.max(0, (count - 1) * extent);
    }

    /** Throws unless {@code count} elements lie between offset 0 and {@code capacity}. */
    public void requireWithin(String function, long count, long capacity) {
        if (count < 0) {
            throw new MpiException(function, ErrorClass.COUNT, "was given a negative count, " + count);
        }
        if (count == 0 || size == 0) {
            return;
        }
        long low;
        long high;
        try {
            long _ = Math.multiplyExact(count, size);
            long last = Math.multiplyExact(count - 1, extent);
            low = Math.addExact(map.low(), Math.min(0, last));
            high = Math.addExact(map.high(), Math.max(0, last));
        } catch (ArithmeticException _) {
            throw new MpiException(function, ErrorClass.COUNT, "cannot address " + count + " elements of " + this);
        }
        if (low < 0 || high > capacity) {
            throw new MpiException(
                    function,
                    ErrorClass.COUNT,
                    "needs bytes " + low + " to " + high + " for " + count + " of " + this
                            + ", but the buffer has bytes 0 to " + capacity);
        }
    }

    /** Throws unless the payload of {@code count} elements can be counted. */
    public void requireAddressable(Frame call, long count) {
        if (count < 0 || (size > 0 && count > Long.MAX_VALUE / size)) {
            throw call.refuse(ErrorClass.COUNT, "cannot address " + count + " elements of " + this);
        }
    }

    public long handle(Frame call) {
        if (!isPredefined() && !admits(call)) {
            throw call.refuse(ErrorClass.TYPE, "was given a datatype that is closed: " + this);
        }
        return handle();
    }

    /** Returns the handle of a type that is predefined or held. */
    public long handle() {
        long handle = usable;
        return handle != 0 ? handle : resolve();
    }

    /** On the first use of a predefined type of one number: sets {@link #plainHandle}, and returns true. */
    public boolean resolvesAsPlain() {
        return bit != 0 && plainHandle == 0 && resolve() != 0;
    }

    private long resolve() {
        if (value == null) {
            return derived;
        }
        long handle = family != BasicType.Family.PAIR
                ? value.handle()
                : switch (value) {
                    case SHORT -> mpi_h.MPI_SHORT_INT;
                    case INT -> mpi_h.MPI_2INT;
                    case LONG -> mpi_h.MPI_LONG_INT;
                    case FLOAT -> mpi_h.MPI_FLOAT_INT;
                    default -> mpi_h.MPI_DOUBLE_INT;
                };
        BY_HANDLE.put(handle, this);
        usable = handle;
        plainHandle = family == BasicType.Family.PAIR ? 0 : handle;
        return handle;
    }

    /** Returns the type in which the library sees this one packed: a predefined one, or else a struct without gaps. */
    public long denseHandle(Frame call) {
        long _ = handle(call);
        BasicType basic = map.basic();
        long known = gapless;
        return basic != null ? basic.handle() : known != 0 ? known : gaplessHandle(call);
    }

    private synchronized long gaplessHandle(Frame call) {
        if (gapless == 0) {
            // Packed bytes match any signature, and keep the count and the size that a rank in C passes.
            boolean asBytes = Defect.WALKS_GAPLESS_STRUCTS.isPresent();
            gapless =
                    kept(NativeTypes.packed(call, asBytes ? new TypeMap.Run(BasicType.PACKED, 0, unit.size()) : unit));
        }
        return gapless;
    }

    /** Returns one element without its gaps, for a reduction, which must not cut an element in two. */
    public synchronized long packedElementHandle(Frame call) {
        long dense = denseHandle(call);
        if (gaplessElement == 0) {
            long run = NativeTypes.run(call, units, unit.size(), dense);
            gaplessElement = kept(NativeTypes.committed(call, NativeTypes.resized(call, run, 0, size)));
            BY_HANDLE.put(gaplessElement, this);
        }
        return gaplessElement;
    }

    /** See {@link NativeTypes#isMispacked}. */
    public boolean isMispacked() {
        Boolean known = mispacked;
        if (known == null) {
            known = NativeTypes.isMispacked(this);
            mispacked = known;
        }
        return known;
    }

    /** Returns a type with this one's layout and bounds, rebuilt from the map without the nesting that made it. */
    public long flatHandle(Frame call) {
        long own = handle(call);
        long known = flat;
        return isPredefined() ? own : known != 0 ? known : makeFlat(call);
    }

    private synchronized long makeFlat(Frame call) {
        if (flat == 0) {
            flat = kept(NativeTypes.flat(call, map, bounds.lower(), extent));
        }
        return flat;
    }

    /** A form is freed with its type, so it does not count as open. */
    private static long kept(long handle) {
        HandleCount.freed();
        return handle;
    }

    public long elementHandle(Frame call) {
        return isPredefined() ? handle(call) : packedElementHandle(call);
    }
}
