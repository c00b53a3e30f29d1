package io.gatun.ucx.internal.engine;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.AddressLayout;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Native memory and functions by plain address, so that no hot path depends on escape analysis. */
public final class Native {
    /** The whole address space. */
    public static final MemorySegment ALL = all();

    private Native() {}

    @SuppressWarnings("restricted") // Only addresses that UCX or a held buffer gave are used with it.
    private static MemorySegment all() {
        return MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    }

    public static long getLong(long address) {
        return ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    public static int getInt(long address) {
        return ALL.get(JAVA_INT_UNALIGNED, address);
    }

    public static void setLong(long address, long value) {
        ALL.set(JAVA_LONG_UNALIGNED, address, value);
    }

    public static void setInt(long address, int value) {
        ALL.set(JAVA_INT_UNALIGNED, address, value);
    }

    public static void copy(long source, long target, long bytes) {
        if (bytes >= Long.BYTES && bytes <= 2 * Long.BYTES) {
            // Two words, which may overlap, with none of the general copy's branches.
            long last = ALL.get(JAVA_LONG_UNALIGNED, source + bytes - Long.BYTES);
            ALL.set(JAVA_LONG_UNALIGNED, target, ALL.get(JAVA_LONG_UNALIGNED, source));
            ALL.set(JAVA_LONG_UNALIGNED, target + bytes - Long.BYTES, last);
        } else {
            MemorySegment.copy(ALL, source, ALL, target, bytes);
        }
    }

    public static MemorySegment pointer(long address) {
        return MemorySegment.ofAddress(address);
    }

    /** The pointer that a function left in an output argument. */
    public static MemorySegment pointerIn(MemorySegment output) {
        return output.get(ADDRESS, 0);
    }

    public static String string(MemorySegment pointer) {
        return ALL.getString(pointer.address());
    }

    /** Links a function with every pointer as a {@code long}. */
    @SuppressWarnings("restricted") // The descriptor is the generated one.
    static MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(function, withPlainAddresses(descriptor), options);
    }

    @SuppressWarnings("restricted") // Plain libc functions.
    static MethodHandle libc(String name, FunctionDescriptor descriptor) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
    }

    /** Makes a callback of a method that takes every pointer as a {@code long}. It must not throw: that kills the VM. */
    @SuppressWarnings("restricted") // The descriptor is the generated one.
    public static MemorySegment upcall(Object receiver, String method, FunctionDescriptor descriptor, Arena arena) {
        FunctionDescriptor plain = withPlainAddresses(descriptor);
        try {
            return Linker.nativeLinker()
                    .upcallStub(
                            MethodHandles.privateLookupIn(receiver.getClass(), MethodHandles.lookup())
                                    .bind(receiver, method, plain.toMethodType()),
                            plain,
                            arena);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(method, e);
        }
    }

    /** For the {@code catch} around an exact invocation, which throws nothing checked. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }

    private static FunctionDescriptor withPlainAddresses(FunctionDescriptor descriptor) {
        MemoryLayout[] arguments = descriptor.argumentLayouts().toArray(new MemoryLayout[0]);
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = plain(arguments[i]);
        }
        return descriptor.returnLayout().isPresent()
                ? FunctionDescriptor.of(plain(descriptor.returnLayout().get()), arguments)
                : FunctionDescriptor.ofVoid(arguments);
    }

    private static MemoryLayout plain(MemoryLayout layout) {
        return layout instanceof AddressLayout ? JAVA_LONG : layout;
    }
}
