package io.gatun.ucx;

import io.gatun.loader.MemoryKind;
import io.gatun.loader.internal.memory.Lifetime;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that an operation reads or writes. It is an immutable view that any thread may use: make it once, and reuse
 * it. Leave its memory alone while an operation is using it.
 *
 * <ul>
 *   <li>Memory from {@link UcxContext#arena}, a {@link MemoryRegion}, MPI's arena, the global arena, an automatic arena
 *       or a direct buffer is never copied, and is not freed until its operations end.
 *   <li>Java arrays are copied through a pool. A receive fills the array when its operation is seen to end.
 *   <li>Any other native memory is refused, as its arena could close at any time. {@link #borrow} takes it on trust.
 * </ul>
 */
public final class UcxBuffer {
    /** No bytes. */
    public static final UcxBuffer EMPTY = borrow(MemorySegment.NULL);

    /** Empty for a list. For device memory it has the bounds, and is never read. */
    final MemorySegment segment;

    final MemorySegment.Scope scope;
    final long address;
    final long bytes;
    final Lifetime lifetime;
    final MemoryKind kind;
    final boolean readOnly;
    /** The registration that this is part of. */
    final @Nullable MemoryRegion region;
    /** A list's two or more parts, none of them empty or a list; otherwise none. */
    final List<UcxBuffer> parts;
    /** Whether UCX can take the address as it is, with nothing more to say. */
    final boolean plain;

    UcxBuffer(MemorySegment segment, Lifetime lifetime, MemoryKind kind, @Nullable MemoryRegion region) {
        this.segment = segment;
        this.scope = segment.scope();
        this.address = segment.address();
        this.bytes = segment.byteSize();
        this.lifetime = lifetime;
        this.kind = kind;
        this.readOnly = segment.isReadOnly();
        this.region = region;
        this.parts = List.of();
        this.plain = segment.isNative() && kind == MemoryKind.HOST && region == null && !isReadOnlyFile();
    }

    private UcxBuffer(List<UcxBuffer> parts) {
        this.segment = MemorySegment.NULL;
        this.scope = segment.scope();
        this.address = 0;
        this.bytes = parts.stream().mapToLong(UcxBuffer::byteSize).reduce(0, Math::addExact);
        this.lifetime = Lifetime.BORROWED;
        this.kind = MemoryKind.HOST;
        this.readOnly = parts.stream().anyMatch(part -> part.readOnly);
        this.region = null;
        this.parts = List.copyOf(parts);
        this.plain = false;
    }

    /** {@return a view of a whole array} */
    public static UcxBuffer of(byte[] array) {
        return of(MemorySegment.ofArray(array));
    }

    /** {@return a view of part of an array} */
    public static UcxBuffer of(byte[] array, int offset, int length) {
        return of(MemorySegment.ofArray(array).asSlice(offset, length));
    }

    /** {@return a view of a buffer's bytes from its position to its limit, which never changes either} */
    public static UcxBuffer of(Buffer buffer) {
        return of(MemorySegment.ofBuffer(buffer));
    }

    /**
     * {@return a view of a segment, which may be on the heap, as in {@code MemorySegment.ofArray(doubles)}}
     *
     * @throws IllegalArgumentException if its arena could be closed under an operation
     */
    public static UcxBuffer of(MemorySegment segment) {
        Lifetime lifetime = segment.isNative() ? Lifetime.of(segment) : Lifetime.BORROWED;
        if (lifetime == null) {
            requireAlive(segment);
            throw new IllegalArgumentException("this memory's arena could close while UCX is using it: "
                    + (segment.isMapped()
                            ? "map the file with UcxContext.map() or into Arena.ofAuto()"
                            : "allocate it from UcxContext.arena()")
                    + ", or keep it alive yourself and use UcxBuffer.borrow");
        }
        return new UcxBuffer(segment, lifetime, MemoryKind.HOST, null);
    }

    /** {@return a view of any segment, which the caller keeps alive until its operations end, as in C} */
    public static UcxBuffer borrow(MemorySegment segment) {
        requireAlive(segment);
        return new UcxBuffer(segment, Lifetime.BORROWED, MemoryKind.HOST, null);
    }

    /**
     * Returns a view of GPU memory, which Java never reads or copies. The caller keeps it alive until its operations
     * end. An operation throws if the context cannot take this kind of memory.
     *
     * @param kind any kind but {@link MemoryKind#HOST}
     * @param address the device pointer
     * @param bytes the length
     */
    public static UcxBuffer device(MemoryKind kind, long address, long bytes) {
        if (kind == MemoryKind.HOST) {
            throw new IllegalArgumentException("HOST is not device memory; use UcxBuffer.of or UcxBuffer.borrow");
        }
        if (address <= 0 || bytes < 0 || address + bytes < 0) {
            throw new IllegalArgumentException(
                    bytes + " bytes at 0x" + Long.toHexString(address) + " are not a range of device memory");
        }
        return new UcxBuffer(Native.ALL.asSlice(address, bytes), Lifetime.BORROWED, kind, null);
    }

    /** {@return a scatter-gather list: the parts' bytes, one after another, as one buffer of host memory} */
    public static UcxBuffer concat(UcxBuffer... parts) {
        List<UcxBuffer> flat = new ArrayList<>();
        for (UcxBuffer part : parts) {
            if (part.kind != MemoryKind.HOST) {
                throw new IllegalArgumentException(
                        "a scatter-gather list cannot hold " + part.kind + " memory; send that part by itself");
            } else if (part.isList()) {
                flat.addAll(part.parts);
            } else if (part.bytes > 0) {
                flat.add(part);
            }
        }
        return flat.size() > 1 ? new UcxBuffer(flat) : flat.isEmpty() ? EMPTY : flat.getFirst();
    }

    /** {@return the length in bytes} */
    public long byteSize() {
        return bytes;
    }

    /** {@return where the memory lives} */
    public MemoryKind kind() {
        return kind;
    }

    /** {@return a view of {@code length} bytes from {@code offset}} */
    public UcxBuffer slice(long offset, long length) {
        Objects.checkFromIndexSize(offset, length, bytes);
        if (length == bytes) {
            return this;
        } else if (!isList()) {
            return new UcxBuffer(segment.asSlice(offset, length), lifetime, kind, region);
        }
        List<UcxBuffer> kept = new ArrayList<>();
        long start = 0;
        for (UcxBuffer part : parts) {
            long from = Math.clamp(offset - start, 0, part.bytes);
            kept.add(part.slice(from, Math.clamp(offset + length - start, from, part.bytes) - from));
            start += part.bytes;
        }
        return concat(kept.toArray(new UcxBuffer[0]));
    }

    @Override
    public String toString() {
        return "UcxBuffer[" + bytes + " bytes, " + (isList() ? parts.size() + " parts" : kind) + "]";
    }

    boolean isList() {
        return !parts.isEmpty();
    }

    /** UCX registers memory with a card for writing, whatever it is asked, and the kernel refuses that for these. */
    boolean isReadOnlyFile() {
        return segment.isMapped() && segment.isReadOnly();
    }

    void requireAlive() {
        requireAlive(segment);
    }

    void requireWritable() {
        if (readOnly) {
            throw new IllegalArgumentException("cannot receive into a read-only buffer");
        }
    }

    /** Keeps every part's memory until {@link #release}, or keeps none and throws. */
    void hold() {
        lifetime.hold();
        for (int held = 0; held < parts.size(); held++) {
            try {
                parts.get(held).lifetime.hold();
            } catch (IllegalStateException e) {
                parts.subList(0, held).forEach(UcxBuffer::release);
                throw e;
            }
        }
    }

    void release() {
        lifetime.release();
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).lifetime.release();
        }
    }

    // Held native memory is copied by address: its arena may be closed by now, or belong to another thread.

    /** Copies all of this host buffer, which must be held, to a native address. */
    void copyTo(long target) {
        if (isList()) {
            long next = target;
            for (int i = 0; i < parts.size(); i++) {
                parts.get(i).copyTo(next);
                next += parts.get(i).bytes;
            }
        } else if (segment.isNative()) {
            Native.copy(address, target, bytes);
        } else {
            MemorySegment.copy(segment, 0, Native.ALL, target, bytes);
        }
    }

    /** Fills the start of this host buffer, which must be held, from a native address. */
    void copyFrom(long source, long length) {
        if (isList()) {
            long done = 0;
            for (int i = 0; done < length; i++) {
                long step = Math.min(length - done, parts.get(i).bytes);
                parts.get(i).copyFrom(source + done, step);
                done += step;
            }
        } else if (segment.isNative()) {
            Native.copy(source, address, length);
        } else {
            MemorySegment.copy(Native.ALL, source, segment, 0, length);
        }
    }

    private static void requireAlive(MemorySegment segment) {
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("the memory's arena is already closed");
        }
    }
}
