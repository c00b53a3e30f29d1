package io.gatun.ucx;

import io.gatun.loader.MemoryKind;
import io.gatun.loader.internal.memory.StagingPool;
import io.gatun.ucx.raw.ucp_dt_iov;
import org.jspecify.annotations.Nullable;

/** One operation's use of one buffer: holds the memory, stages what UCX cannot take, and gives both back. Reusable. */
final class Lease {
    /** What to pass to UCX. */
    long address;
    /** Bytes, or the entries of a list. */
    long count;

    private @Nullable UcxBuffer buffer;
    /** The staged bytes, or a list's entries, or an atomic's operands. */
    private StagingPool.@Nullable Block block;

    private boolean staged;

    /** Starts the use, and returns the request fields that it has set. If it throws, nothing is held. */
    int take(UcxBuffer buffer, OperationKind kind, Engine engine) {
        if (kind.writes) {
            buffer.requireWritable();
        }
        if (!buffer.plain) {
            return takeSpecial(buffer, kind, engine);
        }
        buffer.lifetime.hold();
        takeHeld(buffer);
        return 0;
    }

    /** Takes over the caller's hold on a plain buffer. */
    void takeHeld(UcxBuffer buffer) {
        this.buffer = buffer;
        address = buffer.address;
        count = buffer.bytes;
    }

    /** Takes scratch memory alone. */
    void takeScratch(long bytes) {
        block = StagingPool.acquire(bytes);
        address = block.segment().address();
    }

    /** Takes over a block that the operation needs until it ends. */
    void takeBlock(StagingPool.@Nullable Block taken) {
        block = taken;
    }

    /** Ends the use, if there is one. {@code received} bytes of a staged buffer are written back. */
    void end(long received) {
        UcxBuffer used = buffer;
        buffer = null;
        if (used != null && used.plain) {
            used.lifetime.release();
        } else {
            endSpecial(used, received);
        }
    }

    /** The user has the buffer back, so staged bytes that still arrive must not reach it. */
    void disown() {
        staged = false;
    }

    long capacity() {
        return buffer == null ? 0 : buffer.bytes;
    }

    private int takeSpecial(UcxBuffer buffer, OperationKind kind, Engine engine) {
        UcxContext context = engine.context;
        int memoryType = buffer.kind == MemoryKind.HOST ? -1 : context.memoryType(buffer.kind);
        buffer.hold();
        this.buffer = buffer;
        address = buffer.address;
        count = buffer.bytes;
        try {
            if (mustStage(buffer, context) || (buffer.isList() && !kind.takesLists)) {
                takeScratch(count);
                staged = true;
                if (!kind.writes) {
                    buffer.copyTo(address);
                }
                return 0;
            } else if (buffer.isList()) {
                listParts(buffer);
                return engine.params.datatype(RequestParams.LIST_TYPE);
            }
        } catch (OutOfMemoryError e) {
            end(0);
            throw e;
        }
        int fields = memoryType < 0 ? 0 : engine.params.memoryType(memoryType);
        MemoryRegion region = buffer.region;
        if (region != null && region.context == context && count > 0 && kind != OperationKind.AM_HEADER) {
            fields |= engine.params.memoryHandle(region.handle);
        }
        return fields;
    }

    private static boolean mustStage(UcxBuffer buffer, UcxContext context) {
        for (int i = 0; i < buffer.parts.size(); i++) {
            if (mustStage(buffer.parts.get(i), context)) {
                return true;
            }
        }
        return !buffer.segment.isNative() || (buffer.isReadOnlyFile() && context.usesRdma);
    }

    private void listParts(UcxBuffer list) {
        count = list.parts.size();
        takeScratch(count * ucp_dt_iov.sizeof());
        for (int i = 0; i < count; i++) {
            long entry = address + i * ucp_dt_iov.sizeof();
            Native.setLong(entry + ucp_dt_iov.buffer$offset(), list.parts.get(i).address);
            Native.setLong(entry + ucp_dt_iov.length$offset(), list.parts.get(i).bytes);
        }
    }

    private void endSpecial(@Nullable UcxBuffer used, long received) {
        if (used != null) {
            if (staged && received > 0) {
                used.copyFrom(address, received);
            }
            used.release();
        }
        if (block != null) {
            block.release();
            block = null;
        }
        staged = false;
    }
}
