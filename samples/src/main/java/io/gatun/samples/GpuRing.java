package io.gatun.samples;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.MemoryKind;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Passes a vector in GPU memory round a ring, sums the vectors there, and checks both results. Gatun needs only the
 * device's addresses. Here they come from the CUDA driver; JCuda's or TornadoVM's serve as well.
 *
 * <p>Each rank takes the first GPU that it can see, so give each its own with {@code CUDA_VISIBLE_DEVICES} or Slurm's
 * {@code --gpus-per-task}.
 */
public final class GpuRing {
    private static final int COUNT = 1 << 20;
    private static final long BYTES = (long) COUNT * Double.BYTES;

    private GpuRing() {}

    public static void main(String[] args) {
        Gpu gpu;
        try {
            // Before MPI starts, since some libraries look for the GPU then.
            gpu = new Gpu();
        } catch (IllegalArgumentException | IllegalStateException e) {
            System.err.println("GpuRing needs an NVIDIA GPU and its driver: " + e.getMessage());
            System.exit(2);
            return;
        }
        Mpi.run(mpi -> {
            Comm world = mpi.world();
            int ranks = world.size();
            int next = (world.rank() + 1) % ranks;
            int previous = (world.rank() + ranks - 1) % ranks;
            long own = gpu.allocate();
            long result = gpu.allocate();
            gpu.write(own, vector(world.rank() + 1));

            // If the library cannot take GPU memory, the first call throws and says what to change.
            Buf out = Buf.device(MemoryKind.CUDA, own, Datatype.DOUBLE, COUNT);
            Buf in = Buf.device(MemoryKind.CUDA, result, Datatype.DOUBLE, COUNT);
            world.sendRecv(out, next, 0, in, previous, 0);
            boolean passed = Arrays.equals(gpu.read(result), vector(previous + 1));
            world.allReduce(out, in, Op.SUM);
            boolean summed = Arrays.equals(gpu.read(result), vector(ranks * (ranks + 1) / 2));
            gpu.call("cuMemFree_v2", own);
            gpu.call("cuMemFree_v2", result);

            if (!world.allReduce(passed && summed, Op.LAND)) {
                throw new IllegalStateException("a vector did not arrive as it was sent");
            }
            if (world.rank() == 0) {
                System.out.println(ranks + " ranks passed and summed " + COUNT + " doubles in GPU memory");
            }
        });
    }

    private static double[] vector(int factor) {
        return IntStream.range(0, COUNT).mapToDouble(i -> (double) factor * i).toArray();
    }

    /** As much of the CUDA driver as this program needs. A device address is a {@code long}. */
    @SuppressWarnings("restricted") // It calls the driver.
    private static final class Gpu {
        private final SymbolLookup driver = SymbolLookup.libraryLookup("libcuda.so.1", Arena.global());
        private final MemorySegment answer = Arena.global().allocate(JAVA_LONG);
        private final MemorySegment host = Arena.global().allocate(JAVA_DOUBLE, COUNT);

        Gpu() {
            call("cuInit", 0);
            call("cuDeviceGet", answer, 0);
            call("cuDevicePrimaryCtxRetain", answer, answer.get(JAVA_INT, 0));
            call("cuCtxSetCurrent", answer.get(ADDRESS, 0));
        }

        long allocate() {
            call("cuMemAlloc_v2", answer, BYTES);
            return answer.get(JAVA_LONG, 0);
        }

        void write(long device, double[] values) {
            call("cuMemcpyHtoD_v2", device, host.copyFrom(MemorySegment.ofArray(values)), BYTES);
            // MPI knows nothing of CUDA's queues, so the data must be there before it is sent.
            call("cuCtxSynchronize");
        }

        double[] read(long device) {
            call("cuMemcpyDtoH_v2", host, device, BYTES);
            return host.toArray(JAVA_DOUBLE);
        }

        void call(String function, Object... arguments) {
            MemoryLayout[] layouts = Arrays.stream(arguments)
                    .map(each -> each instanceof Integer ? JAVA_INT : each instanceof Long ? JAVA_LONG : ADDRESS)
                    .toArray(MemoryLayout[]::new);
            int error;
            try {
                error = (int) Linker.nativeLinker()
                        .downcallHandle(driver.findOrThrow(function), FunctionDescriptor.of(JAVA_INT, layouts))
                        .invokeWithArguments(arguments);
            } catch (Throwable e) {
                throw new IllegalStateException(function + " could not be called", e);
            }
            if (error != 0) {
                throw new IllegalStateException(function + " gave CUDA error " + error);
            }
        }
    }
}
