package io.gatun.loader.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Zeroed memory whose pages nobody has touched. An {@link Arena} would write the zeros itself. */
final class Pages {
    private static final long PAGE_ALIGNMENT = 4096;
    // The same on Linux for x86-64 and aarch64.
    private static final long READ_WRITE = 0x3;
    private static final long PRIVATE_ANONYMOUS = 0x22;
    private static final long FAILED = -1;

    private static final MethodHandle MMAP = link(
            "mmap", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle MUNMAP = link("munmap", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG));

    private Pages() {}

    /** Maps memory that is unmapped when {@code owner} closes. */
    @SuppressWarnings("restricted") // The mapping has exactly this size.
    static MemorySegment map(long bytes, long alignment, Arena owner) {
        long mapped = alignment <= PAGE_ALIGNMENT ? bytes : bytes + alignment;
        long address = mmap(mapped);
        if (address == FAILED) {
            throw new OutOfMemoryError("cannot allocate " + bytes + " bytes off the heap");
        }
        return MemorySegment.ofAddress(address)
                .reinterpret(mapped, owner, _ -> munmap(address, mapped))
                .asSlice(-address & (alignment - 1), bytes);
    }

    private static long mmap(long bytes) {
        try {
            return (long) MMAP.invokeExact(0L, bytes, READ_WRITE, PRIVATE_ANONYMOUS, -1L, 0L);
        } catch (Throwable e) {
            throw new AssertionError("mmap", e);
        }
    }

    private static void munmap(long address, long bytes) {
        try {
            MUNMAP.invokeExact(address, bytes);
        } catch (Throwable e) {
            throw new AssertionError("munmap", e);
        }
    }

    @SuppressWarnings("restricted") // Plain libc functions.
    private static MethodHandle link(String name, FunctionDescriptor descriptor) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
    }
}
