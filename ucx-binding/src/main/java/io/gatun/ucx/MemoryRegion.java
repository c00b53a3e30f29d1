package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.MemoryKind;
import io.gatun.loader.internal.memory.KeptArena;
import io.gatun.loader.internal.memory.Lifetime;
import io.gatun.ucx.raw.ucp_h;
import io.gatun.ucx.raw.ucp_mem_attr_t;
import io.gatun.ucx.raw.ucp_mem_map_params_t;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Memory registered with a {@link UcxContext}, which peers can reach through its {@link #key}. It stays alive until it
 * is closed and the local operations on it have ended. Any thread, and any worker of the context, may use it.
 */
public final class MemoryRegion implements AutoCloseable {
    /** It starts anywhere, so that a key from another process, or an earlier run, names nothing here. */
    private static final long ID_BASE = ThreadLocalRandom.current().nextLong() >>> 2;

    private static final AtomicLong LAST_ID = new AtomicLong(ID_BASE);

    final long id = LAST_ID.incrementAndGet();
    final UcxContext context;
    final long handle;

    private final KeptArena life = new KeptArena();
    private final UcxBuffer buffer;

    /**
     * Registers memory, or lets UCX allocate it if {@code source} is null.
     *
     * @param free runs once the memory is deregistered, unless this throws
     */
    MemoryRegion(UcxContext context, @Nullable UcxBuffer source, long bytes, MemoryKind kind, Runnable free) {
        this.context = context;
        long address;
        try (Arena arena = Arena.ofConfined()) {
            handle = map(source, bytes, kind, arena);
            MemorySegment attributes = ucp_mem_attr_t.allocate(arena);
            ucp_mem_attr_t.field_mask(attributes, ucp_h.UCP_MEM_ATTR_FIELD_ADDRESS());
            Statuses.check(ucp_h.ucp_mem_query(Native.pointer(handle), attributes), "reading a region's address");
            address = source != null
                    ? source.address
                    : ucp_mem_attr_t.address(attributes).address();
        } catch (RuntimeException e) {
            life.close();
            throw e;
        }
        MemorySegment memory = life.adopt(Native.ALL.asSlice(address, bytes), () -> {
            try {
                Statuses.check(ucp_h.ucp_mem_unmap(context.pointer, Native.pointer(handle)), "deregistering memory");
            } finally {
                free.run();
            }
        });
        buffer = new UcxBuffer(
                source != null && source.readOnly ? memory.asReadOnly() : memory,
                Objects.requireNonNull(Lifetime.of(memory)),
                kind,
                this);
    }

    static boolean isIdOfThisProcess(long id) {
        return id > ID_BASE && id <= LAST_ID.get();
    }

    private long map(@Nullable UcxBuffer source, long bytes, MemoryKind kind, Arena arena) {
        MemorySegment params = ucp_mem_map_params_t.allocate(arena);
        ucp_mem_map_params_t.field_mask(
                params,
                ucp_h.UCP_MEM_MAP_PARAM_FIELD_ADDRESS()
                        | ucp_h.UCP_MEM_MAP_PARAM_FIELD_LENGTH()
                        | ucp_h.UCP_MEM_MAP_PARAM_FIELD_FLAGS()
                        | ucp_h.UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE());
        ucp_mem_map_params_t.address(params, Native.pointer(source == null ? 0 : source.address));
        ucp_mem_map_params_t.length(params, bytes);
        ucp_mem_map_params_t.flags(params, source == null ? ucp_h.UCP_MEM_MAP_ALLOCATE() : 0);
        ucp_mem_map_params_t.memory_type(params, context.memoryType(kind));
        MemorySegment output = arena.allocate(ADDRESS);
        Statuses.check(
                ucp_h.ucp_mem_map(context.pointer, params, output),
                (source == null ? "allocating " : "registering ") + bytes + " bytes");
        return Native.pointerIn(output).address();
    }

    /** {@return the memory, which must be the host's; Java can use it until the region closes} */
    public MemorySegment segment() {
        if (buffer.kind != MemoryKind.HOST) {
            throw new IllegalStateException("Java cannot read " + buffer.kind + " memory; use buffer() or address()");
        }
        return buffer.segment;
    }

    /** {@return the memory as a buffer; operations on it, and on its slices, use this registration} */
    public UcxBuffer buffer() {
        return buffer;
    }

    /** {@return where the memory begins} */
    public long address() {
        return buffer.address;
    }

    /** {@return its length in bytes} */
    public long byteSize() {
        return buffer.bytes;
    }

    /** {@return what a peer needs to reach it} */
    public RegionKey key() {
        buffer.hold();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment output = arena.allocate(ADDRESS);
            MemorySegment size = arena.allocate(JAVA_LONG);
            Statuses.check(ucp_h.ucp_rkey_pack(context.pointer, Native.pointer(handle), output, size), "packing a key");
            MemorySegment packed = Native.pointerIn(output);
            byte[] copy =
                    Native.ALL.asSlice(packed.address(), size.get(JAVA_LONG, 0)).toArray(JAVA_BYTE);
            ucp_h.ucp_rkey_buffer_release(packed);
            return new RegionKey(
                    buffer.kind == MemoryKind.HOST ? id : 0, buffer.address, buffer.bytes, buffer.readOnly, copy);
        } finally {
            buffer.release();
        }
    }

    /** {@return the {@code ucp_mem_h}, for {@link io.gatun.ucx.raw}; it is valid until the region closes} */
    public MemorySegment handle() {
        if (!life.scope().isAlive()) {
            throw new IllegalStateException("the region is closed");
        }
        return Native.pointer(handle);
    }

    /**
     * Deregisters it, once the local operations on it have ended. Twice is harmless.
     *
     * <p>Peers must have finished with it first. Between Gatun's workers, with peer errors on, a late access to host
     * memory over TCP or shared memory does no harm. Any other can touch freed memory in this process, as in C.
     */
    @Override
    public void close() {
        life.close();
        context.forget(this);
    }
}
