package io.gatun.tests.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gatun.mpi.Blocks;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.Job;
import io.gatun.tests.Skip;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Counts and displacements past 2^31, with and without the library's own functions for them. */
class LargeCountTest {
    static final long COUNT = (1L << 31) + 8;

    /** Has glibc ask for huge pages, or else page faults take most of the job's time. */
    static Job withHugePages(Job job) {
        return job.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    }

    /** Gives each word a value of its own. */
    static void fill(MemorySegment memory, long mask) {
        for (long i = 0; i < memory.byteSize() / 8; i++) {
            memory.setAtIndex(JAVA_LONG, i, i * 0x9E3779B97F4A7C15L & mask);
        }
    }

    static void verify(String what, MemorySegment memory) {
        for (long i = 0; i < memory.byteSize() / 8; i++) {
            if (memory.getAtIndex(JAVA_LONG, i) != i * 0x9E3779B97F4A7C15L) {
                throw new AssertionError(what + " went wrong at byte " + 8 * i);
            }
        }
    }

    /** A main class, for a JVM whose optimising compiler makes these loops quick. */
    static class Whole {
        public static void main(String[] args) {
            Mpi.run(mpi -> {
                Comm comm = mpi.world();
                try (Arena arena = mpi.arena()) {
                    MemorySegment memory = arena.allocate(COUNT, 8);
                    Buf buf = Buf.of(memory, Datatype.BYTE);
                    if (comm.rank() == 0) {
                        fill(memory, -1);
                        comm.send(buf, 1, 0);
                        comm.iSend(buf, 1, 0).await();
                        comm.bcast(buf, 0);
                    } else {
                        assertEquals(COUNT, comm.probe(0, 0).bytes());
                        assertEquals(COUNT, comm.recv(buf, 0, 0).count());
                        verify("send", memory);
                        memory.fill((byte) 0);
                        assertEquals(COUNT, comm.iRecv(buf, 0, 0).await().count());
                        verify("iSend", memory);
                        memory.fill((byte) 0);
                        comm.bcast(buf, 0);
                        verify("bcast", memory);
                    }
                    fill(memory, 0x0f0f0f0f0f0f0f0fL << 4 * comm.rank());
                    comm.allReduce(buf, buf, Op.BOR);
                    verify("allReduce", memory);
                    assertEquals(0, mpi.openHandles());
                }
                System.out.println("whole on rank " + comm.rank());
            });
        }
    }

    @Test
    void twoGibibytesAndEightBytesArriveWhole() {
        Skip.onRows(
                "takes 6 GB and ten seconds; Open MPI 5 stands for libraries without the _c functions, and MPICH 5 for those with them",
                "openmpi",
                "mpich",
                "mpich5-abi",
                "impi",
                "impi-abi",
                "mvapich");
        Job job = withHugePages(Job.ranks(2, Whole.class)).jvmOptions(Job.OPTIMISED);
        assertThat(job.limit(Duration.ofMinutes(4)).run().succeeded()).contains("whole on rank 0", "whole on rank 1");
    }

    /** Only the pages that are touched exist. */
    @MpiTest(ranks = 3)
    void displacementsThatOnlyTheRootCanSeeOverflowAreRight(Comm comm, Mpi mpi) {
        int me = comm.rank();
        try (Arena arena = mpi.arena()) {
            MemorySegment memory = arena.allocate(me == 0 ? (1L << 32) + 16 : 0);
            // The first have a common factor, and the second none.
            for (long[] displacements :
                    List.of(new long[] {1L << 32, 0, 1L << 31}, new long[] {(1L << 32) + 5, 3, (1L << 31) + 7})) {
                Blocks blocks = me == 0
                        ? Blocks.of(Buf.of(memory, Datatype.BYTE), new long[] {4, 4, 4}, displacements)
                        : Blocks.NONE;
                byte[] own = {(byte) me, 1, 2, (byte) displacements[0]};
                comm.gatherv(Buf.of(own), blocks, 0);
                for (int rank = 0; rank < blocks.size(); rank++) {
                    assertArrayEquals(
                            new byte[] {(byte) rank, 1, 2, own[3]},
                            memory.asSlice(displacements[rank], 4).toArray(JAVA_BYTE));
                }
                byte[] back = new byte[4];
                comm.iScatterv(blocks, Buf.of(back), 0).await();
                assertArrayEquals(own, back);
            }
        }
    }
}
