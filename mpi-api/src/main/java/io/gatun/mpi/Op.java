package io.gatun.mpi;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.gatun.mpi.raw.mpi_h;
import java.lang.foreign.MemorySegment;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a reduction combines values: a predefined operation, or a Java function. A user operation needs MPI to be
 * running, and is freed by {@link #close}. If it throws, its trace is printed and the job is aborted, since the other
 * ranks would otherwise get a wrong result and no error.
 */
public final class Op implements AutoCloseable {
    /** The largest, of integers and floating point. */
    public static final Op MAX = new Op(Kind.MAX);
    /** The smallest, of integers and floating point. */
    public static final Op MIN = new Op(Kind.MIN);
    /** The sum, of integers, floating point and complex numbers. */
    public static final Op SUM = new Op(Kind.SUM);
    /** The product, of integers, floating point and complex numbers. */
    public static final Op PROD = new Op(Kind.PROD);
    /** Logical and, of booleans and integers. */
    public static final Op LAND = new Op(Kind.LAND);
    /** Logical or, of booleans and integers. */
    public static final Op LOR = new Op(Kind.LOR);
    /** Logical exclusive or, of booleans and integers. */
    public static final Op LXOR = new Op(Kind.LXOR);
    /** Bitwise and, of integers. */
    public static final Op BAND = new Op(Kind.BAND);
    /** Bitwise or, of integers. */
    public static final Op BOR = new Op(Kind.BOR);
    /** Bitwise exclusive or, of integers. */
    public static final Op BXOR = new Op(Kind.BXOR);
    /** The smallest value and its lowest location, of pairs such as {@link Datatype#DOUBLE_INT}. */
    public static final Op MINLOC = new Op(Kind.MINLOC);
    /** The largest value and its lowest location, of pairs such as {@link Datatype#DOUBLE_INT}. */
    public static final Op MAXLOC = new Op(Kind.MAXLOC);
    /** Overwrites the target. For one-sided accumulation only. */
    public static final Op REPLACE = new Op(Kind.REPLACE);
    /** Leaves the target as it is. For one-sided accumulation only. */
    public static final Op NO_OP = new Op(Kind.NO_OP);

    private enum Kind {
        MAX,
        MIN,
        SUM,
        PROD,
        LAND,
        LOR,
        LXOR,
        BAND,
        BOR,
        BXOR,
        MINLOC,
        MAXLOC,
        REPLACE,
        NO_OP,
        USER
    }

    /** The body of a user operation. It must be associative, and must not communicate. */
    @FunctionalInterface
    public interface Function {
        /**
         * Sets each element of {@code inOut} to the element of {@code in}, which comes from lower ranks, combined with
         * itself. The segments end with the last element's payload, and are valid only during the call.
         */
        void apply(MemorySegment in, MemorySegment inOut, long count, Datatype type) throws Exception;
    }

    private final Kind kind;
    private final boolean commutative;
    private final @Nullable UserOp user;
    /** The only type that a user operation applies to, if it has one. */
    private final @Nullable Datatype only;

    private Op(Kind kind) {
        this(kind, kind != Kind.REPLACE && kind != Kind.NO_OP, null, null);
    }

    private Op(Kind kind, boolean commutative, @Nullable UserOp user, @Nullable Datatype only) {
        this.kind = kind;
        this.commutative = commutative;
        this.user = user;
        this.only = only;
    }

    /** Returns an operation on any datatype. One that is not {@code commutative} is applied in rank order. */
    public static Op create(Function function, boolean commutative) {
        return create(function, commutative, null);
    }

    static Op create(Function function, boolean commutative, @Nullable Datatype only) {
        try (Call call = Call.enter("Op.create")) {
            return new Op(Kind.USER, commutative, UserOp.of(call, function, commutative), only);
        }
    }

    /** Returns an operation on {@link Datatype#DOUBLE}. The left operand comes from the lower ranks. */
    public static Op ofDoubles(DoubleBinaryOperator operator, boolean commutative) {
        Function function = (in, inOut, count, _) -> {
            for (long i = 0; i < count; i++) {
                double left = in.getAtIndex(JAVA_DOUBLE_UNALIGNED, i);
                double right = inOut.getAtIndex(JAVA_DOUBLE_UNALIGNED, i);
                inOut.setAtIndex(JAVA_DOUBLE_UNALIGNED, i, operator.applyAsDouble(left, right));
            }
        };
        return create(function, commutative, Datatype.DOUBLE);
    }

    /** Returns an operation on {@link Datatype#LONG}. The left operand comes from the lower ranks. */
    public static Op ofLongs(LongBinaryOperator operator, boolean commutative) {
        Function function = (in, inOut, count, _) -> {
            for (long i = 0; i < count; i++) {
                long left = in.getAtIndex(JAVA_LONG_UNALIGNED, i);
                long right = inOut.getAtIndex(JAVA_LONG_UNALIGNED, i);
                inOut.setAtIndex(JAVA_LONG_UNALIGNED, i, operator.applyAsLong(left, right));
            }
        };
        return create(function, commutative, Datatype.LONG);
    }

    /** Returns an operation on {@link Datatype#INT}. The left operand comes from the lower ranks. */
    public static Op ofInts(IntBinaryOperator operator, boolean commutative) {
        Function function = (in, inOut, count, _) -> {
            for (long i = 0; i < count; i++) {
                int left = in.getAtIndex(JAVA_INT_UNALIGNED, i);
                int right = inOut.getAtIndex(JAVA_INT_UNALIGNED, i);
                inOut.setAtIndex(JAVA_INT_UNALIGNED, i, operator.applyAsInt(left, right));
            }
        };
        return create(function, commutative, Datatype.INT);
    }

    /** Returns an operation on the records of one class. The left operand comes from the lower ranks. */
    public static <R extends Record> Op ofRecords(Class<R> type, BinaryOperator<R> operator, boolean commutative) {
        return RecordType.of(type).op(operator, commutative);
    }

    /** Returns whether MPI may apply this operation in any order. */
    public boolean isCommutative() {
        return commutative;
    }

    /** {@code MPI_Reduce_local}: combines each element of {@code in} into {@code inOut}, with no communication. */
    public void reduceLocal(Buf in, Buf inOut) {
        Reducer.local(in, inOut, this);
    }

    /** Frees a user operation once no reduction is using it. It does nothing to a predefined one, or a second time. */
    @Override
    public void close() {
        if (user != null) {
            user.closeAs("Op.close");
        }
    }

    @Override
    public String toString() {
        return user == null ? kind.name() : "a user operation";
    }

    boolean isPredefined() {
        return user == null;
    }

    /** Returns the handle for a reduction of this type. A user operation is held until the reduction ends. */
    long handle(Call call, Datatype type) {
        if (user != null) {
            if (only != null && !only.equals(type)) {
                throw call.refuse(ErrorClass.OP, "was given an operation on " + only + " and a buffer of " + type);
            }
            return user.use(call);
        }
        if (type.family == null || !appliesTo(type.family)) {
            throw call.refuse(
                    ErrorClass.OP,
                    "cannot apply " + this + " to " + type
                            + (type.isPredefined() ? "" : ": a derived datatype needs an operation from Op.create"));
        }
        return isMiscomputed(type) ? OpRepairs.handle(call, this) : predefinedHandle();
    }

    /** Returns the handle if this is a predefined operation that the library applies to the type, and otherwise 0. */
    long plainHandle(Datatype type) {
        return type.family != null && appliesTo(type.family) && !isMiscomputed(type) ? predefinedHandle() : 0;
    }

    /** Returns whether the library gets this predefined operation wrong, so that a reduction uses Java code instead. */
    boolean isMiscomputed(Datatype type) {
        Basic basic = type.map.basic();
        return basic != null && basic.family == Basic.Family.INTEGER && OpRepairs.isNeeded(this, basic);
    }

    /** Returns the handle for one-sided accumulation, which takes types derived from one basic type too. */
    long accumulateHandle(Call call, Datatype type) {
        Basic basic = type.map.basic();
        Basic.Family family = type.family != null ? type.family : basic == null ? null : basic.family;
        if (family == null || !(kind == Kind.REPLACE || kind == Kind.NO_OP || appliesTo(family))) {
            throw call.refuse(
                    ErrorClass.OP,
                    "cannot apply " + this + " to " + type + ": it takes a predefined operation on one basic type");
        }
        if (kind != Kind.SUM && isMiscomputed(type)) {
            throw call.refuse(
                    ErrorClass.OP,
                    "cannot apply " + this + " to " + type + ": " + Lifecycle.library()
                            + " compares them as signed. Use a signed type, or MPICH 5");
        }
        return predefinedHandle();
    }

    private boolean appliesTo(Basic.Family family) {
        boolean integer = family == Basic.Family.INTEGER;
        return switch (kind) {
            case MAX, MIN -> integer || family == Basic.Family.FLOATING;
            case SUM, PROD -> integer || family == Basic.Family.FLOATING || family == Basic.Family.COMPLEX;
            case LAND, LOR, LXOR -> integer || family == Basic.Family.LOGICAL;
            case BAND, BOR, BXOR -> integer;
            case MINLOC, MAXLOC -> family == Basic.Family.PAIR;
            case REPLACE, NO_OP, USER -> false;
        };
    }

    private long predefinedHandle() {
        return switch (kind) {
            case MAX -> mpi_h.MPI_MAX;
            case MIN -> mpi_h.MPI_MIN;
            case SUM -> mpi_h.MPI_SUM;
            case PROD -> mpi_h.MPI_PROD;
            case LAND -> mpi_h.MPI_LAND;
            case LOR -> mpi_h.MPI_LOR;
            case LXOR -> mpi_h.MPI_LXOR;
            case BAND -> mpi_h.MPI_BAND;
            case BOR -> mpi_h.MPI_BOR;
            case BXOR -> mpi_h.MPI_BXOR;
            case MINLOC -> mpi_h.MPI_MINLOC;
            case MAXLOC -> mpi_h.MPI_MAXLOC;
            case REPLACE -> mpi_h.MPI_REPLACE;
            case NO_OP -> mpi_h.MPI_NO_OP;
            case USER -> mpi_h.MPI_OP_NULL;
        };
    }
}
