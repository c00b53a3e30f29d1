package io.gatun.tests.chapters;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.ErrorHandling.Handler;
import io.gatun.mpi.Group;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.Op;
import io.gatun.mpi.Request;
import io.gatun.mpi.Synchronization.Assertion;
import io.gatun.mpi.Synchronization.Lock;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.Win;
import io.gatun.mpi.Win.Flavor;
import io.gatun.mpi.Win.Region;
import io.gatun.mpi.junit.MpiTest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

class WindowTest extends Checks {
    private static final int SENTINEL = -7;

    /** A window of ints, in which {@code at} gives the displacement of an element at the next rank. */
    private record Ints(Win win, MemorySegment memory, long base, int step) {
        static Ints of(Comm comm, Flavor flavor, Arena arena, int count) {
            // Not at the start of an allocation, where any alignment that a library assumes would hold.
            MemorySegment own = arena.allocate(JAVA_INT, count + 1).asSlice(Integer.BYTES);
            Win win = switch (flavor) {
                case CREATE -> comm.winCreate(Buf.of(own, Datatype.INT));
                case ALLOCATE -> comm.winAllocate(Datatype.INT, count);
                case SHARED -> comm.winAllocateShared(Datatype.INT, count);
                case DYNAMIC -> comm.winCreateDynamic();
            };
            if (flavor != Flavor.DYNAMIC) {
                return new Ints(win, win.memory(), 0, 1);
            }
            win.attach(Buf.of(own, Datatype.INT));
            return new Ints(win, own, win.exchangeRegions().get(next(comm)).address(), Integer.BYTES);
        }

        long at(int element) {
            return base + (long) element * step;
        }
    }

    private enum Sync {
        FENCE,
        POST,
        LOCK,
        LOCK_ALL;

        /** Runs accesses to the next rank in an epoch, and returns when every rank's are visible. */
        void around(Comm comm, Win win, Runnable accesses) {
            comm.barrier();
            switch (this) {
                case FENCE -> {
                    win.fence(Assertion.NOPRECEDE);
                    accesses.run();
                    win.fence(Assertion.NOSUCCEED);
                }
                case POST -> {
                    try (Group all = win.group();
                            Group origin = all.incl(previous(comm));
                            Group target = all.incl(next(comm))) {
                        win.post(origin);
                        win.start(target);
                        accesses.run();
                        win.complete();
                        if (!win.test()) {
                            win.await();
                        }
                    }
                }
                case LOCK -> {
                    win.lock(Lock.EXCLUSIVE, next(comm));
                    accesses.run();
                    win.unlock(next(comm));
                }
                case LOCK_ALL -> {
                    win.lockAll();
                    accesses.run();
                    win.flushLocalAll();
                    win.flushAll();
                    win.unlockAll();
                }
            }
            comm.barrier();
        }
    }

    @MpiTest(ranks = {1, 4})
    void everyKindOfWindowMovesEveryKindOfBufferInEveryKindOfEpoch(Mpi mpi, Comm comm) {
        for (Flavor flavor : Flavor.values()) {
            if (lacksComponent(mpi, comm) && (flavor == Flavor.CREATE || flavor == Flavor.DYNAMIC)) {
                assertThat(refused(ErrorClass.WIN, () -> Ints.of(comm, flavor, Arena.global(), 1)))
                        .contains("OMPI_MCA_osc");
                continue;
            }
            // Odd sizes, on both sides of where arrays are pinned rather than staged.
            for (int n : new int[] {3, 5001}) {
                try (Arena arena = mpi.arena()) {
                    Ints ints = Ints.of(comm, flavor, arena, n + 2);
                    assertEquals(flavor, ints.win.flavor());
                    assertArrayEquals(new int[n + 2], ints.memory.toArray(JAVA_INT));
                    for (Sync sync : Sync.values()) {
                        exchange(comm, ints, sync, n, MemorySegment::ofArray, flavor + " " + sync + " array " + n);
                        exchange(
                                comm,
                                ints,
                                sync,
                                n,
                                values -> arena.allocateFrom(JAVA_INT, values),
                                flavor + " " + sync + " " + n);
                    }
                    ints.win.free();
                }
            }
        }
    }

    /** Debian's configuration turns off the components that could expose a lone rank's own memory. */
    private static boolean lacksComponent(Mpi mpi, Comm comm) {
        return comm.size() == 1 && mpi.library().toString().startsWith("Open MPI 4.1.4");
    }

    private static void exchange(
            Comm comm,
            Ints ints,
            Sync sync,
            int n,
            java.util.function.Function<int[], MemorySegment> make,
            String what) {
        Win win = ints.win;
        int target = next(comm);
        ints.memory.copyFrom(MemorySegment.ofArray(filled(n + 2, SENTINEL)));
        Buf mine = Buf.of(make.apply(from(100 * comm.rank(), n)), Datatype.INT);
        MemorySegment got = make.apply(filled(n, SENTINEL));
        MemorySegment before = make.apply(filled(n, SENTINEL));

        sync.around(comm, win, () -> win.put(mine, target, ints.at(1)));
        sync.around(comm, win, () -> win.get(Buf.of(got, Datatype.INT), target, ints.at(1)));
        sync.around(comm, win, () -> {
            win.accumulate(mine, target, ints.at(1), Op.SUM);
            win.getAccumulate(mine, Buf.of(before, Datatype.INT), target, ints.at(1), Op.SUM);
        });

        assertArrayEquals(from(100 * comm.rank(), n), got.toArray(JAVA_INT), what);
        assertArrayEquals(
                Arrays.stream(from(100 * comm.rank(), n)).map(v -> 2 * v).toArray(), before.toArray(JAVA_INT), what);
        int[] expected = filled(n + 2, SENTINEL);
        for (int i = 0; i < n; i++) {
            expected[i + 1] = 3 * (100 * previous(comm) + i);
        }
        assertArrayEquals(expected, ints.memory.toArray(JAVA_INT), what);
    }

    @MpiTest
    void derivedTypesLeaveTheirGapsOnBothSides(Mpi mpi, Comm comm) {
        for (Flavor flavor : Flavor.values()) {
            try (Arena arena = mpi.arena()) {
                Ints ints = Ints.of(comm, flavor, arena, 7);
                Win win = ints.win;
                int[] back = filled(5, SENTINEL);
                Sync.FENCE.around(comm, win, () -> {
                    // Closed while in use.
                    try (Datatype second = Datatype.INT.vector(3, 1, 2);
                            Datatype third = Datatype.INT.vector(3, 1, 3)) {
                        win.put(Buf.of(from(1, 5)).as(second, 1), next(comm), ints.at(0), third);
                    }
                });
                assertArrayEquals(new int[] {1, 0, 0, 3, 0, 0, 5}, ints.memory.toArray(JAVA_INT));
                try (Datatype second = Datatype.INT.vector(3, 1, 2);
                        Datatype third = Datatype.INT.vector(3, 1, 3)) {
                    Sync.LOCK.around(
                            comm,
                            win,
                            () -> win.accumulate(Buf.of(from(10, 3)), next(comm), ints.at(0), third, Op.SUM));
                    Sync.LOCK.around(
                            comm, win, () -> win.get(Buf.of(back).as(second, 1), next(comm), ints.at(0), third));
                    assertArrayEquals(new int[] {11, SENTINEL, 14, SENTINEL, 17}, back);
                    Sync.LOCK.around(
                            comm,
                            win,
                            () -> refused(
                                    ErrorClass.RMA_RANGE,
                                    () -> win.put(Buf.of(new int[3]), next(comm), ints.at(1), third)));
                }
                win.free();
            }
        }
    }

    @MpiTest
    void requestsCompleteAccessesOneByOne(Mpi mpi, Comm comm) {
        for (Flavor flavor : Flavor.values()) {
            try (Arena arena = mpi.arena()) {
                Ints ints = Ints.of(comm, flavor, arena, 3);
                Win win = ints.win;
                int target = next(comm);
                int[] got = new int[3];
                int[] before = new int[3];
                win.lock(Lock.SHARED, target);
                win.rPut(Buf.of(from(1, 3)), target, ints.at(0)).await();
                win.flush(target);
                Request.awaitAll(
                        win.rAccumulate(Buf.of(from(1, 3)), target, ints.at(0), Op.PROD),
                        win.rGetAccumulate(Buf.of(from(4, 3)), Buf.of(before), target, ints.at(0), Op.REPLACE),
                        win.rPut(Buf.of(got), Mpi.PROC_NULL, 0),
                        win.rGet(Buf.of(new int[0]), target, ints.at(0)));
                assertArrayEquals(new int[] {1, 4, 9}, before);
                win.flush(target);
                win.rGet(Buf.of(got), target, ints.at(0)).await();
                assertArrayEquals(from(4, 3), got);
                win.getAccumulate(Buf.NONE, Buf.of(before), target, ints.at(0), Op.NO_OP);
                win.flushLocal(target);
                assertArrayEquals(from(4, 3), before);
                win.unlock(target);
                win.free();
            }
        }
    }

    @MpiTest(ranks = {2, 4})
    void atomicsGiveEachRankItsOwnTurn(Mpi mpi, Comm comm) {
        int turns = 20;
        try (Arena arena = mpi.arena()) {
            int count = comm.rank() == 0 ? 3 : 0;
            for (Win win : List.of(
                    comm.winAllocate(Datatype.LONG, count),
                    comm.winAllocateShared(Datatype.LONG, count),
                    comm.winCreate(Buf.of(arena.allocate(JAVA_LONG, count), Datatype.LONG)))) {
                win.lockAll();
                long sum = 0;
                for (int i = 0; i < turns; i++) {
                    sum += win.fetchAndOpLong(1L << 32, 0, 0, Op.SUM) >> 32;
                }
                long total = (long) turns * comm.size();
                assertEquals(total * (total - 1) / 2, comm.allReduce(sum, Op.SUM));
                boolean wonLong = win.compareAndSwapLong(comm.rank() + 1, 0, 0, 1) == 0;
                boolean wonInt = win.compareAndSwapInt(-1, 0, 0, 2) == 0;
                assertEquals(2, comm.allReduce((wonLong ? 1 : 0) + (wonInt ? 1 : 0), Op.SUM));
                assertEquals(-1, win.fetchAndOpInt(0, 0, 2, Op.NO_OP));
                long winner = comm.allReduce(wonLong ? comm.rank() + 1 : 0, Op.SUM);
                long[] seen = {0, 0};
                win.fetchAndOp(Buf.NONE, Buf.of(seen, 0, 1), 0, 0, Op.NO_OP);
                win.compareAndSwap(Buf.of(new long[] {9}), Buf.of(new long[] {-1}), Buf.of(seen, 1, 1), 0, 1);
                win.unlockAll();
                assertArrayEquals(new long[] {total << 32, winner}, seen);
                win.free();
            }
        }
    }

    @MpiTest(ranks = {1, 4})
    void sharedMemoryIsOneSegmentPerRankUntilTheWindowIsFreed(Comm comm) {
        Win win = comm.winAllocateShared(Datatype.INT, comm.rank() + 1, Map.of("alloc_shared_noncontig", "true"));
        assertTrue(win.isUnified());
        MemorySegment theirs = win.memory(next(comm));
        assertEquals(4L * (next(comm) + 1), theirs.byteSize());
        assertEquals(theirs.byteSize(), win.bytes(next(comm)));
        assertEquals(4, win.displacementUnit(0));
        win.lockAll(Assertion.NOCHECK);
        theirs.copyFrom(MemorySegment.ofArray(filled(next(comm) + 1, comm.rank() + 50)));
        win.sync();
        comm.barrier();
        win.sync();
        win.unlockAll();
        assertArrayEquals(
                filled(comm.rank() + 1, previous(comm) + 50), win.memory().toArray(JAVA_INT));

        Request receiving = comm.iRecv(Buf.of(win.memory(), Datatype.INT), comm.rank(), 0);
        refused(ErrorClass.RMA_SYNC, win::free);
        comm.send(Buf.of(new int[1]), comm.rank(), 0);
        receiving.await();

        win.free();
        win.free();
        assertThrows(IllegalStateException.class, () -> theirs.get(JAVA_INT, 0));
        assertThrows(IllegalStateException.class, () -> win.memory().get(JAVA_INT, 0));
        refused(ErrorClass.WIN, win::fence);
    }

    @MpiTest
    void memoryOutlivesItsArenaWhileAWindowOrAnAccessNeedsIt(Mpi mpi, Comm comm) {
        int n = 1 << 18;
        Win win;
        try (Arena arena = mpi.arena()) {
            win = comm.winCreate(Buf.of(arena.allocate(JAVA_INT, n), Datatype.INT));
        }
        win.fence();
        for (int half = 0; half < 2; half++) {
            try (Arena arena = mpi.arena()) {
                win.put(
                        Buf.of(arena.allocateFrom(JAVA_INT, from(half * n / 2, n / 2)), Datatype.INT),
                        next(comm),
                        half * n / 2);
            }
        }
        System.gc();
        win.fence();
        int[] got = new int[n];
        win.get(Buf.of(got), next(comm), 0);
        System.gc();
        win.fence();
        assertArrayEquals(from(0, n), got);
        win.free();
    }

    @MpiTest
    void aRequestEndsOnlyWhenItsDataHasMoved(Mpi mpi, Comm comm) {
        if (mpi.library().vendor().startsWith("Intel")) {
            // It makes the requests of accesses from what this one leaves behind.
            try (var barrier = comm.barrierInit()) {
                barrier.start();
                barrier.await();
            }
        }
        int n = 60;
        try (Arena arena = mpi.arena();
                Datatype apart = Datatype.INT.vector(n, 1, 2)) {
            for (Flavor flavor : Flavor.values()) {
                Ints ints = Ints.of(comm, flavor, arena, 2 * n);
                Win win = ints.win;
                int target = next(comm);
                int[] sent = from(1, n);
                int[] got = new int[n];
                int[] first = new int[1];
                win.lockAll();
                win.rPut(Buf.of(sent), target, ints.at(0), apart).await();
                Arrays.fill(sent, SENTINEL);
                win.flush(target);
                assertEquals(0, Request.awaitAny(win.rGet(Buf.of(got), target, ints.at(0), apart)));
                assertArrayEquals(from(1, n), got);
                Request late = win.rGet(Buf.of(first), target, ints.at(0));
                win.unlockAll();
                late.await();
                assertEquals(1, first[0]);
                win.free();
            }
        }
    }

    @MpiTest
    void everyFlushCompletesAGetThatAPutFollowed(Mpi mpi, Comm comm) {
        try (Arena arena = mpi.arena()) {
            Ints ints = Ints.of(comm, Flavor.CREATE, arena, 4);
            Win win = ints.win;
            int target = next(comm);
            ints.memory.copyFrom(MemorySegment.ofArray(from(1, 4)));
            comm.barrier();
            win.lock(Lock.SHARED, target);
            for (Runnable flush : List.<Runnable>of(win::flushAll, win::flushLocalAll, () -> win.flushLocal(target))) {
                int[] got = new int[3];
                win.get(Buf.of(got), target, 0);
                win.put(Buf.of(new int[1]), target, 3);
                flush.run();
                assertArrayEquals(from(1, 3), got);
                win.flush(target);
            }
            win.unlock(target);
            win.free();
        }
    }

    @MpiTest
    void fewIntegersAreRightOrRefused(Mpi mpi, Comm comm) {
        long high = 1L << 40;
        int target = next(comm);
        try (Arena arena = mpi.arena();
                Datatype apart = Datatype.LONG.vector(2, 1, 2)) {
            Win win = comm.winCreate(Buf.of(arena.allocateFrom(JAVA_LONG, high + 1, 2, 3, 4), Datatype.LONG));
            long[] fetched = new long[2];
            win.lockAll();
            assertEquals(high + 1, win.fetchAndOpLong(2 * high + 3, target, 0, Op.BOR));
            win.getAccumulate(Buf.of(new long[] {4, 4}), Buf.of(fetched), target, 0, apart, Op.SUM);
            if (mpi.library().vendor().equals("Open MPI")) {
                refused(ErrorClass.UNSUPPORTED_OPERATION, () -> win.fetchAndOpLong(1, target, 3, Op.LAND));
                Buf unsigned = Buf.of(new long[1]).as(Datatype.UNSIGNED_LONG, 1);
                refused(ErrorClass.UNSUPPORTED_OPERATION, () -> win.accumulate(unsigned, target, 3, Op.MAX));
            }
            win.unlockAll();
            comm.barrier();
            assertArrayEquals(new long[] {3 * high + 3, 3}, fetched);
            assertArrayEquals(new long[] {3 * high + 7, 2, 7, 4}, win.memory().toArray(JAVA_LONG));
            win.free();
        }
    }

    @MpiTest
    void complexNumbersAreAddedAndFoundWhereTheyLie(Mpi mpi, Comm comm) {
        try (Arena arena = mpi.arena();
                Datatype apart = Datatype.FLOAT_COMPLEX.hVector(3, 1, 12)) {
            Win win = comm.winCreate(Buf.of(arena.allocateFrom(JAVA_FLOAT, 1, 2, 3, 4, 5, 6, 7, 8), Datatype.FLOAT));
            float[] got = new float[6];
            win.fence();
            win.accumulate(Buf.of(new float[] {10, 20}).as(Datatype.FLOAT_COMPLEX, 1), next(comm), 0, Op.SUM);
            win.fence();
            win.get(Buf.of(got).as(Datatype.FLOAT_COMPLEX, 3), comm.rank(), 0, apart);
            win.fence();
            assertArrayEquals(new float[] {11, 22, 4, 5, 7, 8}, got);
            win.free();
        }
    }

    @MpiTest
    void narrowSumsWrapAround(Comm comm) {
        // The unit of displacement is not the size of an element.
        Win win = comm.winAllocate(Datatype.LONG, 13);
        byte[] hundreds = new byte[104];
        Arrays.fill(hundreds, (byte) 100);
        win.fence();
        win.accumulate(Buf.of(hundreds), 0, 0, Op.SUM);
        win.fence();
        assertThat(win.memory().toArray(JAVA_BYTE)).containsOnly(comm.rank() == 0 ? -56 : 0);
        win.free();
    }

    @MpiTest
    void spacedRowsKeepTheirEndJustPast64KiB(Comm comm) {
        int rows = 82;
        Win win = comm.winAllocate(Datatype.LONG, 102 * rows);
        long[] values = LongStream.rangeClosed(1, 100 * rows).toArray();
        long[] fetched = new long[values.length];
        long[] got = new long[values.length];
        try (Datatype cells = Datatype.LONG.contiguous(100);
                Datatype row = cells.resized(0, 8 * 102)) {
            win.fence();
            win.accumulate(Buf.of(values), next(comm), 0, row, Op.REPLACE);
            win.getAccumulate(Buf.of(values), Buf.of(fetched), next(comm), 0, row, Op.SUM);
            win.fence();
            win.get(Buf.of(got), next(comm), 0, row);
            win.fence();
        }
        assertArrayEquals(values, fetched);
        assertArrayEquals(Arrays.stream(values).map(value -> 2 * value).toArray(), got);
        win.free();
    }

    @MpiTest
    void manyPairsOfIntsAreFetchedAsPairs(Mpi mpi, Comm comm) {
        int n = 1000;
        int[] larger = IntStream.range(1, 2 * n + 1).toArray();
        int[] fetched = larger.clone();
        try (Arena arena = mpi.arena()) {
            Win win = comm.winCreate(Buf.of(arena.allocateFrom(JAVA_INT, new int[2 * n]), Datatype.INT_INT));
            Buf origin = Buf.of(larger).as(Datatype.INT_INT, n);
            win.fence();
            win.getAccumulate(origin, Buf.of(fetched).as(Datatype.INT_INT, n), next(comm), 0, Op.MAXLOC);
            win.fence();
            assertArrayEquals(new int[2 * n], fetched);
            assertArrayEquals(larger, win.memory().toArray(JAVA_INT));
            win.free();
        }
    }

    @MpiTest
    void paddedPairsAreRightOrRefused(Mpi mpi, Comm comm) {
        String library = mpi.library().toString().replace("MVAPICH", "MPICH");
        // MPICH errs only after its first packet, and the others from the second pair on.
        int n = library.startsWith("MPICH") ? 3000 : 3;
        // Two longs stand for a LONG_INT, whose padding must stay as it is.
        long padding = 5L << 32;
        long[] earlier = LongStream.range(0, 2 * n)
                .map(i -> i % 2 == 0 ? 1 : padding | 2)
                .toArray();
        long[] larger = LongStream.range(0, 2 * n).map(i -> padding | i).toArray();
        long[] fetched = LongStream.range(0, 2 * n).map(_ -> padding).toArray();
        try (Arena arena = mpi.arena()) {
            Win win = comm.winCreate(Buf.of(arena.allocateFrom(JAVA_LONG, earlier), Datatype.LONG_INT));
            Buf origin = Buf.of(larger).as(Datatype.LONG_INT, n);
            win.fence();
            win.getAccumulate(origin, Buf.of(fetched).as(Datatype.LONG_INT, n), next(comm), 0, Op.MAXLOC);
            refused(ErrorClass.TYPE, () -> win.accumulate(origin.slice(0, 2), 0, 0, Datatype.FLOAT_INT, Op.MAXLOC));
            if (!library.startsWith("MPICH")) {
                Buf narrow = Buf.of(new long[1]).as(Datatype.SHORT_INT, 1);
                assertThat(refused(ErrorClass.UNSUPPORTED_OPERATION, () -> win.accumulate(narrow, 0, 0, Op.MAXLOC)))
                        .contains("INT_INT");
            }
            win.fence();
            assertArrayEquals(earlier, fetched);
            assertArrayEquals(larger, win.memory().toArray(JAVA_LONG));
            win.free();
        }
    }

    @MpiTest
    void aLateAccessToADetachedRegionHarmsNobody(Mpi mpi, Comm comm) {
        int n = 1 << 18;
        Win win = comm.winCreateDynamic();
        long address;
        try (Arena arena = mpi.arena()) {
            Region own = win.attach(Buf.of(arena.allocate(JAVA_INT, n), Datatype.INT));
            address = win.exchangeRegions().get(next(comm)).address();
            win.detach(own);
        }
        try (Arena arena = mpi.arena()) {
            MemorySegment newer = arena.allocate(JAVA_INT, n);
            comm.barrier();
            win.lockAll();
            try {
                win.put(Buf.of(filled(n, SENTINEL)), next(comm), address);
            } catch (MpiException e) {
                assertEquals(ErrorClass.RMA_RANGE, e.errorClass());
            }
            win.unlockAll();
            comm.barrier();
            assertArrayEquals(new int[n], newer.toArray(JAVA_INT));
        }
        // What a detached region still holds does not keep another window from being freed.
        Win other = comm.winAllocate(Datatype.INT, 4);
        win.detach(win.attach(Buf.of(other.memory(), Datatype.INT)));
        other.free();
        win.free();
    }

    @MpiTest(ranks = {1, 4})
    void theNullRankNamesTheFirstSharedPartThatIsNotEmpty(Comm comm) {
        int first = comm.size() / 2;
        comm.winAllocateShared(Datatype.INT, comm.rank() < first ? 0 : comm.rank() + 1)
                .use(win -> {
                    assertEquals(win.memory(first), win.memory(Mpi.PROC_NULL));
                    assertEquals(4L * (first + 1), win.memory(Mpi.PROC_NULL).byteSize());
                });
        comm.winAllocateShared(Datatype.INT, 0)
                .use(win -> assertEquals(0, win.memory(Mpi.PROC_NULL).byteSize()));
    }

    @MpiTest
    void aDynamicWindowIsCheckedByTheRegionsThatARankKnows(Mpi mpi, Comm comm) {
        try (Arena arena = mpi.arena()) {
            Win win = comm.winCreateDynamic();
            MemorySegment memory = arena.allocate(JAVA_LONG, 2);
            Region own = win.attach(Buf.of(memory, Datatype.LONG));
            refused(ErrorClass.RMA_ATTACH, () -> win.attach(Buf.of(memory.asSlice(8), Datatype.LONG)));
            long[] address = {own.address()};
            comm.sendRecvReplace(Buf.of(address), previous(comm), 0, next(comm), 0);
            win.lockAll();
            refused(ErrorClass.RMA_RANGE, () -> win.fetchAndOpLong(5, next(comm), address[0], Op.SUM));
            win.addRegion(new Region(next(comm), address[0], 16));
            assertEquals(0, win.fetchAndOpLong(5, next(comm), address[0] + 8, Op.SUM));
            refused(ErrorClass.RMA_RANGE, () -> win.fetchAndOpLong(5, next(comm), address[0] + 9, Op.SUM));
            refused(ErrorClass.RMA_RANGE, () -> win.fetchAndOpLong(5, next(comm), address[0] - 1, Op.SUM));
            win.unlockAll();
            comm.barrier();
            assertArrayEquals(new long[] {0, 5}, memory.toArray(JAVA_LONG));
            win.detach(own);
            refused(ErrorClass.RMA_ATTACH, () -> win.detach(own));
            assertEquals(List.of(), win.exchangeRegions());
            refused(ErrorClass.RMA_RANGE, () -> win.put(Buf.of(new long[1]), next(comm), address[0]));
            win.free();
        }
    }

    @MpiTest
    void wrongSizesAndEpochsAreRefused(Comm comm) {
        refused(ErrorClass.BUFFER, () -> comm.winCreate(Buf.of(new int[4])));
        refused(ErrorClass.COUNT, () -> comm.winAllocate(Datatype.INT, -1));
        try (Arena confined = Arena.ofConfined()) {
            assertThat(refused(ErrorClass.BUFFER, () -> comm.winCreate(Buf.of(confined.allocate(8), Datatype.INT))))
                    .contains("mpi.arena()");
        }
        Win win = comm.rank() == 0 ? comm.winAllocate(Datatype.INT, 4) : comm.winAllocate(Datatype.BYTE, 9);
        Buf two = Buf.of(Arena.global().allocate(8), Datatype.INT);
        refused(ErrorClass.RMA_SYNC, () -> win.put(two, 0, 0));
        refused(ErrorClass.RMA_SYNC, () -> win.unlock(0));
        refused(ErrorClass.RMA_SYNC, () -> win.flush(0));
        refused(ErrorClass.RMA_SYNC, win::complete);
        refused(ErrorClass.RMA_SYNC, win::await);
        refused(ErrorClass.ASSERT, () -> win.lockAll(Assertion.NOPUT));
        refused(ErrorClass.RMA_FLAVOR, () -> win.attach(two));
        refused(ErrorClass.RMA_FLAVOR, () -> win.memory(0));
        win.lock(Lock.SHARED, 0);
        refused(ErrorClass.RMA_SYNC, () -> win.put(two, 1, 0));
        refused(ErrorClass.RMA_SYNC, () -> win.lock(Lock.SHARED, 0));
        refused(ErrorClass.RMA_SYNC, win::fence);
        refused(ErrorClass.RMA_SYNC, win::free);
        win.lock(Lock.SHARED, 1);
        // Also where an access ends within its call, or the program would fail only on a cluster.
        try (Arena confined = Arena.ofConfined()) {
            refused(ErrorClass.BUFFER, () -> win.put(Buf.of(confined.allocate(4), Datatype.INT), 0, 0));
        }
        refused(
                ErrorClass.BUFFER,
                () -> win.get(Buf.of(Arena.global().allocate(4).asReadOnly(), Datatype.INT), 0, 0));
        for (Buf buf : List.of(two, Buf.of(new int[2]))) {
            win.get(buf, 0, 2);
            win.flush(0);
            win.get(buf, 1, 1);
            win.flush(1);
            for (long outside : new long[] {3, -1, 1L << 62, Long.MAX_VALUE, Long.MIN_VALUE}) {
                refused(ErrorClass.RMA_RANGE, () -> win.put(buf, 0, outside));
            }
            assertThat(refused(ErrorClass.RMA_RANGE, () -> win.get(buf, 1, 2))).contains("rank 1's window has 9 bytes");
            refused(ErrorClass.RANK, () -> win.put(buf, 2, 0));
            refused(ErrorClass.TYPE, () -> win.put(buf, 0, 0, Datatype.DOUBLE));
            refused(ErrorClass.OP, () -> win.accumulate(buf, 0, 0, Op.NO_OP));
            refused(ErrorClass.OP, () -> win.accumulate(buf, 0, 0, Op.MAXLOC));
            refused(ErrorClass.COUNT, () -> win.getAccumulate(buf, Buf.of(new int[1]), 0, 0, Op.SUM));
            refused(ErrorClass.BUFFER, () -> win.getAccumulate(buf, buf, 0, 0, Op.SUM));
            refused(ErrorClass.COUNT, () -> win.fetchAndOp(buf, buf, 0, 0, Op.SUM));
        }
        Buf real = Buf.of(new float[1]);
        refused(ErrorClass.TYPE, () -> win.compareAndSwap(real, real, Buf.of(new float[1]), 0, 0));
        refused(
                ErrorClass.BUFFER,
                () -> win.get(Buf.of(ByteBuffer.allocateDirect(4).asReadOnlyBuffer()), 0, 0));
        win.unlock(0);
        win.unlock(1);
        comm.barrier();
        win.fence();
        win.get(two, 0, 0);
        refused(ErrorClass.RMA_SYNC, () -> win.rGet(two, 0, 0));
        refused(ErrorClass.RMA_SYNC, win::free);
        win.fence();
        win.free();
    }

    @MpiTest
    void windowsReturnTheLibrarysErrors(Mpi mpi, Comm comm) {
        int code = mpi.addErrorCode(mpi.addErrorClass());
        for (Flavor flavor : Flavor.values()) {
            try (Arena arena = mpi.arena()) {
                Ints.of(comm, flavor, arena, 1).win.use(win -> {
                    assertEquals(Optional.of(Handler.RETURN), win.errorHandler());
                    assertThrows(MpiException.class, () -> win.callErrorHandler(code));
                    win.setInfo(Map.of("accumulate_ordering", "none"));
                    assertThat(win.info().keySet()).allMatch(key -> !key.isBlank());
                });
            }
        }
    }

    @MpiTest(threadLevel = ThreadLevel.MULTIPLE)
    void threadsFlushOneWindowTogether(Comm comm) {
        int threads = 4;
        int rounds = 100;
        Win win = comm.winAllocate(Datatype.LONG, threads);
        win.lockAll();
        var work = IntStream.range(0, threads)
                .mapToObj(slot -> CompletableFuture.runAsync(
                        () -> {
                            for (long i = 0; i < rounds; i++) {
                                long[] earlier = {-1};
                                win.fetchAndOp(Buf.of(new long[] {1}), Buf.of(earlier), next(comm), slot, Op.SUM);
                                win.flush(next(comm));
                                assertEquals(i, earlier[0]);
                            }
                        },
                        task -> Thread.ofPlatform().start(task)))
                .toList();
        work.forEach(CompletableFuture::join);
        win.unlockAll();
        comm.barrier();
        assertThat(win.memory().toArray(JAVA_LONG)).containsOnly(rounds);
        win.free();
    }
}
