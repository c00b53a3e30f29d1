package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_Op_create;
import static io.gatun.mpi.raw.mpi_h.MPI_Op_create_c;
import static io.gatun.mpi.raw.mpi_h.MPI_Op_free;
import static io.gatun.mpi.raw.mpi_h.MPI_Reduce_local;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.MPI_User_function;
import io.gatun.mpi.raw.MPI_User_function_c;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A native operation that calls back into Java. */
final class UserOp extends SharedHandle {
    private static final long CHUNK = 1 << 30;

    private final Arena stub = Arena.ofShared();
    private final Body body;
    private final long handle;
    private boolean retired;

    /** The callback, with its pointers as they came. */
    private interface Body {
        void apply(MemorySegment in, MemorySegment inOut, long count, long type) throws Exception;
    }

    private UserOp(Call call, Body body, boolean commutative) {
        this.body = body;
        int commutes = commutative ? 1 : 0;
        int code = LargeCounts.NATIVE
                ? MPI_Op_create_c(MPI_User_function_c.allocate(this::called, stub), commutes, call.out)
                : MPI_Op_create(MPI_User_function.allocate(this::called, stub), commutes, call.out);
        handle = Handles.created(call.handleResult(code));
    }

    @SuppressWarnings("restricted") // MPI's buffers hold this many elements of the type.
    static UserOp of(Call call, Op.Function function, boolean commutative) {
        Body body = (in, inOut, count, handle) -> {
            Datatype type = Objects.requireNonNull(Datatype.ofHandle(handle), "a datatype that Gatun did not make");
            try (Arena during = Arena.ofConfined()) {
                long bytes = type.span(count);
                function.apply(
                        in.reinterpret(bytes, during, null).asReadOnly(),
                        inOut.reinterpret(bytes, during, null),
                        count,
                        type);
            }
        };
        return new UserOp(call, body, commutative);
    }

    /**
     * Returns an operation, for this call only, on a large type that stands for {@code each} elements. It lets a
     * library without the {@code _c} functions reduce past 2^31 elements in one collective.
     */
    static long overRuns(Call call, long op, boolean commutative, Datatype type, long each) {
        long element = type.handle();
        Body body = (in, inOut, count, _) -> {
            for (long done = 0, total = count * each; done < total; done += CHUNK) {
                long at = done * type.extent();
                int code = MPI_Reduce_local(
                        MemorySegment.ofAddress(in.address() + at),
                        MemorySegment.ofAddress(inOut.address() + at),
                        Math.min(CHUNK, total - done),
                        element,
                        op);
                Errors.check("reduceLocal", code);
            }
        };
        UserOp wrapper = new UserOp(call, body, commutative);
        call.defer(wrapper::release);
        return wrapper.handle;
    }

    long handle() {
        return handle;
    }

    /** Returns the handle, and holds it until the call's operation ends. */
    long use(Call call) {
        if (retired) {
            throw call.refuse(ErrorClass.OP, "was given an operation that is closed");
        }
        hold();
        call.defer(this::release);
        return handle;
    }

    @SuppressWarnings("restricted") // Each points at one value.
    private void called(MemorySegment in, MemorySegment inOut, MemorySegment length, MemorySegment type) {
        int _ = JobGuard.callback("a user operation", () -> {
            long count = LargeCounts.NATIVE
                    ? length.reinterpret(Long.BYTES).get(JAVA_LONG, 0)
                    : length.reinterpret(Integer.BYTES).get(JAVA_INT, 0);
            body.apply(in, inOut, count, Abi.getHandle(type.reinterpret(Abi.HANDLE_BYTES), 0));
        });
    }

    @Override
    void retire() {
        retired = true;
    }

    @Override
    void free() {
        MemorySegment reference = stub.allocate(JAVA_LONG);
        Abi.setHandle(reference, 0, handle);
        Errors.check("Op.close", MPI_Op_free(reference));
        Handles.freed();
        stub.close();
    }
}
