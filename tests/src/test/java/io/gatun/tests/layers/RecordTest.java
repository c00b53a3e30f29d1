package io.gatun.tests.layers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.mpi.Blocks;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.RecordType;
import io.gatun.mpi.Request;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.Job;
import io.gatun.tests.Skip;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordTest {
    private enum Kind {
        DUST,
        STAR {}
    }

    private record Inner(short s, float f, byte b) {}

    private record Mixed(byte b, double d, boolean z, Inner inner, char c, Kind kind, long l, int i) {}

    /** Composing these is associative, and not commutative. */
    private record Affine(long scale, int shift) {
        Affine then(Affine next) {
            return new Affine(scale * next.scale, (int) (shift * next.scale + next.shift));
        }
    }

    private static Mixed mixed(int n) {
        Inner inner = new Inner((short) -n, n + 0.25f, (byte) (n + 1));
        return new Mixed(
                (byte) n, n + 0.5, n % 2 == 1, inner, (char) (60_000 + n), Kind.values()[n % 2], -3L * n, 7 * n);
    }

    private static Mixed[] mixed(int from, int to) {
        return IntStream.range(from, to).mapToObj(RecordTest::mixed).toArray(Mixed[]::new);
    }

    @Test
    @Tag("once")
    void theBytesAreThoseOfTheCStruct(@TempDir Path folder) throws IOException {
        Skip.unlessInstalled(Job.command("sh", "-c", "command -v cc").run().status() == 0, "cc");
        Files.writeString(folder.resolve("struct.c"), """
                #include <stdbool.h>
                #include <stdint.h>
                #include <stdio.h>
                enum kind { DUST, STAR };
                struct inner { short s; float f; int8_t b; };
                struct mixed { int8_t b; double d; bool z; struct inner inner; uint16_t c; enum kind kind; long l; int i; };
                static struct mixed value = {3, 3.5, true, {-3, 3.25f, 4}, 60003, STAR, -9, 21};
                int main(void) {
                    for (size_t i = 0; i < sizeof value; i++) printf("%02x", ((unsigned char *) &value)[i]);
                }
                """);
        String fromC = Job.command("sh", "-c", "cc struct.c && ./a.out")
                .directory(folder)
                .run()
                .succeeded();

        RecordType<Mixed> type = RecordType.of(Mixed.class);
        byte[] bytes = new byte[(int) type.layout().byteSize()];
        type.set(MemorySegment.ofArray(bytes), 0, mixed(3));
        assertThat(HexFormat.of().formatHex(bytes)).isEqualTo(fromC);
        assertThat(type.get(MemorySegment.ofArray(HexFormat.of().parseHex(fromC)), 0))
                .isEqualTo(mixed(3));
    }

    @Test
    @Tag("once")
    void whatHasNoCStructIsRefusedByName() {
        record Named(int id, String name) {}
        record Outer(Named named) {}
        record Chain(int value, Chain next) {}
        record Empty() {}
        assertThatThrownBy(() -> RecordType.of(Outer.class)).hasMessageContaining("Outer.named.name is a String");
        assertThatThrownBy(() -> RecordType.of(Chain.class)).hasMessageContaining("Chain.next contains itself");
        assertThatThrownBy(() -> RecordType.of(Empty.class)).hasMessageContaining("Empty has no components");
        assertThatThrownBy(() -> RecordType.of(Record.class)).hasMessageContaining("one record class");
    }

    @MpiTest(ranks = {1, 3})
    void aShortMessageFillsOnlyItsPartOfASlice(Comm comm) {
        int next = (comm.rank() + 1) % comm.size();
        int previous = (comm.rank() + comm.size() - 1) % comm.size();
        Mixed[] in = new Mixed[5];
        Request sending = comm.iSend(Buf.of(mixed(comm.rank(), comm.rank() + 4), 1, 2), next, 0);
        assertThat(comm.recv(Buf.of(in, 1, 3), previous, 0).count()).isEqualTo(2);
        sending.await();
        assertThat(in).containsExactly(null, mixed(previous + 1), mixed(previous + 2), null, null);
    }

    @MpiTest(ranks = {1, 3})
    void recordsAreBroadcastAndGathered(Comm comm) {
        int rank = comm.rank();
        Mixed[] told = rank == 0 ? mixed(0, 1000) : new Mixed[1000];
        comm.bcast(Buf.of(told), 0);
        assertThat(told).isEqualTo(mixed(0, 1000));

        Mixed[] all = new Mixed[comm.size()];
        comm.gather(Buf.of(mixed(rank, rank + 1)), Buf.of(all), 0);
        assertThat(all).isEqualTo(rank == 0 ? mixed(0, comm.size()) : new Mixed[comm.size()]);

        int first = rank * (rank - 1) / 2;
        assertThat(comm.allGatherv(Buf.of(mixed(first, first + rank)), Mixed[].class)
                        .data())
                .isEqualTo(mixed(0, comm.size() * (comm.size() - 1) / 2));
    }

    @MpiTest(ranks = {1, 3})
    void inPlaceOnlyARanksOwnBlockNeedsRecords(Comm comm) {
        Mixed[] all = new Mixed[comm.size()];
        all[comm.rank()] = mixed(comm.rank());
        comm.allGather(Buf.IN_PLACE, Buf.of(all));
        assertThat(all).isEqualTo(mixed(0, comm.size()));

        // Rank r has r + 1 records, and the blocks lie in reverse order.
        int total = comm.size() * (comm.size() + 1) / 2;
        int[] counts = IntStream.rangeClosed(1, comm.size()).toArray();
        int[] starts = IntStream.of(counts).map(n -> total - n * (n + 1) / 2).toArray();
        Mixed[] uneven = new Mixed[total];
        System.arraycopy(mixed(0, total), starts[comm.rank()], uneven, starts[comm.rank()], counts[comm.rank()]);
        comm.allGatherv(Buf.IN_PLACE, Blocks.of(Buf.of(uneven), counts, starts));
        assertThat(uneven).isEqualTo(mixed(0, total));
    }

    @MpiTest(ranks = {1, 3})
    void aLambdaReducesInRankOrder(Comm comm) {
        Affine[] mine = IntStream.range(0, 3000)
                .mapToObj(i -> new Affine(comm.rank() + 2, i))
                .toArray(Affine[]::new);
        try (Op compose = Op.ofRecords(Affine.class, Affine::then, false)) {
            comm.allReduce(Buf.of(mine), Buf.of(mine), compose);
            assertThatThrownBy(() -> comm.allReduce(Buf.of(mixed(0, 1)), Buf.of(mixed(0, 1)), compose))
                    .hasMessageContaining("an operation on Affine and a buffer of Mixed");
        }
        for (int i = 0; i < mine.length; i++) {
            assertThat(mine[i]).isEqualTo(comm.size() == 1 ? new Affine(2, i) : new Affine(24, 17 * i));
        }
    }

    @MpiTest
    void structsOffTheHeapMatchAnArrayOfRecords(Comm comm, Mpi mpi) {
        RecordType<Mixed> type = RecordType.of(Mixed.class);
        type.datatype().close();
        try (Arena arena = mpi.arena()) {
            MemorySegment structs = arena.allocate(type.layout(), 2);
            type.set(structs, 1, mixed(5));
            Mixed[] in = new Mixed[1];
            int other = 1 - comm.rank();
            comm.sendRecv(Buf.of(structs, type.datatype()).slice(1, 1), other, 0, Buf.of(in), other, 0);
            assertThat(in).containsExactly(mixed(5));
        }
    }

    @MpiTest(ranks = 1)
    void nullsAndStrangeOrdinalsAreRefusedByName(Comm comm) {
        record Tagged(Kind kind) {}
        assertThatThrownBy(() -> comm.send(Buf.of(new Mixed[] {mixed(0), null}), 0, 0))
                .hasMessageContaining("element 1 is null");
        assertThatThrownBy(() -> comm.send(Buf.of(new Tagged[] {new Tagged(null)}), 0, 0))
                .hasMessageContaining("null Tagged.kind");
        assertThatThrownBy(() -> comm.sendRecv(Buf.of(new int[] {2}), 0, 0, Buf.of(new Tagged[1]), 0, 0))
                .hasMessageContaining("read 2 for Tagged.kind");
        assertThatThrownBy(() -> Buf.of(mixed(0, 1)).as(Datatype.BYTE, 1)).hasMessageContaining("cannot view");
    }
}
