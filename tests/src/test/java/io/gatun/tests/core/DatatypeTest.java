package io.gatun.tests.core;

import static io.gatun.tests.core.Case.assertRefused;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Packing;
import io.gatun.mpi.Status;
import io.gatun.mpi.TypeConstructors;
import io.gatun.mpi.junit.MpiTest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Derived types against a model that lists the offset of every byte. */
class DatatypeTest {
    private static final byte GAP = -1;

    /** A type, and where its payload lies. Children's extents are the library's, whose padding rules differ. */
    private record Model(Datatype type, List<Long> offsets) {
        static Model of(Datatype basic) {
            return new Model(basic, LongStream.range(0, basic.size()).boxed().toList());
        }

        /** The offsets of copies that start at these elements. */
        List<Long> at(LongStream elements) {
            return atBytes(elements.map(element -> element * type.extent()));
        }

        List<Long> atBytes(LongStream starts) {
            return starts.boxed()
                    .flatMap(start -> offsets.stream().map(offset -> start + offset))
                    .toList();
        }
    }

    private static LongStream blocks(long[] lengths, long[] starts, long unit, long step) {
        return IntStream.range(0, starts.length)
                .boxed()
                .flatMapToLong(i -> LongStream.range(0, lengths[i]).map(j -> starts[i] * unit + j * step));
    }

    private static Model random(Random random, int depth, List<Datatype> made) {
        if (depth == 0) {
            List<Datatype> basics = List.of(Datatype.BYTE, Datatype.SHORT, Datatype.INT, Datatype.DOUBLE);
            return Model.of(basics.get(random.nextInt(basics.size())));
        }
        Model old = random(random, depth - 1, made);
        Datatype t = old.type;
        long extent = t.extent();
        int n = 1 + random.nextInt(3);
        int length = 1 + random.nextInt(3);
        int stride = length + random.nextInt(3);
        long[] same = LongStream.range(0, n).map(_ -> length).toArray();
        long[] lengths = random.longs(n, 0, 4).toArray();
        lengths[0] = length;
        long[] strided = LongStream.range(0, n).map(i -> i * stride).toArray();
        List<Long> slots = new ArrayList<>(List.of(0L, 3L, 7L, 10L));
        Collections.shuffle(slots, random);
        long[] places = slots.stream().limit(n).mapToLong(slot -> slot).toArray();
        long[] bytePlaces =
                Arrays.stream(places).map(place -> place * (extent + 8)).toArray();
        Model model = switch (random.nextInt(11)) {
            case 0 -> new Model(t.contiguous(n), old.at(LongStream.range(0, n)));
            case 1 -> new Model(t.vector(n, length, stride), old.at(blocks(same, strided, 1, 1)));
            case 2 ->
                new Model(
                        t.hVector(n, length, stride * (extent + 8)),
                        old.atBytes(blocks(same, strided, extent + 8, extent)));
            case 3 -> new Model(t.indexed(lengths, places), old.at(blocks(lengths, places, 1, 1)));
            case 4 -> new Model(t.hIndexed(lengths, bytePlaces), old.atBytes(blocks(lengths, bytePlaces, 1, extent)));
            case 5 -> new Model(t.indexedBlock(length, places), old.at(blocks(same, places, 1, 1)));
            case 6 -> new Model(t.hIndexedBlock(length, bytePlaces), old.atBytes(blocks(same, bytePlaces, 1, extent)));
            case 7 -> new Model(t.resized(t.lowerBound(), extent + 8L * n), old.offsets);
            case 8 -> new Model(t.dup(), old.offsets);
            case 9 ->
                new Model(
                        t.subarray(new long[] {4, 5}, new long[] {n, length}, new long[] {1, 2}),
                        old.at(blocks(
                                same,
                                LongStream.range(0, n)
                                        .map(row -> (row + 1) * 5 + 2)
                                        .toArray(),
                                1,
                                1)));
            default -> {
                Model other = random(random, depth - 1, made);
                long second = Math.ceilDiv(t.trueLowerBound() + t.trueExtent() + (length - 1) * extent, 8) * 8
                        + 8L * random.nextInt(2);
                List<Long> offsets = new ArrayList<>(other.atBytes(LongStream.of(second)));
                offsets.addAll(old.at(LongStream.range(0, length)));
                yield new Model(
                        Datatype.struct(new long[] {1, length}, new long[] {second, 0}, other.type, t), offsets);
            }
        };
        made.add(model.type);
        return model;
    }

    @MpiTest
    void randomTypesMoveExactlyTheirPayload(Comm comm, Mpi mpi) {
        long handles = mpi.openHandles();
        int tried = 0;
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            List<Datatype> made = new ArrayList<>();
            Model model = random(random, 1 + seed % 3, made);
            made.subList(0, made.size() - 1).forEach(Datatype::close);
            try (Datatype type = model.type;
                    Arena arena = mpi.arena()) {
                assertEquals(model.offsets.size(), type.size(), "seed " + seed);
                assertEquals(Collections.min(model.offsets), type.trueLowerBound(), "seed " + seed);
                assertEquals(
                        Collections.max(model.offsets) + 1, type.trueLowerBound() + type.trueExtent(), "seed " + seed);
                // Every tenth is large enough to be pinned.
                int count = seed % 10 == 0 ? (int) (9000 / type.size()) + 1 : 1 + random.nextInt(3);
                List<Long> offsets = model.at(LongStream.range(0, count));
                if (Set.copyOf(offsets).size() < offsets.size()) {
                    // Bounds that stick from a resized member can make copies overlap, and nothing can be received so.
                    continue;
                }
                tried++;
                int bytes = (int) (Collections.max(offsets) + 1);
                for (MemorySegment memory : List.of(MemorySegment.ofArray(new byte[bytes]), arena.allocate(bytes, 8))) {
                    exchange(comm, "seed " + seed + ", " + type, memory, type, count, offsets);
                }
            }
        }
        assertThat(tried).isGreaterThan(140);
        assertEquals(handles, mpi.openHandles());
    }

    private static void exchange(
            Comm comm, String what, MemorySegment memory, Datatype type, int count, List<Long> offsets) {
        int peer = 1 - comm.rank();
        Buf typed = Buf.of(memory, Datatype.BYTE).as(type, count);
        byte[] payload = new byte[offsets.size()];
        byte[] image = new byte[(int) memory.byteSize()];
        Arrays.fill(image, GAP);
        for (int i = 0; i < payload.length; i++) {
            payload[i] = (byte) (i % 101);
            image[offsets.get(i).intValue()] = payload[i];
        }
        assertRefused(
                ErrorClass.COUNT,
                "needs bytes",
                () -> Buf.of(memory.asSlice(1), Datatype.BYTE).as(type, count));

        byte[] arrived = new byte[payload.length];
        memory.copyFrom(MemorySegment.ofArray(image));
        comm.sendRecv(typed, peer, 0, Buf.of(arrived), peer, 0);
        assertArrayEquals(payload, arrived, what);

        memory.fill(GAP);
        Buf source = Buf.of(image.clone()).as(type, count);
        comm.sendRecv(source, peer, 0, typed, peer, 0);
        assertArrayEquals(image, memory.toArray(JAVA_BYTE), what);

        if (comm.rank() == 1) {
            memory.fill(GAP);
        }
        comm.iBcast(typed, 0).await();
        assertArrayEquals(image, memory.toArray(JAVA_BYTE), what);

        int fewer = (int) ((count - 1) * type.size());
        offsets.stream().skip(fewer).forEach(offset -> image[offset.intValue()] = GAP);
        memory.fill(GAP);
        assertEquals(
                count - 1,
                comm.sendRecv(source.slice(0, count - 1), peer, 0, typed, peer, 0)
                        .count(),
                what);
        assertArrayEquals(image, memory.toArray(JAVA_BYTE), what);
    }

    @MpiTest(ranks = 1)
    void aMessageThatEndsInsideAnElementWritesOnlyWhatCame(Comm comm) {
        double[] in = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
        try (Datatype type = Datatype.DOUBLE.vector(3, 1, 2)) {
            Status status = comm.sendRecv(
                    Buf.of(new double[] {1, 2, 3, 4}), 0, 0, Buf.of(in).as(type, 2), 0, 0);
            assertEquals(Mpi.UNDEFINED, status.count());
            assertEquals(4, status.elements(type));
        }
        assertArrayEquals(new double[] {1, -1, 2, -1, 3, 4, -1, -1, -1, -1}, in);
    }

    @MpiTest(ranks = 1)
    void everyFaceOfAStagedCubeTravelsAsTheLibraryMovesIt(Comm comm, Mpi mpi) {
        long[] cube = {5, 6, 7};
        double[] values = new Random(1).doubles(2 + 5 * 6 * 7).toArray();
        for (int axis = 0; axis < 3; axis++) {
            long[] extent = {3, 4, 5};
            extent[axis] = 1;
            try (Arena arena = mpi.arena();
                    Datatype face = Datatype.DOUBLE.subarray(cube, extent, new long[] {1, 2, 1})) {
                // The last length ends inside a row.
                int whole = (int) (face.size() / Double.BYTES);
                for (int length : new int[] {whole, whole - 2}) {
                    double[] staged = values.clone();
                    MemorySegment direct = arena.allocateFrom(JAVA_DOUBLE, values);
                    Buf onHeap = Buf.of(staged, 2, 5 * 6 * 7).as(face, 1);
                    Buf offHeap = Buf.of(direct.asSlice(2 * Double.BYTES), Datatype.DOUBLE)
                            .as(face, 1);
                    double[][] read = new double[2][whole];
                    for (Buf buf : List.of(onHeap, offHeap)) {
                        comm.sendRecv(buf, 0, 0, Buf.of(read[buf.equals(onHeap) ? 0 : 1]), 0, 0);
                        comm.sendRecv(Buf.of(values, 0, length), 0, 0, buf, 0, 0);
                    }
                    assertArrayEquals(read[1], read[0]);
                    assertArrayEquals(direct.toArray(JAVA_DOUBLE), staged);
                }
            }
        }
    }

    @MpiTest(ranks = 1)
    void stagingAColumnCostsThePayloadAndNotTheExtent(Comm comm) {
        // A gigabyte of extent, from one row a thousand times.
        double[] row = new double[1 << 17];
        row[5] = 42;
        double[][] matrix = new double[1024][];
        Arrays.fill(matrix, row);
        double[] in = new double[matrix.length];
        try (Datatype column = Datatype.DOUBLE.vector(matrix.length, 1, row.length)) {
            Buf all = Buf.of(matrix);
            comm.sendRecv(all.slice(5, all.count() - 5).as(column, 1), 0, 0, Buf.of(in), 0, 0);
        }
        assertThat(in).containsOnly(42);
    }

    @MpiTest(ranks = 1)
    void theSharesOfADistributedArrayAreTheLibrarysAndCoverIt(Comm comm, Mpi mpi) {
        Random random = new Random(1);
        TypeConstructors.Distribution[] kinds = TypeConstructors.Distribution.values();
        for (int round = 0; round < 40; round++) {
            long[] sizes = random.longs(2, 3, 12).toArray();
            TypeConstructors.Distribution[] how = {kinds[random.nextInt(3)], kinds[random.nextInt(3)]};
            int[] grid = new int[2];
            int[] blockLengths = new int[2];
            for (int d = 0; d < 2; d++) {
                grid[d] = how[d] == TypeConstructors.Distribution.NONE ? 1 : 1 + random.nextInt(3);
                blockLengths[d] = how[d] == TypeConstructors.Distribution.CYCLIC ? random.nextInt(4) : 0;
            }
            int[] all = IntStream.range(0, (int) (sizes[0] * sizes[1])).toArray();
            List<Integer> covered = new ArrayList<>();
            for (int rank = 0; rank < grid[0] * grid[1]; rank++) {
                TypeConstructors.Order order = TypeConstructors.Order.values()[round % 2];
                try (Datatype share = Datatype.INT.darray(rank, sizes, how, blockLengths, grid, order);
                        Arena arena = mpi.arena()) {
                    int[] byJava = new int[(int) (share.size() / 4)];
                    int[] byLibrary = byJava.clone();
                    comm.sendRecv(Buf.of(all).as(share, 1), 0, 0, Buf.of(byJava), 0, 0);
                    comm.sendRecv(
                            Buf.of(arena.allocateFrom(JAVA_INT, all), Datatype.INT)
                                    .as(share, 1),
                            0,
                            0,
                            Buf.of(byLibrary),
                            0,
                            0);
                    assertArrayEquals(byLibrary, byJava, share.contents().toString());
                    Arrays.stream(byJava).forEach(covered::add);
                }
            }
            assertArrayEquals(all, covered.stream().mapToInt(i -> i).sorted().toArray());
        }
    }

    @MpiTest(ranks = 1)
    void negativeStridesRunBackwards(Comm comm, Mpi mpi) {
        for (Datatype basic : List.of(Datatype.BYTE, Datatype.INT)) {
            long size = basic.size();
            try (Datatype backwards = basic.vector(3, 1, -1);
                    Datatype inside = backwards.hIndexedBlock(1, new long[] {2 * size});
                    Arena arena = mpi.arena()) {
                for (MemorySegment memory :
                        List.of(MemorySegment.ofArray(new byte[3 * (int) size]), arena.allocate(3 * size, 8))) {
                    Buf buf = Buf.of(memory, basic);
                    assertRefused(ErrorClass.COUNT, "needs bytes -" + 2 * size, () -> buf.as(backwards, 1));
                    memory.set(JAVA_BYTE, 0, (byte) 1);
                    byte[] in = new byte[3 * (int) size];
                    comm.sendRecv(buf.as(inside, 1), 0, 0, Buf.of(in), 0, 0);
                    byte[] expected = new byte[in.length];
                    expected[2 * (int) size] = 1;
                    assertArrayEquals(expected, in);
                }
            }
        }
    }

    @MpiTest(ranks = 1)
    void aLayoutBecomesTheTypeOfItsCStruct(Comm comm, Mpi mpi) {
        long handles = mpi.openHandles();
        MemoryLayout particle = MemoryLayout.structLayout(
                JAVA_INT,
                MemoryLayout.paddingLayout(4),
                MemoryLayout.sequenceLayout(3, JAVA_DOUBLE),
                JAVA_BYTE,
                MemoryLayout.paddingLayout(7));
        try (Datatype type = Datatype.of(particle)) {
            assertEquals(List.of(29L, 40L, 33L), List.of(type.size(), type.extent(), type.trueExtent()));
            long[] in = new long[10];
            long[] ones = LongStream.range(0, 10).map(_ -> -1).toArray();
            comm.sendRecv(
                    Buf.of(MemorySegment.ofArray(ones), type), 0, 0, Buf.of(MemorySegment.ofArray(in), type), 0, 0);
            assertArrayEquals(new long[] {0xffffffffL, -1, -1, -1, 0xff, 0xffffffffL, -1, -1, -1, 0xff}, in);
        }
        assertRefused(
                ErrorClass.TYPE,
                "byte order",
                () -> Datatype.of(MemoryLayout.structLayout(JAVA_LONG, JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN))));
        assertRefused(ErrorClass.TYPE, "union", () -> Datatype.of(MemoryLayout.unionLayout(JAVA_INT, JAVA_FLOAT)));
        assertRefused(ErrorClass.TYPE, "address", () -> Datatype.of(ADDRESS));
        assertEquals(handles, mpi.openHandles());
    }

    @MpiTest(ranks = 1)
    void typesPastTwoToTheThirtyFirstHaveTheRightBounds(Mpi mpi) {
        long n = (1L << 31) + 5;
        long handles = mpi.openHandles();
        try (Datatype run = Datatype.INT.contiguous(n);
                Datatype strided = Datatype.BYTE.vector(2, n, n + 3);
                Datatype box = Datatype.BYTE.subarray(new long[] {n, 4}, new long[] {2, 2}, new long[] {n - 2, 1});
                Datatype far = Datatype.SHORT.indexed(new long[] {n, 1}, new long[] {0, 2 * n});
                Datatype empty = Datatype.INT.subarray(new long[] {4}, new long[] {0}, new long[] {4})) {
            assertEquals(List.of(4 * n, 4 * n), List.of(run.size(), run.extent()));
            assertEquals(List.of(2 * n, 2 * n + 3), List.of(strided.size(), strided.extent()));
            assertEquals(List.of(4L, 4 * n, 4 * n - 7), List.of(box.size(), box.extent(), box.trueLowerBound()));
            assertEquals(List.of(2 * n + 2, 4 * n + 2), List.of(far.size(), far.extent()));
            assertEquals(List.of(0L, 16L), List.of(empty.size(), empty.extent()));
            assertEquals(
                    new Datatype.Contents(Datatype.Combiner.CONTIGUOUS, List.of(List.of(n)), List.of(Datatype.INT)),
                    run.contents().orElseThrow());
            assertRefused(ErrorClass.VALUE_TOO_LARGE, "2^63", () -> run.contiguous(1L << 40));
        }
        assertEquals(handles, mpi.openHandles());
    }

    @MpiTest
    void packedDataTravelsAndUnpacks(Comm comm) {
        try (Datatype odd = Datatype.DOUBLE.vector(2, 1, 2)) {
            int room = (int) (comm.packSize(Datatype.INT, 1) + comm.packSize(odd, 1));
            Buf packed = Buf.of(new byte[room]).as(Datatype.PACKED, room);
            if (comm.rank() == 0) {
                long position = comm.pack(Buf.of(new int[] {7}), packed, 0);
                assertEquals(room, comm.pack(Buf.of(new double[] {1, 2, 3}).as(odd, 1), packed, position));
                assertRefused(
                        ErrorClass.TRUNCATE, "from position", () -> comm.pack(Buf.of(new int[1]), packed, room - 1));
            }
            comm.bcast(packed, 0);
            int[] number = new int[1];
            double[] values = new double[2];
            comm.unpack(packed, comm.unpack(packed, 0, Buf.of(number)), Buf.of(values));
            assertEquals(7, number[0]);
            assertArrayEquals(new double[] {1, 3}, values);
        }
    }

    @MpiTest(ranks = 1)
    void theExternalFormIsBigEndianAndKeepsEveryBit() {
        byte[] external = new byte[20];
        Buf packed = Buf.of(external);
        assertEquals(8, Packing.packExternalSize(Datatype.LONG, 1));
        long position = Packing.packExternal(Buf.of(new int[] {0x01020304}), packed, 0);
        position = Packing.packExternal(Buf.of(new long[] {Long.MIN_VALUE + 3}), packed, position);
        assertEquals(20, Packing.packExternal(Buf.of(new double[] {1.5}), packed, position));
        assertArrayEquals(
                ByteBuffer.allocate(20)
                        .putInt(0x01020304)
                        .putLong(Long.MIN_VALUE + 3)
                        .putDouble(1.5)
                        .array(),
                external);
        long[] back = new long[1];
        assertEquals(12, Packing.unpackExternal(packed, 4, Buf.of(back)));
        assertEquals(Long.MIN_VALUE + 3, back[0]);
    }
}
