package io.gatun.tests.layers;

import static io.gatun.mpi.ThreadLevel.MULTIPLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.Request;
import io.gatun.mpi.junit.MpiTest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** A thread that held its carrier would never show as waiting, and these tests would not end. */
class VirtualThreadTest {
    private record Started<T>(Thread thread, FutureTask<T> task) {
        static <T> Started<T> of(Callable<T> body) {
            FutureTask<T> task = new FutureTask<>(body);
            return new Started<>(Thread.startVirtualThread(task), task);
        }

        Started<T> parked() throws InterruptedException, ExecutionException {
            while (thread.getState() != Thread.State.WAITING) {
                assertThat(task.isDone() ? task.get() : "running").isEqualTo("running");
                Thread.sleep(1);
            }
            return this;
        }

        T result() throws InterruptedException, ExecutionException {
            return task.get();
        }
    }

    @MpiTest(threadLevel = MULTIPLE)
    void tenThousandThreadsWaitAtOnce(Comm comm) throws Exception {
        int threads = 10_000;
        if (comm.rank() == 1) {
            comm.barrier();
            for (int tag = 0; tag < threads; tag++) {
                comm.send(Buf.of(new int[] {3 * tag}), 0, tag);
            }
            return;
        }
        List<Started<Integer>> waiting = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int tag = i;
            waiting.add(Started.of(() -> {
                int[] value = new int[1];
                comm.recv(Buf.of(value), 1, tag);
                return value[0];
            }));
        }
        for (Started<Integer> thread : waiting) {
            thread.parked();
        }
        comm.barrier();
        for (int tag = 0; tag < threads; tag++) {
            assertThat(waiting.get(tag).result()).isEqualTo(3 * tag);
        }
    }

    @MpiTest(threadLevel = MULTIPLE)
    void everyWayToWaitForAMessageParks(Comm comm) throws Exception {
        int other = 1 - comm.rank();
        int none = Mpi.PROC_NULL;
        interface Way {
            void receive(Buf into, int tag);
        }
        List<Way> ways = List.of(
                (into, tag) -> comm.recvNoStatus(into, other, tag),
                (into, tag) -> comm.iRecv(into, other, tag).await(),
                (into, tag) -> Request.awaitAll(comm.iRecv(into, other, tag), Request.NULL),
                (into, tag) -> assertThat(Request.awaitAny(Request.NULL, comm.iRecv(into, other, tag)))
                        .isOne(),
                (into, tag) -> assertThat(Request.awaitSome(comm.iRecv(into, other, tag)))
                        .containsExactly(0),
                (into, tag) -> comm.recv(into, comm.probe(Mpi.ANY_SOURCE, tag).source(), tag),
                (into, tag) -> comm.mProbe(other, tag).recv(into),
                (into, tag) -> comm.sendRecv(Buf.NONE, none, 0, into, other, tag),
                (into, tag) -> comm.sendRecvReplace(into, none, 0, other, tag));
        List<Started<Integer>> waiting = new ArrayList<>();
        for (Way way : ways) {
            int tag = waiting.size();
            waiting.add(Started.of(() -> {
                        int[] value = new int[1];
                        way.receive(Buf.of(value), tag);
                        return value[0];
                    })
                    .parked());
        }
        comm.barrier();
        for (int tag = 0; tag < ways.size(); tag++) {
            comm.send(Buf.of(new int[] {100 + tag}), other, tag);
            assertThat(waiting.get(tag).result()).isEqualTo(100 + tag);
        }
    }

    @MpiTest(threadLevel = MULTIPLE)
    void aSendParksAndAnInterruptIsKeptForLater(Comm comm) throws Exception {
        int other = 1 - comm.rank();
        Started<Boolean> sending = Started.of(() -> {
                    comm.ssend(Buf.of(new int[] {5}), other, 0);
                    return Thread.interrupted();
                })
                .parked();
        sending.thread().interrupt();
        comm.barrier();
        assertThat(comm.recv(int[].class, other, 0).data()).containsExactly(5);
        assertThat(sending.result()).isTrue();
    }

    @MpiTest(threadLevel = MULTIPLE)
    @SuppressWarnings("MustBeClosedChecker") // The thread that opens each arena closes it.
    void anyNativeMemoryServesAsInABlockingCall(Comm comm, Mpi mpi) throws Exception {
        int other = 1 - comm.rank();
        for (Supplier<Arena> kind : List.<Supplier<Arena>>of(Arena::ofConfined, Arena::ofShared, mpi::arena)) {
            Started<Integer> exchange = Started.of(() -> {
                try (Arena arena = kind.get()) {
                    MemorySegment values = arena.allocate(JAVA_INT, 100_000);
                    values.setAtIndex(JAVA_INT, 99_999, 10 + comm.rank());
                    Buf buf = Buf.of(values, Datatype.INT);
                    assertThat(comm.sendRecvReplace(buf, other, 0, other, 0).count())
                            .isEqualTo(100_000);
                    assertThat(comm.recv(buf, Mpi.PROC_NULL, 0).source()).isEqualTo(Mpi.PROC_NULL);
                    return values.getAtIndex(JAVA_INT, 99_999);
                }
            });
            assertThat(exchange.result()).isEqualTo(10 + other);
        }
    }

    @MpiTest(threadLevel = MULTIPLE)
    @SuppressWarnings("MustBeClosedChecker") // When it is closed is the point.
    void closingASharedArenaUnderAParkedReceiveThrowsInsteadOfCorrupting(Comm comm) throws Exception {
        int other = 1 - comm.rank();
        Arena arena = Arena.ofShared();
        Buf buf = Buf.of(arena.allocate(1 << 20), Datatype.BYTE);
        Started<?> receiving = Started.of(() -> comm.recv(buf, other, 0)).parked();
        arena.close();
        comm.barrier();
        comm.send(Buf.of(new byte[1 << 20]), other, 0);
        assertThatThrownBy(receiving::result).hasCauseInstanceOf(IllegalStateException.class);
    }

    @MpiTest(threadLevel = MULTIPLE)
    void aBlockingCollectiveMatchesThatOfAPlatformThread(Comm comm) throws Exception {
        IntUnaryOperator sum = value -> comm.allReduce(value, Op.SUM);
        int result = comm.rank() == 0 ? Started.of(() -> sum.applyAsInt(1)).result() : sum.applyAsInt(2);
        assertThat(result).isEqualTo(3);
    }

    @MpiTest
    void belowMultipleAVirtualThreadIsRefused(Comm comm) {
        assertThatThrownBy(Started.of(() -> comm.recv(Buf.NONE, 0, 0))::result).hasMessageContaining("MULTIPLE");
    }
}
