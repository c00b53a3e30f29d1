package io.gatun.tests.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.Request;
import io.gatun.tests.Job;
import io.gatun.tests.core.PinStress;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The MPI facade over UCX's rc transport. It is compact, because an emulated guest runs it. */
@Tag("rdma")
class MpiOverRdmaTest {
    private static final int LARGE = 300_000;
    private static final Path SOFT_ROCE_PACKETS = Path.of("/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts");

    static final class Exchange {
        public static void main(String[] args) {
            Mpi.run(mpi -> {
                mpi.require("ucx", "rdma", "rc");
                Comm world = mpi.world();
                for (int count : new int[] {1, 1000, LARGE}) {
                    pointToPoint(mpi, count);
                    collectives(world, count);
                }
                if (world.rank() == 0) {
                    System.out.println("right on " + mpi.library() + " over " + mpi.transport());
                }
            });
        }

        private static void pointToPoint(Mpi mpi, int count) {
            Comm world = mpi.world();
            int peer = 1 - world.rank();
            try (Arena arena = mpi.arena()) {
                MemorySegment offHeap = arena.allocate(ValueLayout.JAVA_LONG, count);
                Request receiving = world.iRecv(Buf.of(offHeap, Datatype.LONG), peer, 1);
                world.send(Buf.of(values(world.rank(), count)), peer, 1);
                receiving.await();
                check("a receive", offHeap.toArray(ValueLayout.JAVA_LONG), values(peer, count));

                long[] back = new long[count];
                world.sendRecv(Buf.of(offHeap, Datatype.LONG), peer, 2, Buf.of(back), peer, 2);
                check("sendRecv", back, values(world.rank(), count));
            }
        }

        private static void collectives(Comm world, int count) {
            long[] data = values(world.rank(), count);
            world.bcast(Buf.of(data), 1);
            check("bcast", data, values(1, count));

            world.allReduce(Buf.of(values(world.rank(), count)), Buf.of(data), Op.MIN);
            check("allReduce", data, values(0, count));

            long[] both = new long[2 * count];
            world.allGather(Buf.of(values(world.rank(), count)), Buf.of(both));
            check("allGather", Arrays.copyOfRange(both, count, 2 * count), values(1, count));

            long[] swapped = new long[2 * count];
            world.allToAll(Buf.of(both), Buf.of(swapped));
            check("allToAll", Arrays.copyOfRange(swapped, count, 2 * count), values(world.rank(), count));
            world.barrier();
        }

        private static long[] values(int rank, int count) {
            long[] values = new long[count];
            for (int i = 0; i < count; i++) {
                values[i] = 1_000_003L * i + rank + 1;
            }
            return values;
        }

        private static void check(String what, long[] actual, long[] expected) {
            if (!Arrays.equals(actual, expected)) {
                throw new AssertionError(what + " is wrong from element " + Arrays.mismatch(actual, expected));
            }
        }
    }

    /** From the property {@code gatun.test.mpi}; an empty name is the MPI of the loaded module. */
    static List<String> libraries() {
        return List.of(System.getProperty("gatun.test.mpi", "").split(","));
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void arraysAndSegmentsArriveIntactThroughTheCard(String library) throws IOException {
        // The four large point-to-point messages are the least that it sends.
        assertThat(overRc(Job.ranks(2, Exchange.class), library, 4L * LARGE * Long.BYTES))
                .contains("right on ");
    }

    /** A card's registration cache remembers addresses, and the heap gives its pages back and takes new ones. */
    @Test
    void pinnedArraysArriveIntactWhileTheHeapShrinksAndGrows() throws IOException {
        Job job = Job.ranks(2, PinStress.class, "true", "2")
                .jvmOptions("-Xms8m", "-XX:MinHeapFreeRatio=5", "-XX:MaxHeapFreeRatio=10");
        assertThat(overRc(job, libraries().getFirst(), 8L * 300_000 * Long.BYTES))
                .contains("rank 0 checked every element", "rank 1 checked every element");
    }

    /** Returns the job's output, after checking that Soft-RoCE, if that is the card, carried at least so many bytes. */
    private static String overRc(Job job, String library, long bytes) throws IOException {
        job.jvmOptions("-XX:TieredStopAtLevel=1", "-XX:+UseG1GC", "-Xmx256m")
                .env("UCX_TLS", "rc,self")
                .env("MPIR_CVAR_NOLOCAL", "1")
                .env("OMPI_MCA_pml", "ucx")
                .env("OMPI_MCA_pml_ucx_tls", "any")
                .env("OMPI_MCA_pml_ucx_devices", "any")
                .limit(Duration.ofMinutes(5));
        if (!library.isEmpty()) {
            job.env("GATUN_MPI_LIBRARY", library);
        }
        long before = packets();
        String output = job.run().succeeded();
        assertThat(output).doesNotContain("[ucx-");
        if (Files.exists(SOFT_ROCE_PACKETS)) {
            long sent = packets() - before;
            System.out.println(output + "the device sent " + sent + " packets");
            assertThat(sent).isGreaterThanOrEqualTo(bytes / 4096);
        }
        return output;
    }

    private static long packets() throws IOException {
        return Files.exists(SOFT_ROCE_PACKETS)
                ? Long.parseLong(Files.readString(SOFT_ROCE_PACKETS).strip())
                : 0;
    }
}
