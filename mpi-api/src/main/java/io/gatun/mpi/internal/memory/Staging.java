package io.gatun.mpi.internal.memory;

import io.gatun.mpi.internal.frame.Memory;
import io.gatun.mpi.internal.type.Type;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The off-heap copy of any buffer: packed, or with its gaps, and whole or in a collective's blocks. It is reused. */
final class Staging {
    private Buffer buf = Buffer.NONE;
    private @Nullable BlockList blocks;
    private long address;
    private boolean keepsLayout;
    /** Whether the buffer is native memory that stays valid even if its arena is closed. */
    private boolean held;

    private long elements;
    private long storedElements;

    /** Returns the room that some elements need. */
    static long bytes(Type type, long elements, boolean keepsLayout) {
        return keepsLayout ? Math.max(type.span(elements), elements * type.extent()) : elements * type.size();
    }

    void begin(Buffer buf, @Nullable BlockList blocks, long elements, boolean keepsLayout, long address, boolean held) {
        this.buf = buf;
        this.held = held;
        this.blocks = blocks;
        this.address = address;
        this.keepsLayout = keepsLayout;
        this.elements = elements;
        storedElements = elements;
    }

    void end() {
        buf = Buffer.NONE;
        blocks = null;
    }

    void storeOnly(long elements) {
        storedElements = elements;
    }

    void load() {
        copy(elements * buf.type.size(), true);
    }

    /** Copies the last bytes of the payload further on. */
    void moveLast(int bytes, int distance) {
        long last = address + elements * buf.type.size() - bytes;
        MemorySegment.copy(Memory.ALL, last, Memory.ALL, last + distance, bytes);
    }

    /** Loads one block: of the {@link BlockList}, or else among equal ones of {@code each} elements. */
    void loadBlock(int block, long each) {
        if (blocks == null) {
            copyElements(block * each, each, true);
            return;
        }
        long before = 0;
        for (int i = 0; i < block; i++) {
            before += blocks.count(i);
        }
        copy(blocks.displacement(block), blocks.bytes(block), before, true);
    }

    void store(long mostBytes) {
        if (storedElements > 0) {
            copy(Math.min(mostBytes, storedElements * buf.type.size()), false);
        }
    }

    void copyElements(long first, long count, boolean in) {
        copy(first, count * buf.type.size(), first, in);
    }

    private void copy(long payloadBytes, boolean in) {
        if (blocks == null && buf.kind == Buffer.ARRAY && buf.type.plainHandle != 0) {
            PrimitiveArrays.copy(Objects.requireNonNull(buf.base), buf.start, address, payloadBytes, in);
            return;
        }
        if (blocks == null) {
            copy(0, payloadBytes, 0, in);
            return;
        }
        long staged = 0;
        for (int i = 0; i < blocks.size(); i++) {
            copy(blocks.displacement(i), blocks.bytes(i), staged, in);
            staged += blocks.count(i);
        }
    }

    private void copy(long first, long bytes, long staged, boolean in) {
        Type type = buf.type;
        long position = address + staged * (keepsLayout ? type.extent() : type.size());
        Object memory = buf.content(held);
        Packer.copy(type, memory, buf.offsetIn(memory) + first * type.extent(), bytes, position, keepsLayout, in);
    }
}
