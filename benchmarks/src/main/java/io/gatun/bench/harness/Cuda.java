package io.gatun.bench.harness;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.stream.Stream;

/** Memory on an NVIDIA GPU, through the driver's own API. Only the thread that opened it may call. */
@SuppressWarnings("restricted") // Calling the driver is all that this class does.
public final class Cuda {
    /** Where launchers put a rank's number on its node. It is needed before MPI starts. */
    private static final String[] LOCAL_RANK = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"};

    private final SymbolLookup driver;

    private Cuda(SymbolLookup driver) {
        this.driver = driver;
    }

    /** Gives this thread one of the node's GPUs; ranks take them in turn. */
    public static Cuda open() {
        Cuda cuda;
        try {
            cuda = new Cuda(SymbolLookup.libraryLookup("libcuda.so.1", Arena.global()));
        } catch (IllegalArgumentException e) {
            throw new BenchException("D needs an NVIDIA GPU, but its driver, libcuda.so.1, cannot be loaded."
                    + " Run on a node that has one, or use H H for host memory.");
        }
        int localRank = Stream.of(LOCAL_RANK)
                .map(name -> System.getenv().getOrDefault(name, ""))
                .filter(value -> value.matches("\\d{1,9}"))
                .mapToInt(Integer::parseInt)
                .findFirst()
                .orElse(0);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            cuda.call("cuInit", 0);
            cuda.call("cuDeviceGetCount", out);
            cuda.call("cuDeviceGet", out, localRank % Math.max(1, out.get(JAVA_INT, 0)));
            cuda.call("cuDevicePrimaryCtxRetain", out, out.get(JAVA_INT, 0));
            cuda.call("cuCtxSetCurrent", out.get(ADDRESS, 0));
        }
        return cuda;
    }

    /** Returns device memory that is freed when the arena closes. */
    MemorySegment allocate(long bytes, Arena arena) {
        MemorySegment out = arena.allocate(ADDRESS);
        call("cuMemAlloc_v2", out, Math.max(1, bytes));
        return out.get(ADDRESS, 0).reinterpret(bytes, arena, memory -> call("cuMemFree_v2", memory));
    }

    void write(MemorySegment device, byte[] data) {
        try (Arena arena = Arena.ofConfined()) {
            call("cuMemcpyHtoD_v2", device, arena.allocateFrom(JAVA_BYTE, data), (long) data.length);
            // The copy may return before the data has reached the device.
            call("cuCtxSynchronize");
        }
    }

    byte[] read(MemorySegment device) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment host = arena.allocate(device.byteSize());
            call("cuMemcpyDtoH_v2", host, device, device.byteSize());
            return host.toArray(JAVA_BYTE);
        }
    }

    private void call(String function, Object... arguments) {
        int result = invoke(function, arguments);
        if (result != 0) {
            MemorySegment text = Arena.ofAuto().allocate(ADDRESS);
            String cause = invoke("cuGetErrorString", result, text) == 0
                    ? text.get(ADDRESS, 0).reinterpret(Long.MAX_VALUE).getString(0)
                    : "error " + result;
            throw new BenchException("The GPU cannot be used: " + function + " says \"" + cause
                    + "\". Check nvidia-smi and CUDA_VISIBLE_DEVICES, or use H H for host memory.");
        }
    }

    private int invoke(String function, Object... arguments) {
        MemoryLayout[] layouts = Arrays.stream(arguments)
                .map(argument ->
                        argument instanceof Integer ? JAVA_INT : argument instanceof Long ? JAVA_LONG : ADDRESS)
                .toArray(MemoryLayout[]::new);
        try {
            return (int) Linker.nativeLinker()
                    .downcallHandle(driver.findOrThrow(function), FunctionDescriptor.of(JAVA_INT, layouts))
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException(function + " could not be called", e);
        }
    }
}
