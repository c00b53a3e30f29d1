package io.gatun.tests.core;

import static io.gatun.tests.core.Case.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.sun.management.ThreadMXBean;
import io.gatun.mpi.Blocks;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.PersistentRequest;
import io.gatun.mpi.Request;
import io.gatun.mpi.internal.call.Requests;
import io.gatun.mpi.junit.MpiTest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** Native code never touches memory that Java has moved or freed. */
class OwnershipTest {
    private static final int COUNT = 1 << 18;

    @MpiTest
    void closingTheArenaLeavesOperationsInFlightTheirMemory(Comm comm, Mpi mpi) {
        int peer = 1 - comm.rank();
        int[] values = IntStream.range(0, COUNT).toArray();
        Request sending;
        Request receiving;
        PersistentRequest persistent;
        Buf out;
        // Large enough to be unmapped when freed, so that a late access would crash.
        try (Arena arena = mpi.arena()) {
            out = Buf.of(arena.allocateFrom(JAVA_INT, values), Datatype.INT);
            sending = comm.iSsend(out, peer, 0);
            receiving = comm.iRecv(Buf.of(arena.allocate(JAVA_INT, COUNT), Datatype.INT), peer, 1);
            persistent = comm.sendInit(out, peer, 2);
        }
        comm.barrier();
        assertArrayEquals(values, comm.recv(int[].class, peer, 0).data());
        comm.send(Buf.of(values), peer, 1);
        assertEquals(COUNT, receiving.await().count());
        sending.await();
        persistent.start();
        assertArrayEquals(values, comm.recv(int[].class, peer, 2).data());
        persistent.await();
        persistent.close();
        assertThrows(IllegalStateException.class, () -> comm.send(out, peer, 0));
        assertThrows(IllegalStateException.class, () -> comm.iSend(out, peer, 0));
    }

    @MpiTest
    void aCollectiveHoldsItsSourceAndItsResultUntilItEnds(Comm comm, Mpi mpi) {
        int[] values = IntStream.range(0, COUNT).toArray();
        int[] doubled = IntStream.range(0, COUNT).map(i -> 2 * i).toArray();
        try (Arena kept = mpi.arena()) {
            MemorySegment sums = kept.allocate(JAVA_INT, COUNT);
            Request withoutSource;
            Request withoutEither;
            try (Arena sources = mpi.arena();
                    Arena results = mpi.arena()) {
                Buf source = Buf.of(sources.allocateFrom(JAVA_INT, values), Datatype.INT);
                withoutSource = comm.iAllReduce(source, Buf.of(sums, Datatype.INT), Op.SUM);
                withoutEither =
                        comm.iAllReduce(source, Buf.of(results.allocate(JAVA_INT, COUNT), Datatype.INT), Op.SUM);
            }
            Request.awaitAll(withoutSource, withoutEither);
            assertArrayEquals(doubled, sums.toArray(JAVA_INT));
        }
    }

    @MpiTest(ranks = 1)
    void aCompletedRequestKeepsNoneOfItsMemory(Comm comm) {
        List<WeakReference<Object>> memory = new ArrayList<>();
        List<Request> requests =
                List.of(reduced(comm, ByteBuffer::allocateDirect, memory), reduced(comm, ByteBuffer::allocate, memory));
        int[] small = new int[1];
        Request receiving = comm.iRecv(Buf.of(small), 0, 0);
        comm.send(Buf.of(new int[1]), 0, 0);
        receiving.await();
        memory.add(new WeakReference<>(small));
        // The engine keeps the last small array that a call wrote.
        small = new int[1];
        comm.allReduce(Buf.of(new int[1]), Buf.of(small), Op.SUM);
        System.gc();
        assertThat(memory).allMatch(reference -> reference.refersTo(null));
        assertThat(requests).noneMatch(Request::isActive);
        assertEquals(1, receiving.status().count());
    }

    /** A library reuses the handles that are freed, so few different ones show that they are. */
    @MpiTest(ranks = 1)
    void aPersistentRequestThatIsClosedWhileActiveIsFreedOnceItCompletes(Comm comm) {
        Set<Long> handles = new HashSet<>();
        for (int i = 0; i < 2000; i++) {
            try (PersistentRequest send = comm.sendInit(Buf.of(new int[] {i}), 0, 0)) {
                handles.add(Requests.handleOf(send));
                send.start();
            }
            assertArrayEquals(new int[] {i}, comm.recv(int[].class, 0, 0).data());
        }
        assertThat(handles).hasSizeLessThan(500);
    }

    private static Request reduced(Comm comm, IntFunction<ByteBuffer> maker, List<WeakReference<Object>> memory) {
        ByteBuffer source = maker.apply(8);
        ByteBuffer result = maker.apply(8);
        for (ByteBuffer buffer : List.of(source, result)) {
            memory.add(new WeakReference<>(buffer.hasArray() ? buffer.array() : buffer));
        }
        Request request = comm.iAllReduce(Buf.of(source), Buf.of(result), Op.BOR);
        request.await();
        return request;
    }

    @MpiTest
    void aDroppedRequestKeepsItsDirectBufferAndItsArray(Comm comm) {
        int peer = 1 - comm.rank();
        int[] values = IntStream.range(0, COUNT).toArray();
        List<WeakReference<Object>> sent =
                List.of(startAndDrop(comm, peer, values, true), startAndDrop(comm, peer, values, false));
        System.gc();
        assertThat(sent.getFirst().get()).isNotNull();
        comm.barrier();
        assertArrayEquals(values, comm.recv(int[].class, peer, 0).data());
        assertArrayEquals(values, comm.recv(int[].class, peer, 0).data());
        comm.barrier();
    }

    private static WeakReference<Object> startAndDrop(Comm comm, int peer, int[] values, boolean direct) {
        ByteBuffer buffer = direct ? ByteBuffer.allocateDirect(4 * COUNT) : ByteBuffer.allocate(4 * COUNT);
        comm.iSsend(
                Buf.of(buffer.order(ByteOrder.nativeOrder())
                        .asIntBuffer()
                        .put(values)
                        .flip()),
                peer,
                0);
        return new WeakReference<>(buffer);
    }

    @MpiTest(ranks = 1)
    @SuppressWarnings("MustBeClosedChecker") // The loop closes both.
    void otherArenasServeBlockingCallsOnly(Comm comm) {
        for (Arena arena : List.of(Arena.ofConfined(), Arena.ofShared())) {
            try (arena) {
                MemorySegment segment = arena.allocateFrom(JAVA_INT, 1, 2);
                Buf buf = Buf.of(segment, Datatype.INT);
                assertRefused(ErrorClass.BUFFER, "mpi.arena()", () -> comm.iSend(buf, 0, 0));
                assertRefused(ErrorClass.BUFFER, "Buf.borrow", () -> comm.recvInit(buf, 0, 0));
                assertRefused(ErrorClass.BUFFER, "Buf.borrow", () -> comm.iBcast(Buf.of(segment.asByteBuffer()), 0));

                Request sending = comm.iSend(Buf.borrow(segment, Datatype.INT).slice(0, 1), 0, 0);
                comm.recv(buf.slice(1, 1), 0, 0);
                sending.await();
                int[] in = new int[2];
                comm.allToAllw(new Buf[] {buf}, new Buf[] {Buf.of(in)});
                assertArrayEquals(new int[] {1, 1}, in);
            }
        }
    }

    @MpiTest(ranks = 1)
    void aBufferMovesExactlyFromItsPositionToItsLimit(Comm comm) {
        ByteBuffer out = ByteBuffer.allocateDirect(6)
                .put(new byte[] {1, 2, 3, 4, 5, 6})
                .position(2)
                .limit(5);
        ByteBuffer in = ByteBuffer.wrap(new byte[8]).position(1).slice().position(3);
        assertEquals(3, comm.sendRecv(Buf.of(out), 0, 0, Buf.of(in), 0, 0).count());
        assertArrayEquals(new byte[] {0, 0, 0, 0, 3, 4, 5, 0}, in.array());
        assertEquals(List.of(2, 3), List.of(out.position(), in.position()));
    }

    @MpiTest(ranks = 1)
    void nestedArraysTravelInRowOrderAndFollowSwappedRows(Comm comm) {
        int[][][] cube = {{{1, 2}, {3, 4}, {5, 6}}, {{7, 8}, {9, 10}, {11, 12}}};
        Buf buf = Buf.of(cube);
        int[] flat = new int[12];
        comm.sendRecv(buf, 0, 0, Buf.of(flat), 0, 0);
        assertArrayEquals(IntStream.rangeClosed(1, 12).toArray(), flat);

        cube[1][2] = new int[] {0, 0};
        comm.sendRecv(Buf.of(flat), 0, 0, buf, 0, 0);
        assertArrayEquals(new int[] {11, 12}, cube[1][2]);
        cube[1][0] = new int[1];
        assertRefused(ErrorClass.BUFFER, "row [1][0] has length 1", () -> comm.send(buf, 0, 0));
    }

    @Tag("once")
    @MpiTest(jvmOptions = {"-XX:-DoEscapeAnalysis", "-XX:+UseG1GC"})
    void blockingAndPersistentCallsAllocateNothing(Comm comm, Mpi mpi) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int peer = 1 - comm.rank();
        try (Arena arena = mpi.arena();
                Datatype column = Datatype.DOUBLE.vector(4, 1, 2)) {
            for (Data.Kind kind : Data.Kind.values()) {
                for (int count : new int[] {8, 2048}) {
                    Buf out = new Data(kind, Data.Type.DOUBLE, count, arena).buf;
                    Buf in = new Data(kind, Data.Type.DOUBLE, 2 * count, arena).buf;
                    Buf even = out.as(column, 1);
                    Buf odd = out.slice(1, 7).as(column, 1);
                    Blocks blocks = Blocks.of(in, new int[] {count, count});
                    try (PersistentRequest receive = comm.recvInit(in, peer, 1)) {
                        Request[] all = {receive};
                        Runnable calls = () -> {
                            if (comm.rank() == 0) {
                                comm.send(out, peer, 0);
                            } else {
                                comm.recvNoStatus(in, peer, 0);
                            }
                            comm.sendRecvNoStatus(even, peer, 0, odd, peer, 0);
                            receive.start();
                            comm.send(out, peer, 1);
                            receive.awaitNoStatus();
                            receive.start();
                            comm.ssend(out, peer, 1);
                            Request.awaitAll(all);
                            comm.barrier();
                            comm.bcast(out, 0);
                            comm.allReduce(out, in, Op.MAX);
                            comm.allReduce(1.0, Op.SUM);
                            comm.gather(out, in, 0);
                            comm.allGatherv(out, blocks);
                        };
                        // Linking allocates, as does a method handle's tuning after some hundred calls.
                        long least = Long.MAX_VALUE;
                        for (int batch = 0; batch < 40 && comm.allReduce(least, Op.MAX) > 0; batch++) {
                            long before = threads.getCurrentThreadAllocatedBytes();
                            for (int i = 0; i < 10; i++) {
                                calls.run();
                            }
                            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
                        }
                        assertEquals(0, least, "bytes for " + count + " doubles in " + kind);
                    }
                }
            }
        }
    }
}
