package io.gatun.loader.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.internal.Libc;
import io.gatun.loader.internal.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;

/**
 * Makes one library's {@code sched_yield} reach the kernel only once in 256 calls. A loop that yields after every poll
 * then sees a message at once, and still gives way within microseconds to a process that shares its core.
 *
 * <p>It changes the address that the dynamic linker gave that library, as a preloaded definition would have.
 */
@SuppressWarnings("restricted") // Every address comes from the dynamic linker and the library's program headers.
public final class Yields {
    private static final int PT_LOAD = 1;
    private static final int PT_GNU_RELRO = 0x6474e552;
    private static final int PF_W = 2;
    private static final int PROGRAM_HEADER_BYTES = 56;
    private static final long PAGE = 4096;
    private static final long PROT_READ = 1;
    private static final long PROT_READ_WRITE = 3;

    private Yields() {}

    /** Acts on the library that holds an address, on x86-64, if the system allows it. No thread may be inside it. */
    public static void thin(long addressInLibrary) {
        if (Platform.current() != Platform.X86_64) {
            return;
        }
        long base = Libc.baseOf(addressInLibrary);
        long yield = Libc.dlsym(Libc.RTLD_DEFAULT, "sched_yield");
        long stub = Pages.executable(stub(Arena.global().allocate(1).address(), yield));
        if (stub == 0) {
            return;
        }
        ByteBuffer header = bytes(base, 64);
        ByteBuffer segments = bytes(base + header.getLong(32), header.getChar(56) * PROGRAM_HEADER_BYTES);
        long readOnlyEnd = 0;
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_BYTES) {
            if (segments.getInt(at) == PT_GNU_RELRO) {
                readOnlyEnd = (base + segments.getLong(at + 16) + segments.getLong(at + 40)) & -PAGE;
            }
        }
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_BYTES) {
            if (segments.getInt(at) == PT_LOAD && (segments.getInt(at + 4) & PF_W) != 0) {
                long start = (base + segments.getLong(at + 16)) & -Long.BYTES;
                long size = segments.getLong(at + 32) & -Long.BYTES;
                replace(MemorySegment.ofAddress(start).reinterpret(size), yield, stub, readOnlyEnd);
            }
        }
    }

    private static void replace(MemorySegment data, long old, long fresh, long readOnlyEnd) {
        MemorySegment mprotect = Libc.function("mprotect");
        long[] words = data.toArray(JAVA_LONG);
        for (int i = 0; i < words.length; i++) {
            if (words[i] == old) {
                long page = (data.address() + (long) i * Long.BYTES) & -PAGE;
                if ((int) Libc.call(mprotect, page, PAGE, PROT_READ_WRITE) == 0) {
                    data.setAtIndex(JAVA_LONG, i, fresh);
                    Libc.call(mprotect, page, PAGE, page < readOnlyEnd ? PROT_READ : PROT_READ_WRITE);
                }
            }
        }
    }

    /** {@code endbr64; mov rax, counter; inc byte [rax]; jz 1f; xor eax, eax; ret; 1: mov rax, yield; jmp rax} */
    private static byte[] stub(long counter, long yield) {
        HexFormat hex = HexFormat.of();
        return ByteBuffer.allocate(33)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(hex.parseHex("f30f1efa" + "48b8"))
                .putLong(counter)
                .put(hex.parseHex("fe00" + "7403" + "31c0" + "c3" + "48b8"))
                .putLong(yield)
                .put(hex.parseHex("ffe0"))
                .array();
    }

    private static ByteBuffer bytes(long address, int size) {
        return MemorySegment.ofAddress(address).reinterpret(size).asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }
}
