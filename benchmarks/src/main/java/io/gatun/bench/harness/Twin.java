package io.gatun.bench.harness;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** A library of C loops, each of which is called once per batch. */
@SuppressWarnings("restricted") // It loads and calls the suite's own C.
public final class Twin {
    /** The length of {@code extra} in {@code twin.h}. */
    static final int EXTRA_FIELDS = 8;

    private static final MethodHandle LOOP =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT));

    private final SymbolLookup library;

    private Twin(SymbolLookup library) {
        this.library = library;
    }

    /** Builds on rank 0 and hands the result round, so that other nodes need no compiler and no shared folder. */
    static Twin load(Comm world, Callable<Path> build) {
        byte[] built = Ranks.together(world, () -> world.rank() == 0 ? Files.readAllBytes(build.call()) : new byte[0]);
        byte[] code = Arrays.copyOf(built, world.bcast(built.length, 0));
        world.bcast(Buf.of(code), 0);
        return Ranks.together(world, () -> {
            Path copy = Files.write(Files.createTempFile(Compiler.cache(), "rank", ".so"), code);
            try {
                return new Twin(SymbolLookup.libraryLookup(copy, Arena.global()));
            } finally {
                Files.delete(copy);
            }
        });
    }

    /** Returns a function as a loop; {@code kernel} is its {@code struct kernel}. */
    public Loop bind(String function, MemorySegment kernel) {
        MemorySegment code = library.findOrThrow("twin_" + function);
        return iterations -> {
            try {
                LOOP.invokeExact(code, kernel, iterations);
            } catch (Throwable e) {
                throw new IllegalStateException("the C twin " + function + " could not be called", e);
            }
        };
    }
}
