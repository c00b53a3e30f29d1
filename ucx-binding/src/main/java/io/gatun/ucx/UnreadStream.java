package io.gatun.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;

/** The stream bytes that a closing peer has left unread. UCX would discard them when the connection ends. */
final class UnreadStream {
    private final ArrayDeque<MemorySegment> pieces = new ArrayDeque<>();
    private long bytes;

    void rescue(Engine engine, long endpoint) {
        MemorySegment length = Native.pointer(engine.params.lengthAddress());
        while (true) {
            MemorySegment data = ucp_h.ucp_stream_recv_data_nb(Native.pointer(endpoint), length);
            if (!Statuses.isRequest(data.address())) {
                return;
            }
            pieces.add(MemorySegment.ofArray(
                    Native.ALL.asSlice(data.address(), engine.params.length()).toArray(JAVA_BYTE)));
            bytes += engine.params.length();
            ucp_h.ucp_stream_data_release(Native.pointer(endpoint), data);
        }
    }

    long bytes() {
        return bytes;
    }

    /** Moves as much as fits into a host buffer, and returns how much that was. */
    long moveTo(UcxBuffer into) {
        into.requireWritable();
        into.hold();
        long moved = 0;
        for (UcxBuffer part : into.isList() ? into.parts : List.of(into)) {
            MemorySegment room = part.segment.isNative() ? Native.ALL.asSlice(part.address, part.bytes) : part.segment;
            while (room.byteSize() > 0 && !pieces.isEmpty()) {
                MemorySegment piece = pieces.removeFirst();
                long step = Math.min(piece.byteSize(), room.byteSize());
                room.copyFrom(piece.asSlice(0, step));
                room = room.asSlice(step);
                moved += step;
                if (step < piece.byteSize()) {
                    pieces.addFirst(piece.asSlice(step));
                }
            }
        }
        into.release();
        bytes -= moved;
        return moved;
    }
}
