package io.gatun.tests.layers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Codec;
import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.Op;
import io.gatun.mpi.Pending;
import io.gatun.mpi.Received;
import io.gatun.mpi.Request;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.junit.MpiTest;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

class ObjectTest {
    record Note(String text, List<Integer> numbers) implements Serializable {}

    private static Note note(int rank) {
        return new Note(
                "é".repeat(rank * 40_000), IntStream.range(0, rank).boxed().toList());
    }

    @MpiTest
    void valuesOfAnySizeArriveWithTheirSource(Comm comm) {
        if (comm.rank() == 1) {
            comm.sendObject(note(3), 0, 5);
            comm.sendObject("", 0, 5);
            comm.sendObject(new byte[] {1, 2}, 0, 5);
            comm.sendObject("größe", Codec.UTF_8, 0, 5);
            comm.send(Buf.of(new byte[] {3}), 0, 5);
            comm.sendObject(note(0), 0, 5);
            return;
        }
        Received<Note> first = comm.recvObject(Note.class, Mpi.ANY_SOURCE, Mpi.ANY_TAG);
        assertThat(first.data()).isEqualTo(note(3));
        assertThat(first.status().source()).isOne();
        assertThat(comm.recvObject(String.class, 1, 5).data()).isEmpty();
        assertThat(comm.recvObject(byte[].class, 1, 5).data()).containsExactly(1, 2);
        assertThat(comm.recv(byte[].class, 1, 5).data()).isEqualTo("größe".getBytes(StandardCharsets.UTF_8));
        assertThat(comm.recvObject(Codec.BYTES, 1, 5).data()).containsExactly(3);
        assertThatThrownBy(() -> comm.recvObject(String.class, 1, 5))
                .hasMessageContainingAll("from rank 1", "ObjectTest$Note is not among the classes");
    }

    record Block(int id, double[] values, BigInteger extra) implements Serializable {}

    @Tag("once")
    @MpiTest
    void largeArraysAreOneMessageOfTheCodecsBytes(Comm comm) throws IOException {
        for (int length : new int[] {0, 1022, 1023, 70_001}) {
            double[] values = IntStream.range(0, length).asDoubleStream().toArray();
            if (comm.rank() == 1) {
                comm.sendObject(values, 0, 0);
                comm.sendObject(values, 0, 0);
                comm.send(Buf.of(Codec.of(double[].class).encode(values)), 0, 0);
                comm.sendObject(values, 0, 0);
                comm.sendObject(new Block(1, values, null), 0, 0);
                comm.sendObject(new Block(2, values, BigInteger.TEN), 0, 0);
                continue;
            }
            assertThat(comm.recvObject(double[].class, 1, 0).data()).isEqualTo(values);
            assertThat(Codec.<double[]>of(double[].class)
                            .decode(comm.recv(byte[].class, 1, 0).data()))
                    .isEqualTo(values);
            assertThat(comm.recvObject(Object.class, 1, 0).data()).isEqualTo(values);
            assertThatThrownBy(() -> comm.recvObject(long[].class, 1, 0)).hasMessageContaining("is a double[]");
            assertThat(comm.recvObject(Block.class, 1, 0).data().values()).isEqualTo(values);
            assertThat(comm.recvObject(Block.class, 1, 0).data().values()).isEqualTo(values);
        }
    }

    @MpiTest(ranks = {1, 2, 3})
    void aRingOfLargeObjectsTurnsInEveryForm(Comm comm, Mpi mpi) {
        long handles = mpi.openHandles();
        int next = (comm.rank() + 1) % comm.size();
        int previous = (comm.rank() + comm.size() - 1) % comm.size();
        Note own = note(comm.rank() + 9);
        Note expected = note(previous + 9);

        assertThatThrownBy(() -> comm.sendRecvObject(own, Note.class, next, 1, previous, -7))
                .hasMessageContaining("tag -7");
        Received<Note> both = comm.sendRecvObject(own, Note.class, next, 1, Mpi.ANY_SOURCE, 1);
        assertThat(both.data()).isEqualTo(expected);
        assertThat(both.status().source()).isEqualTo(previous);

        Pending<Received<Note>> posted = comm.iRecvObject(Note.class, previous, 2);
        comm.sendObject(own, next, 2);
        assertThat(posted.await().data())
                .isEqualTo(expected)
                .isSameAs(posted.await().data());

        byte[] bytes = new byte[300_000];
        Request sent = comm.iSendObject(bytes, Codec.BYTES, next, 3);
        Arrays.fill(bytes, (byte) 1);
        assertThat(comm.recvObject(Codec.BYTES, previous, 3).data()).isEqualTo(new byte[bytes.length]);
        sent.await();

        assertThatThrownBy(() -> comm.sendRecvObject(own, Object.class, next, 4, previous, 4))
                .hasMessageContaining("Note is not among");
        comm.barrier();
        assertThat(comm.iProbe(Mpi.ANY_SOURCE, Mpi.ANY_TAG)).isEmpty();
        assertThat(mpi.openHandles()).isEqualTo(handles);
    }

    @MpiTest
    void postedReceivesMatchInOrderAndAreOrdinaryRequests(Comm comm) {
        int other = 1 - comm.rank();
        List<Pending<Received<String>>> posted = Stream.generate(() -> comm.iRecvObject(String.class, other, 0))
                .limit(200)
                .toList();
        IntStream.range(0, 200).forEach(i -> comm.sendObject("x".repeat(i * i), other, 0));
        assertThat(posted.getLast().await().data()).hasSize(199 * 199);
        Request.awaitAll(posted.stream().map(Pending::request).toArray(Request[]::new));
        assertThat(IntStream.range(0, 200))
                .allMatch(i -> posted.get(i).await().data().equals("x".repeat(i * i)));

        Pending<Received<String>> never = comm.iRecvObject(String.class, other, 1);
        Pending<Received<String>> wrong = comm.iRecvObject(String.class, other, 2);
        comm.sendObject(5, other, 2);
        assertThat(Request.awaitAny(never.request(), wrong.request())).isOne();
        assertThatThrownBy(wrong::await).hasMessageContainingAll("from rank " + other, "is a java.lang.Integer");
        never.request().cancel();
        assertThatThrownBy(never::await).hasMessageContaining("was cancelled");

        Pending<Received<byte[]>> exact = comm.iRecvObject(Codec.BYTES, 3, other, 3);
        Pending<Received<byte[]>> small = comm.iRecvObject(Codec.BYTES, 2, other, 3);
        comm.sendObject(new byte[3], Codec.BYTES, other, 3);
        comm.sendObject(new byte[3], Codec.BYTES, other, 3);
        assertThat(exact.await().data()).hasSize(3);
        assertThatThrownBy(small::await)
                .isInstanceOfSatisfying(
                        MpiException.class, e -> assertThat(e.errorClass()).isEqualTo(ErrorClass.TRUNCATE));
        assertThatThrownBy(() -> comm.iRecvObject(Codec.BYTES, 0, other, 3)).hasMessageContaining("at least 1");
        assertThatThrownBy(() -> comm.iRecvObject(String.class, Mpi.PROC_NULL, 3))
                .hasMessageContaining("PROC_NULL");
    }

    @MpiTest(threadLevel = ThreadLevel.MULTIPLE)
    void aPostedReceiveHasAFuture(Comm comm) {
        int other = 1 - comm.rank();
        Pending<Received<Note>> posted = comm.iRecvObject(Note.class, other, 0);
        var note = posted.request().future().thenApply(_ -> posted.await().data());
        comm.iSendObject(note(comm.rank()), other, 0).await();
        assertThat(note.join()).isEqualTo(note(other));
    }

    @Tag("once")
    @MpiTest(ranks = 1, jvmOptions = "-Djdk.serialFilter=!io.gatun.tests.layers.ObjectTest$Note;maxarray=50;maxdepth=3")
    void theJvmsOwnFilterHasItsSay() throws IOException {
        Codec<Object> codec = Codec.of(Object.class, Note.class);
        assertThat(codec.decode(codec.encode(List.of(new int[50])))).isInstanceOf(List.class);
        for (Object value : List.of(
                note(0),
                new Note[0],
                new int[51],
                new ArrayList<>(Collections.nCopies(51, "")),
                List.of(List.of(List.of(List.of()))))) {
            byte[] bytes = codec.encode(value);
            assertThatThrownBy(() -> codec.decode(bytes)).hasMessageContaining("filter status: REJECTED");
        }
    }

    @MpiTest(ranks = {1, 2, 3})
    void everyCollectiveWorksFromEveryRoot(Comm comm, Mpi mpi) {
        int rank = comm.rank();
        long handles = mpi.openHandles();
        List<Note> all =
                IntStream.range(0, comm.size()).mapToObj(ObjectTest::note).toList();
        String digits = "012".substring(0, comm.size());
        for (int root = 0; root < comm.size(); root++) {
            boolean isRoot = rank == root;
            assertThat(comm.bcastObject(isRoot ? note(root) : null, Note.class, root))
                    .isEqualTo(note(root));
            assertThat(comm.gatherObjects(note(rank), Note.class, root)).isEqualTo(isRoot ? all : List.of());
            assertThat(comm.scatterObjects(isRoot ? all : null, Note.class, root))
                    .isEqualTo(note(rank));
            assertThat(comm.reduceObject("" + rank, Codec.UTF_8, String::concat, root))
                    .isEqualTo(isRoot ? Optional.of(digits) : Optional.empty());
        }
        assertThat(comm.allGatherObjects(note(rank), Note.class)).isEqualTo(all);
        List<Note> mine = Collections.nCopies(comm.size(), note(rank));
        assertThat(comm.allToAllObjects(all, Note.class)).isEqualTo(mine);
        assertThat(comm.allToAllObjects(mine, Note.class)).isEqualTo(all);
        assertThat(comm.allGatherObjects("", Codec.UTF_8)).hasSize(comm.size()).containsOnly("");
        assertThat(comm.allReduceObject("" + rank, String.class, String::concat))
                .isEqualTo(digits);
        assertThat(mpi.openHandles()).isEqualTo(handles);
    }

    @Tag("once")
    @MpiTest(ranks = 3)
    void anErrorInAnOperatorOrACodecLeavesNoneWaiting(Comm comm) {
        Codec<String> broken = new Codec<>() {
            @Override
            public byte[] encode(String value) {
                if (comm.rank() == 1) {
                    throw new LinkageError("in the codec");
                }
                return new byte[1];
            }

            @Override
            public String decode(byte[] bytes) {
                return "";
            }
        };
        String told = comm.rank() == 1 ? "in the codec" : "whose exception tells why";
        assertThatThrownBy(() -> comm.bcastObject("", broken, 1)).hasMessageContaining(told);
        assertThatThrownBy(() -> comm.allGatherObjects("", broken)).hasMessageContaining(told);
        assertThatThrownBy(() -> comm.scatterObjects(List.of("", "", ""), broken, 1))
                .hasMessageContaining(told);
        assertThatThrownBy(() -> comm.allReduceObject("", broken, String::concat))
                .hasMessageContaining(told);
        assertThatThrownBy(() -> comm.allReduceObject("", String.class, (_, _) -> {
                    throw new StackOverflowError("in the operator");
                }))
                .hasMessageContaining(comm.rank() == 0 ? "in the operator" : "failed on rank 0");
        assertThat(comm.allReduce(1, Op.SUM)).isEqualTo(3);
    }

    @Tag("once")
    @MpiTest(ranks = 3)
    void aRankThatFailsLeavesNoneWaiting(Comm comm) {
        boolean guilty = comm.rank() == 1;
        Object value = guilty ? new Object() : "fine";
        String everywhere = guilty ? "java.lang.Object does not implement Serializable" : "whose exception tells why";
        assertThatThrownBy(() -> comm.bcastObject(value, Object.class, 1)).hasMessageContaining(everywhere);
        assertThatThrownBy(() -> comm.allGatherObjects(value, Object.class)).hasMessageContaining(everywhere);
        assertThatThrownBy(() -> comm.scatterObjects(List.of(1, 2, value), Object.class, 1))
                .hasMessageContaining(everywhere);
        assertThatThrownBy(() -> comm.allToAllObjects(List.of(1, 2, value), Object.class))
                .hasMessageContaining(everywhere);
        assertThatThrownBy(() -> comm.allToAllObjects(guilty ? List.of(1) : List.of(1, 2, 3), Integer.class))
                .hasMessageContaining(guilty ? "for each of 3 ranks" : "failed on rank 1");
        assertThatThrownBy(() -> comm.allReduceObject(value, Object.class, (a, _) -> a))
                .hasMessageContaining(everywhere);
        assertThatThrownBy(() -> comm.scatterObjects(List.of(1), Integer.class, 1))
                .hasMessageContaining(guilty ? "for each of 3 ranks" : "failed on rank 1");
        assertThatThrownBy(() -> comm.allReduceObject(0, Integer.class, (a, b) -> a / b))
                .hasMessageContaining(comm.rank() == 0 ? "by zero" : "failed on rank 0");
        if (comm.rank() == 0) {
            assertThat(comm.gatherObjects(value, Object.class, 2)).isEmpty();
        } else {
            assertThatThrownBy(() -> comm.gatherObjects(value, Object.class, 2)).hasMessageContaining(everywhere);
        }
        assertThatThrownBy(() -> comm.reduceObject(1, Integer.class, Integer::sum, 3))
                .hasMessageContaining("root 3");
        assertThat(comm.allReduce(1, Op.SUM)).isEqualTo(3);
    }
}
