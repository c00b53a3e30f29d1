package io.gatun.mpi.internal.op;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Op;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.type.BasicType;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.mpi_h;
import org.jspecify.annotations.Nullable;

/** A reduction operation, with the checks of types against it. */
public final class Operator {
    public static final Operator MAX = new Operator(Kind.MAX);
    public static final Operator MIN = new Operator(Kind.MIN);
    public static final Operator SUM = new Operator(Kind.SUM);
    public static final Operator PROD = new Operator(Kind.PROD);
    public static final Operator LAND = new Operator(Kind.LAND);
    public static final Operator LOR = new Operator(Kind.LOR);
    public static final Operator LXOR = new Operator(Kind.LXOR);
    public static final Operator BAND = new Operator(Kind.BAND);
    public static final Operator BOR = new Operator(Kind.BOR);
    public static final Operator BXOR = new Operator(Kind.BXOR);
    public static final Operator MINLOC = new Operator(Kind.MINLOC);
    public static final Operator MAXLOC = new Operator(Kind.MAXLOC);
    public static final Operator REPLACE = new Operator(Kind.REPLACE);
    public static final Operator NO_OP = new Operator(Kind.NO_OP);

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

    private final Kind kind;
    private final boolean commutative;
    private final @Nullable UserOp user;
    /** The only type that a user operation applies to, if it has one. */
    private final @Nullable Type only;

    // What the checks have passed so far, as sets of Type.bit, and the library's handle. A race only repeats them.
    private int reduces;
    private int accumulates;
    private long predefined;

    private Operator(Kind kind) {
        this(kind, kind != Kind.REPLACE && kind != Kind.NO_OP, null, null);
    }

    private Operator(Kind kind, boolean commutative, @Nullable UserOp user, @Nullable Type only) {
        this.kind = kind;
        this.commutative = commutative;
        this.user = user;
        this.only = only;
    }

    public static Operator create(Op.Function function, boolean commutative, @Nullable Type only) {
        try (Call call = Call.enter("Op.create")) {
            UserOp user = new UserOp(call, new UserOp.OnSegments(function), commutative);
            return new Operator(Kind.USER, commutative, user, only);
        }
    }

    /** {@code function} is the JDK's binary operator for {@code type}, which is double, long or int. */
    public static Operator elementWise(Object function, boolean commutative, Type type) {
        try (Call call = Call.enter("Op.create")) {
            UserOp user = new UserOp(call, new ElementWise(function, type), commutative);
            return new Operator(Kind.USER, commutative, user, type);
        }
    }

    public boolean isCommutative() {
        return commutative;
    }

    public void close() {
        if (user != null) {
            Call.close(user, "Op.close");
        }
    }

    @Override
    public String toString() {
        return user == null ? kind.name() : "a user operation";
    }

    public boolean isPredefined() {
        return user == null;
    }

    /**
     * Returns the handle for a reduction whose input has {@code count} of this type. A user operation is held until the
     * reduction ends.
     */
    public long handle(Call call, Type type, long count) {
        long handle = predefined;
        return (reduces & type.bit) != 0 && handle != 0 ? handle : checkedHandle(call, type, count);
    }

    private long checkedHandle(Call call, Type type, long count) {
        if (user != null) {
            if (only != null && !only.equals(type)) {
                throw call.refuse(ErrorClass.OP, "was given an operation on " + only + " and a buffer of " + type);
            }
            call.expectCallback();
            return user.use(call);
        }
        if (type.family == null || !appliesTo(type.family)) {
            throw call.refuse(
                    ErrorClass.OP,
                    "cannot apply " + this + " to " + type
                            + (type.isPredefined() ? "" : ": a derived datatype needs an operation from Op.create"));
        }
        if (!isMiscomputed(type)) {
            reduces |= type.bit;
        } else if (kind != Kind.SUM || count * type.size() > OpRepairs.SCALAR_BYTES) {
            return OpRepairs.handle(call, this, (int) type.size());
        }
        return predefinedHandle();
    }

    /** Returns whether the library gets this predefined operation wrong, so that a reduction uses Java code instead. */
    public boolean isMiscomputed(Type type) {
        BasicType basic = type.map.basic();
        if (basic == null) {
            return false;
        }
        if (kind == Kind.SUM) {
            return basic.size <= Short.BYTES
                    && basic.family == BasicType.Family.INTEGER
                    && Defect.SATURATES_SUMS.isPresent();
        }
        return (kind == Kind.MAX || kind == Kind.MIN) && basic.isUnsigned() && Defect.COMPARES_AS_SIGNED.isPresent();
    }

    /** Returns the handle for one-sided accumulation, which takes types derived from one basic type too. */
    public long accumulateHandle(Call call, Type type) {
        long handle = predefined;
        return (accumulates & type.bit) != 0 && handle != 0 ? handle : checkedAccumulateHandle(call, type);
    }

    private long checkedAccumulateHandle(Call call, Type type) {
        BasicType basic = type.map.basic();
        BasicType.Family family = type.family != null ? type.family : basic == null ? null : basic.family;
        if (family == null || !(kind == Kind.REPLACE || kind == Kind.NO_OP || appliesTo(family))) {
            throw call.refuse(
                    ErrorClass.OP,
                    "cannot apply " + this + " to " + type + ": it takes a predefined operation on one basic type");
        }
        if (kind != Kind.SUM && isMiscomputed(type)) {
            throw call.refuse(
                    ErrorClass.OP,
                    "cannot apply " + this + " to " + type + ": " + Abi.library()
                            + " compares them as signed. Use a signed type, or MPICH 5");
        }
        accumulates |= type.bit;
        return predefinedHandle();
    }

    private boolean appliesTo(BasicType.Family family) {
        boolean integer = family == BasicType.Family.INTEGER;
        return switch (kind) {
            case MAX, MIN -> integer || family == BasicType.Family.FLOATING;
            case SUM, PROD -> integer || family == BasicType.Family.FLOATING || family == BasicType.Family.COMPLEX;
            case LAND, LOR, LXOR -> integer || family == BasicType.Family.LOGICAL;
            case BAND, BOR, BXOR -> integer;
            case MINLOC, MAXLOC -> family == BasicType.Family.PAIR;
            case REPLACE, NO_OP, USER -> false;
        };
    }

    private long predefinedHandle() {
        long handle = switch (kind) {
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
        predefined = handle;
        return handle;
    }
}
