package io.gatun.mpi.raw;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.MpiAbi;
import io.gatun.loader.internal.Libc;
import io.gatun.loader.internal.library.LoadedMpi;
import io.gatun.loader.internal.library.MpiLoader;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins the generated code to the loaded library. It runs at start-up, so it has no lambdas. */
@SuppressWarnings("restricted") // Calling C is this class's job, and the arguments follow the headers.
final class Link {
    static final LoadedMpi MPI = MpiLoader.load();

    static final MpiAbi KIND = MPI.info().abi();
    static final boolean OPEN_MPI = KIND == MpiAbi.OPEN_MPI;
    static final boolean MPICH = KIND == MpiAbi.MPICH;

    /** Takes a function and seven integers. The loader has linked it already. */
    private static final MethodHandle SHORT = Libc.sharedHandle();

    /** Each is found on its first call. A race only repeats the search. */
    private static final @Nullable MemorySegment[] FUNCTIONS = new MemorySegment[FunctionTable.SIZE];

    private Link() {}

    /** Apart, as linking a shape takes milliseconds. */
    private static final class Longer {
        static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(integers(13));
    }

    private static final class OfDouble {
        static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_DOUBLE));
    }

    static long call(MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
        List<MemorySegment> guards = Guards.held == 0 ? null : Guards.ofThisThread();
        try {
            return guards == null
                    ? (long) SHORT.invokeExact(function, a, b, c, d, e, f, g)
                    : Guards.call(guards, function, a, b, c, d, e, f, g, 0, 0, 0, 0, 0, 0);
        } catch (Throwable t) {
            throw unchecked(t);
        }
    }

    static long call(
            MemorySegment function,
            long a,
            long b,
            long c,
            long d,
            long e,
            long f,
            long g,
            long h,
            long i,
            long j,
            long k,
            long l,
            long m) {
        List<MemorySegment> guards = Guards.held == 0 ? null : Guards.ofThisThread();
        try {
            return guards == null
                    ? (long) Longer.CALL.invokeExact(function, a, b, c, d, e, f, g, h, i, j, k, l, m)
                    : Guards.call(guards, function, a, b, c, d, e, f, g, h, i, j, k, l, m);
        } catch (Throwable t) {
            throw unchecked(t);
        }
    }

    static double callForDouble(MemorySegment function) {
        try {
            return (double) OfDouble.CALL.invokeExact(function);
        } catch (Throwable t) {
            throw unchecked(t);
        }
    }

    static MemorySegment linked(int number) {
        MemorySegment known = FUNCTIONS[number];
        return known != null ? known : link(number);
    }

    private static MemorySegment link(int number) {
        String description = FunctionTable.describe(number);
        int space = description.indexOf(' ');
        MemorySegment function = function(description.substring(0, space));
        if (function == null) {
            throw missing(description.substring(0, space), description.substring(space + 1));
        }
        FUNCTIONS[number] = function;
        return function;
    }

    static boolean exports(String symbol) {
        return find(symbol) != null;
    }

    static long address(String symbol) {
        MemorySegment found = find(symbol);
        return found == null ? Abi.ABSENT : found.address();
    }

    /** The header declares the symbol as a pointer variable. */
    static long pointerAt(String symbol) {
        MemorySegment found = find(symbol);
        return found == null ? Abi.ABSENT : found.reinterpret(Long.BYTES).get(JAVA_LONG, 0);
    }

    static @Nullable MemorySegment function(String name) {
        MemorySegment found = find(name);
        return found != null ? found : find(AbiTable.standIn(name));
    }

    /** Makes a C function that calls the static method {@code enter} of the lookup's class, with the target first. */
    static long upcall(MethodHandles.Lookup lookup, Object target, Arena arena) {
        Abi.callbacks = true;
        try {
            for (Method method : lookup.lookupClass().getDeclaredMethods()) {
                if (method.getName().equals("enter")) {
                    FunctionDescriptor shape = integers(method.getParameterCount() - 1);
                    return Linker.nativeLinker()
                            .upcallStub(
                                    lookup.unreflect(method).bindTo(target),
                                    method.getReturnType() == void.class
                                            ? shape.dropReturnLayout()
                                            : shape.changeReturnLayout(JAVA_INT),
                                    arena)
                            .address();
                }
            }
            throw new NoSuchMethodException("enter");
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** The handle in a register, as {@link Abi#getHandle} would read it from memory. */
    static long handle(long register) {
        return Abi.HANDLE_BYTES == Integer.BYTES ? (int) register : register;
    }

    static FunctionDescriptor integers(int parameters) {
        MemoryLayout[] layouts = new MemoryLayout[parameters];
        Arrays.fill(layouts, JAVA_LONG);
        return FunctionDescriptor.of(JAVA_LONG, layouts);
    }

    /** The origin is a version of MPI or the name of an extension. */
    private static UnsupportedOperationException missing(String function, String origin) {
        String source = Character.isDigit(origin.charAt(0))
                ? "was introduced in MPI " + origin
                : "belongs to the " + origin + " extension";
        return new UnsupportedOperationException(MPI.info() + " (" + MPI.info().path() + ") does not have " + function
                + ", which " + source + ": use an MPI library that has it");
    }

    /** A downcall throws nothing checked, whatever {@code invokeExact} declares. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return (RuntimeException) thrown;
    }

    private static @Nullable MemorySegment find(String symbol) {
        return MPI.library().find(symbol).orElse(null);
    }
}
