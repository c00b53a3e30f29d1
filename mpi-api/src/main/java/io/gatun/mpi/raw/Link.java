package io.gatun.mpi.raw;

import io.gatun.loader.MpiAbi;
import io.gatun.loader.internal.Libc;
import io.gatun.loader.internal.LoadedMpi;
import io.gatun.loader.internal.MpiLoader;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Joins the generated code to the loaded library. It runs at start-up, so it has no lambdas, and joins strings only to
 * fail.
 *
 * <p>A shape is a result and its parameters, one letter each: {@code V} void, {@code I} int, {@code J} long, {@code D}
 * double, {@code A} address. A final dot makes it variadic.
 */
final class Link {
    private static final LoadedMpi MPI = MpiLoader.load();

    static final MpiAbi KIND = MPI.info().abi();
    static final boolean OPEN_MPI = KIND == MpiAbi.OPEN_MPI;
    static final boolean MPICH = KIND == MpiAbi.MPICH;

    /** Takes a function and seven integers. The loader has linked it already. */
    static final MethodHandle SHARED = Libc.sharedHandle();

    private Link() {}

    static boolean exports(String symbol) {
        return find(symbol) != null;
    }

    static long address(String symbol) {
        MemorySegment found = find(symbol);
        return found == null ? Abi.ABSENT : found.address();
    }

    @SuppressWarnings("restricted") // The header declares the symbol as a pointer variable.
    static long pointerAt(String symbol) {
        MemorySegment found = find(symbol);
        return found == null ? Abi.ABSENT : found.reinterpret(Long.BYTES).get(ValueLayout.JAVA_LONG, 0);
    }

    static @Nullable MemorySegment function(String name) {
        MemorySegment found = find(name);
        return found != null ? found : find(AbiTable.standIn(name));
    }

    /** Returns null if the library lacks the function, because a holder class that throws is unusable ever after. */
    @SuppressWarnings("restricted") // The shape comes from the header.
    static @Nullable MethodHandle downcall(String name, String shape) {
        MemorySegment function = function(name);
        if (function == null) {
            return null;
        }
        if (shape.endsWith(".")) {
            FunctionDescriptor fixed = descriptor(shape.substring(0, shape.length() - 1));
            return Linker.nativeLinker()
                    .downcallHandle(function, fixed, Linker.Option.firstVariadicArg(shape.length() - 2));
        }
        return Linker.nativeLinker().downcallHandle(function, descriptor(shape));
    }

    /** Makes a C function that calls the static method {@code enter} of the lookup's class, with the target first. */
    @SuppressWarnings("restricted") // The shape comes from the header.
    static <T> MemorySegment upcall(MethodHandles.Lookup lookup, Class<T> type, T target, String shape, Arena arena) {
        FunctionDescriptor descriptor = descriptor(shape);
        try {
            MethodHandle enter = lookup.findStatic(
                    lookup.lookupClass(), "enter", descriptor.toMethodType().insertParameterTypes(0, type));
            return Linker.nativeLinker().upcallStub(enter.bindTo(target), descriptor, arena);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** The address of a segment, for a function that takes its pointers as integers. */
    static long bare(MemorySegment pointer) {
        if (!pointer.isNative() || !pointer.scope().isAlive()) {
            throw new IllegalArgumentException("MPI needs native memory that is still open, but got " + pointer);
        }
        return pointer.address();
    }

    /** The handle in a register, as {@link Abi#getHandle} would read it from memory. */
    static long handle(long register) {
        return Abi.HANDLE_BYTES == Integer.BYTES ? (int) register : register;
    }

    /** The origin is a version of MPI or the name of an extension. */
    static UnsupportedOperationException missing(String function, String origin) {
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

    private static FunctionDescriptor descriptor(String shape) {
        MemoryLayout[] parameters = new MemoryLayout[shape.length() - 1];
        for (int i = 0; i < parameters.length; i++) {
            parameters[i] = layout(shape.charAt(i + 1));
        }
        return shape.charAt(0) == 'V'
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layout(shape.charAt(0)), parameters);
    }

    private static MemoryLayout layout(char letter) {
        return switch (letter) {
            case 'I' -> ValueLayout.JAVA_INT;
            case 'J' -> ValueLayout.JAVA_LONG;
            case 'D' -> ValueLayout.JAVA_DOUBLE;
            default -> ValueLayout.ADDRESS;
        };
    }
}
