package io.gatun.loader.internal.memory;

import io.gatun.loader.internal.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Zeroed memory whose pages nobody has touched. An {@link Arena} would write the zeros itself. */
final class Pages {
    /** The kernel copies between ranks page by page, and so two to three times as fast from huge pages. */
    static final long HUGE_BYTES = 2 << 20;

    private static final long PAGE_ALIGNMENT = 4096;
    // The same on Linux for x86-64 and aarch64.
    private static final long READ_WRITE = 0x3;
    private static final long READ_EXECUTE = 0x5;
    private static final long PRIVATE_ANONYMOUS = 0x22;
    private static final long MADV_HUGEPAGE = 14;
    private static final long FAILED = -1;

    private static final MemorySegment MMAP = Libc.function("mmap");
    private static final MemorySegment MUNMAP = Libc.function("munmap");
    private static final MemorySegment MADVISE = Libc.function("madvise");

    private Pages() {}

    /** Maps memory that is unmapped when {@code owner} closes. What can be huge pages is, if the system has them. */
    @SuppressWarnings("restricted") // The mapping has exactly this size.
    static MemorySegment map(long bytes, long wantedAlignment, Arena owner) {
        long alignment = bytes < HUGE_BYTES ? wantedAlignment : Math.max(wantedAlignment, HUGE_BYTES);
        long mapped = alignment <= PAGE_ALIGNMENT ? bytes : bytes + alignment;
        long address = mapped < 0 ? FAILED : mmap(mapped);
        if (address == FAILED) {
            throw new OutOfMemoryError("cannot allocate " + bytes + " bytes off the heap");
        }
        if (bytes >= HUGE_BYTES) {
            Libc.call(MADVISE, address, mapped, MADV_HUGEPAGE);
        }
        return MemorySegment.ofAddress(address)
                .reinterpret(mapped, owner, _ -> Libc.call(MUNMAP, address, mapped, 0))
                .asSlice(-address & (alignment - 1), bytes);
    }

    /** Returns the address of a lasting copy of machine code, or 0 if the system forbids that. */
    @SuppressWarnings("restricted") // The mapping has at least this size.
    static long executable(byte[] code) {
        long address = mmap(code.length);
        if (address == FAILED) {
            return 0;
        }
        MemorySegment.ofAddress(address).reinterpret(code.length).copyFrom(MemorySegment.ofArray(code));
        // Linux brings the instruction cache up to date when a page first becomes executable.
        return (int) Libc.call(Libc.function("mprotect"), address, code.length, READ_EXECUTE) == 0 ? address : 0;
    }

    private static long mmap(long bytes) {
        return Libc.call(MMAP, 0, bytes, READ_WRITE, PRIVATE_ANONYMOUS, -1);
    }
}
