package io.gatun.tests.core;

import static io.gatun.tests.core.Case.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gatun.loader.MemoryKind;
import io.gatun.mpi.Blocks;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.Op;
import io.gatun.mpi.PersistentRequest;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.Skip;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** What is wrong never reaches native code, and the message says what to do. No call here needs a partner. */
class RefusalTest {
    private final Buf one = Buf.of(new int[1]);

    @MpiTest
    void ranksTagsAndRootsAreChecked(Comm comm, Mpi mpi) {
        assertRefused(
                ErrorClass.RANK,
                "rank " + comm.rank() + ": send was given rank 2, but the ranks are 0 to 1",
                () -> comm.send(one, 2, 0));
        assertRefused(ErrorClass.RANK, "Mpi.PROC_NULL", () -> comm.iSend(one, -1, 0));
        assertRefused(ErrorClass.RANK, "iRecv was given rank -2", () -> comm.iRecv(one, -2, 0));
        assertRefused(ErrorClass.RANK, "Mpi.ANY_SOURCE", () -> comm.send(one, Mpi.ANY_SOURCE, 0));
        assertRefused(ErrorClass.TAG, "Mpi.ANY_TAG", () -> comm.send(one, 0, Mpi.ANY_TAG));
        assertRefused(ErrorClass.TAG, "tag -1", () -> comm.recv(one, 0, -1));
        assertRefused(ErrorClass.ROOT, "bcastInit was given root Mpi.ROOT", () -> comm.bcastInit(one, Mpi.ROOT));
        assertRefused(ErrorClass.ARG, "color", () -> comm.split(-1, 0));
        int largest = mpi.tagUpperBound();
        assertEquals(
                largest,
                comm.sendRecv(one, comm.rank(), largest, Buf.of(new int[1]), comm.rank(), largest)
                        .tag());
        if (largest < Integer.MAX_VALUE) {
            assertRefused(ErrorClass.TAG, "0 to " + largest, () -> comm.send(one, 0, largest + 1));
        }
    }

    @MpiTest
    void buffersThatDoNotFitEachOtherAreRefused(Comm comm) {
        int me = comm.rank();
        Buf three = Buf.of(new int[3]);
        Buf two = Buf.of(new int[2]);
        assertRefused(
                ErrorClass.COUNT,
                "gather needs room for 4 INT (2 for each of 2 ranks), but the buffer holds 3",
                () -> comm.gather(two, three, me));
        assertRefused(ErrorClass.COUNT, "needs room for 4", () -> comm.iScatter(three, two, me));
        assertRefused(ErrorClass.COUNT, "needs room for 4", () -> comm.allGather(two, three));
        assertRefused(ErrorClass.COUNT, "equal blocks", () -> comm.allToAll(three, Buf.of(new int[4])));
        assertRefused(ErrorClass.COUNT, "needs room for 3", () -> comm.allReduce(three, two, Op.SUM));
        assertRefused(ErrorClass.COUNT, "needs room for 3", () -> Op.SUM.reduceLocal(three, two));
        assertRefused(
                ErrorClass.COUNT, "needs room for 2", () -> comm.reduceScatterBlock(Buf.of(new int[4]), one, Op.SUM));
        assertRefused(ErrorClass.TYPE, "same datatype", () -> comm.allReduce(two, Buf.of(new float[2]), Op.SUM));
        assertRefused(ErrorClass.TYPE, "cannot match", () -> comm.allGather(two, Buf.of(new double[8])));
        assertRefused(ErrorClass.OP, "REPLACE", () -> comm.allReduce(1, Op.REPLACE));
        assertRefused(ErrorClass.BUFFER, "Buf.IN_PLACE", () -> comm.bcast(Buf.IN_PLACE, 0));
        assertRefused(ErrorClass.BUFFER, "Buf.IN_PLACE", () -> comm.gather(Buf.IN_PLACE, two, 1 - me));
        assertRefused(ErrorClass.TOPOLOGY, "topology", () -> comm.neighborAllGather(one, two));

        assertRefused(ErrorClass.COUNT, "cannot place block 1", () -> Blocks.of(three, new int[] {2, 2}));
        assertRefused(ErrorClass.COUNT, "cannot place block 0", () -> Blocks.of(three, new int[] {1}, new int[] {-1}));
        assertRefused(
                ErrorClass.COUNT, "each of 2 ranks", () -> comm.gatherv(one, Blocks.of(three, new int[] {1}), me));
        assertRefused(ErrorClass.COUNT, "own block", () -> comm.allGatherv(two, Blocks.of(three, new int[] {1, 1})));
        assertRefused(
                ErrorClass.BUFFER,
                "overlap each other",
                () -> comm.allGatherv(two, Blocks.of(three, new int[] {2, 2}, new int[] {1, 0})));
        assertRefused(
                ErrorClass.COUNT, "each of 2 ranks", () -> comm.allToAllw(new Buf[] {one, two}, new Buf[] {three}));
    }

    @MpiTest(ranks = 1)
    void overlapIsRefusedExactlyWhateverTheMemory(Comm comm, Mpi mpi) {
        try (Arena arena = mpi.arena();
                Datatype column = Datatype.INT.vector(4, 1, 4)) {
            int[][] rows = new int[4][4];
            for (Buf grid :
                    List.of(Buf.of(new int[16]), Buf.of(arena.allocate(JAVA_INT, 16), Datatype.INT), Buf.of(rows))) {
                assertRefused(
                        ErrorClass.BUFFER, "overlap", () -> comm.allReduce(grid.slice(0, 8), grid.slice(7, 8), Op.SUM));
                assertRefused(ErrorClass.BUFFER, "overlap", () -> comm.allReduce(grid.slice(0, 8), grid, Op.SUM));
                assertRefused(ErrorClass.BUFFER, "overlap", () -> comm.allToAll(grid, grid));
                assertRefused(ErrorClass.BUFFER, "overlap", () -> comm.allToAllw(new Buf[] {grid}, new Buf[] {grid}));
                Buf first = grid.as(column, 1);
                assertRefused(ErrorClass.BUFFER, "overlap", () -> comm.sendRecv(first, 0, 0, grid.slice(4, 4), 0, 0));

                comm.sendRecv(Buf.of(IntStream.range(0, 16).toArray()), 0, 0, grid, 0, 0);
                comm.sendRecv(first, 0, 0, grid.slice(3, 13).as(column, 1), 0, 0);
                int[] after = new int[16];
                comm.sendRecv(grid, 0, 0, Buf.of(after), 0, 0);
                assertArrayEquals(new int[] {0, 1, 2, 0, 4, 5, 6, 4, 8, 9, 10, 8, 12, 13, 14, 12}, after);
            }
            assertRefused(ErrorClass.BUFFER, "overlap", () -> comm.sendRecv(Buf.of(rows[1]), 0, 0, Buf.of(rows), 0, 0));
        }
    }

    @MpiTest(ranks = 1)
    void aReadOnlyBufferIsSentButNeverWritten(Comm comm) {
        for (ByteBuffer bytes : List.of(ByteBuffer.allocate(10_000), ByteBuffer.allocateDirect(10_000))) {
            Buf readOnly = Buf.of(bytes.put(9_999, (byte) 7).asReadOnlyBuffer());
            assertRefused(ErrorClass.BUFFER, "read-only", () -> comm.recv(readOnly.slice(0, 1), 0, 0));
            assertRefused(ErrorClass.BUFFER, "read-only", () -> comm.iRecv(readOnly, 0, 0));
            assertRefused(ErrorClass.BUFFER, "read-only", () -> comm.allReduce(readOnly, readOnly, Op.SUM));
            byte[] in = new byte[10_000];
            comm.sendRecv(readOnly, 0, 0, Buf.of(in), 0, 0);
            assertEquals(7, in[9_999]);
        }
    }

    @MpiTest(ranks = 1)
    void closingTwiceIsHarmlessAndUseAfterCloseThrows(Comm comm, Mpi mpi) {
        long handles = mpi.openHandles();
        Comm twin = comm.dup();
        Datatype pair = Datatype.INT.contiguous(2);
        Buf typed = Buf.of(new int[2]).as(pair, 1);
        Op add = Op.ofInts(Integer::sum, true);
        PersistentRequest request = comm.sendInit(one, 0, 0);
        for (int i = 0; i < 2; i++) {
            twin.close();
            pair.close();
            add.close();
            request.close();
            mpi.world().close();
            Datatype.INT.close();
            Op.SUM.close();
        }
        assertRefused(ErrorClass.COMM, "closed", () -> twin.send(one, 0, 0));
        assertRefused(ErrorClass.COMM, "closed", () -> twin.recv(one, Mpi.ANY_SOURCE, 0));
        assertRefused(ErrorClass.COMM, "closed", twin::barrier);
        assertRefused(ErrorClass.TYPE, "closed", () -> comm.send(typed, 0, 0));
        assertRefused(ErrorClass.TYPE, "closed", () -> pair.contiguous(2));
        assertRefused(ErrorClass.OP, "closed", () -> comm.allReduce(1, add));
        assertRefused(ErrorClass.REQUEST, "closed", request::start);
        assertEquals(1, mpi.world().allReduce(1, Op.SUM));
        assertEquals(handles, mpi.openHandles());
    }

    @MpiTest(ranks = 1)
    void anotherThreadMayNotCallAtTheDefaultLevel(Comm comm, Mpi mpi) throws Exception {
        try (ExecutorService other = Executors.newSingleThreadExecutor()) {
            other.submit(() -> {
                        assertEquals(0, comm.rank());
                        assertFalse(mpi.isThreadMain());
                        assertRefused(ErrorClass.OTHER, "ThreadLevel.MULTIPLE", () -> comm.send(one, 0, 0));
                        assertRefused(ErrorClass.OTHER, "FUNNELED", comm::barrier);
                        assertRefused(ErrorClass.OTHER, "thread that started MPI", mpi::finish);
                    })
                    .get();
        }
        assertRefused(ErrorClass.OTHER, "Mpi.current()", () -> Mpi.init(ThreadLevel.FUNNELED));
    }

    @MpiTest(ranks = 1)
    void gpuMemoryIsRefusedWithTheSettingOrBuildOption(Comm comm, Mpi mpi) {
        assertTrue(mpi.supports(MemoryKind.HOST));
        for (MemoryKind kind : List.of(MemoryKind.CUDA, MemoryKind.CUDA_MANAGED, MemoryKind.ROCM)) {
            Skip.when(mpi.supports(kind), "it takes " + kind + " memory on this node");
            // Any access to this address would crash.
            Buf device = Buf.device(kind, 0x1000, Datatype.DOUBLE, 1024);
            List<Runnable> calls = List.of(
                    () -> comm.send(device, 0, 0),
                    () -> comm.iRecv(device.slice(8, 8), 0, 0),
                    () -> comm.sendInit(device, 0, 0),
                    () -> comm.bcast(device, 0),
                    () -> comm.winCreate(device),
                    () -> comm.allReduce(Buf.of(new double[1024]), device, Op.SUM),
                    () -> comm.allToAllw(new Buf[] {device}, new Buf[] {Buf.of(new double[1024])}));
            for (Runnable call : calls) {
                assertThat(assertThrows(MpiException.class, call::run))
                        .hasMessageContaining(mpi.library().toString())
                        .hasMessageFindingMatch("--with-(cuda|rocm|hip)|OMPI_MCA_opal_cuda_support=1|I_MPI_OFFLOAD=1");
            }
        }
    }
}
