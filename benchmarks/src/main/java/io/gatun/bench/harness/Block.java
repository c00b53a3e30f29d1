package io.gatun.bench.harness;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.loader.MemoryKind;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import io.gatun.ucx.UcxBuffer;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A kernel's buffer: off the heap, in a Java array or on a GPU. */
public final class Block {
    private static final long PAGE_BYTES = 4096;
    /** From this size a block lies in huge pages, as the heap does, so that an array has no advantage over C. */
    private static final long MANY_PAGES_BYTES = 4 * PAGE_BYTES;

    private static final long HUGE_PAGE_BYTES = 2 << 20;

    private final MemorySegment memory;
    private final Datatype type;
    private final @Nullable Cuda device;

    private Block(MemorySegment memory, Datatype type, @Nullable Cuda device) {
        this.memory = memory;
        this.type = type;
        this.device = device;
    }

    /** {@code type} is {@code BYTE} or {@code DOUBLE}. */
    static Block allocate(Setup setup, long bytes, Datatype type) {
        Cuda device = setup.job().device();
        MemorySegment memory;
        if (device != null) {
            memory = device.allocate(bytes, setup.arena());
        } else if (!setup.api().usesArrays()) {
            memory = setup.arena()
                    .allocate(bytes < MANY_PAGES_BYTES ? bytes : Math.max(bytes, HUGE_PAGE_BYTES), PAGE_BYTES)
                    .asSlice(0, bytes);
        } else if (type.equals(Datatype.DOUBLE)) {
            memory = MemorySegment.ofArray(new double[Math.toIntExact(bytes / Double.BYTES)]);
        } else {
            memory = MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
        }
        return new Block(memory, type, device);
    }

    public Buf buf() {
        if (device != null) {
            return Buf.device(MemoryKind.CUDA, memory.address(), type, memory.byteSize() / type.size());
        }
        if (memory.isNative()) {
            return Buf.of(memory, type);
        }
        return type.equals(Datatype.DOUBLE) ? Buf.of(doubles()) : Buf.of(bytes());
    }

    public UcxBuffer ucx() {
        if (device != null) {
            return UcxBuffer.device(MemoryKind.CUDA, memory.address(), memory.byteSize());
        }
        return memory.isNative() ? UcxBuffer.of(memory) : UcxBuffer.of(bytes());
    }

    /** Returns the memory, which Java must not touch if it is a GPU's. */
    public MemorySegment segment() {
        return memory;
    }

    /** Returns the array behind a block of bytes. */
    public byte[] bytes() {
        return (byte[]) memory.heapBase().orElseThrow();
    }

    /** Returns the array behind a block of doubles. */
    public double[] doubles() {
        return (double[]) memory.heapBase().orElseThrow();
    }

    /** Overwrites the whole block. */
    public void write(byte[] data) {
        if (device != null) {
            device.write(memory, data);
        } else {
            memory.copyFrom(MemorySegment.ofArray(data));
        }
    }

    /** Returns a copy of the whole block. */
    public byte[] read() {
        return device != null ? device.read(memory) : memory.toArray(JAVA_BYTE);
    }

    public int byteSize() {
        return Math.toIntExact(memory.byteSize());
    }
}
