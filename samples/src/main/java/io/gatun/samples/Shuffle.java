package io.gatun.samples;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.Request;
import io.gatun.ucx.MemoryRegion;
import io.gatun.ucx.Operation;
import io.gatun.ucx.RegionKey;
import io.gatun.ucx.RemoteMemory;
import io.gatun.ucx.UcxContext;
import io.gatun.ucx.Worker;
import io.gatun.ucx.WorkerAddress;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/**
 * The shuffle of a map-reduce job, with MPI and UCX in one process. Each rank writes a file with a block of keys for each
 * other rank, and maps it. The ranks swap addresses and keys over MPI, and each then reads its blocks one-sidedly, through
 * a fixed amount of memory.
 *
 * <p>Usage: {@code Shuffle [KEYS_PER_RANK]}
 */
public final class Shuffle {
    private static final int PIECE_BYTES = 256 * 1024;
    private static final int PIECES_IN_FLIGHT = 8;
    private static final ValueLayout.OfLong KEY = ValueLayout.JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN);

    private record Fetch(Operation get, long offsetInWindow) {}

    private Shuffle() {}

    private static LongStream keysOf(int rank, int count) {
        return LongStream.range(0, count).map(i -> ((i + (long) rank * count) * 0x9E3779B97F4A7C15L) >>> 20);
    }

    /** Writes this rank's keys in order of their owners, and returns each block's offset and length. */
    private static long[] write(Path path, Comm comm, int count) throws IOException {
        long[] blocks = new long[2 * comm.size()];
        long offset = 0;
        try (DataOutputStream file = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path)))) {
            for (int rank = 0; rank < comm.size(); rank++) {
                long[] keys = ownedBy(rank, comm, keysOf(comm.rank(), count)).toArray();
                for (long key : keys) {
                    file.writeLong(key);
                }
                blocks[2 * rank] = offset;
                blocks[2 * rank + 1] = (long) Long.BYTES * keys.length;
                offset += blocks[2 * rank + 1];
            }
        }
        return blocks;
    }

    private static LongStream ownedBy(int rank, Comm comm, LongStream keys) {
        int size = comm.size();
        return keys.filter(key -> key % size == rank);
    }

    /** Addresses and keys know their own lengths, so they can travel padded to one size. */
    private static byte[][] allGather(Comm comm, byte[] mine) {
        int longest = comm.allReduce(mine.length, Op.MAX);
        byte[] all = new byte[longest * comm.size()];
        comm.allGather(Buf.of(Arrays.copyOf(mine, longest)), Buf.of(all));
        byte[][] each = new byte[comm.size()][];
        Arrays.setAll(each, rank -> Arrays.copyOfRange(all, rank * longest, (rank + 1) * longest));
        return each;
    }

    /** Passes every key of this rank's blocks to {@code reduce}. */
    private static void fetch(Comm comm, Worker worker, MemoryRegion file, long[] written, LongConsumer reduce) {
        byte[][] addresses = allGather(comm, worker.address().toBytes());
        byte[][] keys = allGather(comm, file.key().toBytes());
        long[] blocks = new long[written.length];
        comm.allToAll(Buf.of(written), Buf.of(blocks));

        try (MemoryRegion window = worker.context().allocate((long) PIECE_BYTES * PIECES_IN_FLIGHT)) {
            Queue<Fetch> inFlight = new ArrayDeque<>();
            long started = 0;
            for (int step = 1; step <= comm.size(); step++) {
                int source = (comm.rank() + step) % comm.size(); // So that not all begin with rank 0.
                RemoteMemory remote = worker.connect(WorkerAddress.fromBytes(addresses[source]))
                        .open(RegionKey.fromBytes(keys[source]));
                long end = blocks[2 * source] + blocks[2 * source + 1];
                for (long offset = blocks[2 * source]; offset < end; offset += PIECE_BYTES) {
                    if (inFlight.size() == PIECES_IN_FLIGHT) {
                        finish(inFlight.remove(), window, reduce);
                    }
                    long slot = (started++ % PIECES_IN_FLIGHT) * PIECE_BYTES;
                    long bytes = Math.min(PIECE_BYTES, end - offset);
                    inFlight.add(new Fetch(remote.get(window.buffer().slice(slot, bytes), offset), slot));
                }
            }
            inFlight.forEach(fetch -> finish(fetch, window, reduce));
        }

        // Without RDMA this worker serves the others' reads, so it must not block in MPI until all have finished.
        Request allFinished = comm.iBarrier();
        while (!allFinished.test()) {
            worker.progress();
        }
    }

    private static void finish(Fetch fetch, MemoryRegion window, LongConsumer reduce) {
        long bytes = fetch.get().await().length();
        for (long at = 0; at < bytes; at += Long.BYTES) {
            reduce.accept(window.segment().get(KEY, fetch.offsetInWindow() + at));
        }
    }

    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 4_000_000;
        Mpi.run(mpi -> {
            Comm world = mpi.world();
            long[] sum = {0};
            Path path = Files.createTempFile("shuffle", ".keys");
            try (UcxContext context = UcxContext.open();
                    FileChannel channel = FileChannel.open(path)) {
                long[] blocks = write(path, world, count);
                MemoryRegion file = context.map(channel, FileChannel.MapMode.READ_ONLY, 0, channel.size());
                fetch(world, context.newWorker(), file, blocks, key -> sum[0] += key);
            } finally {
                Files.delete(path);
            }

            LongStream all = LongStream.range(0, world.size()).flatMap(rank -> keysOf((int) rank, count));
            if (sum[0] != ownedBy(world.rank(), world, all).sum()) {
                throw new AssertionError("rank " + world.rank() + " got other keys than the serial result");
            }
            world.barrier();
            if (world.rank() == 0) {
                System.out.println(
                        (long) count * world.size() + " keys on " + world.size() + " ranks: matches the serial result");
            }
        });
    }
}
