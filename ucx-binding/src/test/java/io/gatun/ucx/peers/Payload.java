package io.gatun.ucx.peers;

import io.gatun.ucx.UcxBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A buffer of some kind with guard bytes around it, and the means to fill and check it. */
final class Payload {
    /** On both sides of each threshold between UCX's protocols. */
    static final List<Integer> SIZES = List.of(0, 1, 8, 13, 100, 2000, 8300, 70_001, 300_000, 1_100_003);

    private static final int GUARD_BYTES = 16;
    private static final byte GUARD = (byte) 0xA5;
    private static final MemorySegment NOISE = noise();

    enum Kind {
        ARENA,
        ARRAY,
        DIRECT_BUFFER,
        REGION,
        LIST,
        LIST_WITH_ARRAY
    }

    final UcxBuffer buffer;
    private final String name;
    /** With their guards. */
    private final List<MemorySegment> pieces = new ArrayList<>();

    Payload(Side side, Kind kind, int bytes) {
        name = kind + " of " + bytes + " bytes";
        buffer = switch (kind) {
            case LIST, LIST_WITH_ARRAY ->
                UcxBuffer.concat(
                        piece(side, Kind.ARENA, bytes / 3),
                        piece(side, kind == Kind.LIST ? Kind.ARENA : Kind.ARRAY, bytes / 2),
                        piece(side, Kind.ARENA, bytes - bytes / 3 - bytes / 2));
            default -> piece(side, kind, bytes);
        };
    }

    /** Every size in one kind, and every kind in a small and a large size; the two sides differ in kind. */
    static List<Payload> assortment(Side side) {
        List<Payload> all = new ArrayList<>();
        SIZES.forEach(bytes -> all.add(new Payload(side, Kind.ARENA, bytes)));
        Kind[] kinds = Kind.values();
        for (int i = 0; i < kinds.length; i++) {
            for (int bytes : List.of(0, 29, 5000, 400_001)) {
                all.add(new Payload(side, kinds[(i + side.index) % kinds.length], bytes));
            }
        }
        return all;
    }

    /** The same bytes in every JVM, and different ones for each seed. */
    static MemorySegment bytes(int seed, long length) {
        return NOISE.asSlice(seed, length);
    }

    static void check(String what, MemorySegment actual, MemorySegment expected) {
        long wrong = actual.mismatch(expected);
        if (wrong >= 0) {
            throw new AssertionError(what + " is wrong from byte " + wrong);
        }
    }

    UcxBuffer filled(int seed) {
        int at = seed;
        for (MemorySegment piece : pieces) {
            inside(piece).copyFrom(bytes(at, inside(piece).byteSize()));
            at += (int) inside(piece).byteSize();
        }
        return buffer;
    }

    void check(int seed) {
        check(seed, buffer.byteSize());
    }

    /** Checks that it begins with a seed's bytes, and that no other byte has changed since it was made. */
    void check(int seed, long length) {
        long at = 0;
        for (MemorySegment piece : pieces) {
            long used = Math.clamp(length - at, 0, inside(piece).byteSize());
            MemorySegment expected =
                    MemorySegment.ofArray(new byte[(int) piece.byteSize()]).fill(GUARD);
            inside(expected).copyFrom(bytes(seed + (int) at, used));
            check(name, piece, expected);
            at += used;
        }
    }

    private UcxBuffer piece(Side side, Kind kind, int bytes) {
        int whole = bytes + 2 * GUARD_BYTES;
        if (kind == Kind.REGION) {
            var region = side.context.allocate(whole);
            pieces.add(region.segment().fill(GUARD));
            return region.buffer().slice(GUARD_BYTES, bytes);
        }
        MemorySegment memory = switch (kind) {
            case ARRAY -> MemorySegment.ofArray(new byte[whole]);
            case DIRECT_BUFFER -> MemorySegment.ofBuffer(ByteBuffer.allocateDirect(whole));
            default -> side.arena.allocate(whole);
        };
        pieces.add(memory.fill(GUARD));
        return kind == Kind.DIRECT_BUFFER
                ? UcxBuffer.of(memory.asByteBuffer().position(GUARD_BYTES).limit(GUARD_BYTES + bytes))
                : UcxBuffer.of(inside(memory));
    }

    private static MemorySegment inside(MemorySegment piece) {
        return piece.asSlice(GUARD_BYTES, piece.byteSize() - 2 * GUARD_BYTES);
    }

    private static MemorySegment noise() {
        long[] words = new long[(4 << 20) / Long.BYTES];
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < words.length; i++) {
            words[i] = random.nextLong();
        }
        return MemorySegment.ofArray(words);
    }
}
