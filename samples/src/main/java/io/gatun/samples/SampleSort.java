package io.gatun.samples;

import io.gatun.mpi.Blocks;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Sorts keys across ranks. The ranks agree on splitters from a sample, and each key goes straight to its final rank in one
 * all-to-all, whose counts Gatun works out.
 *
 * <p>Usage: {@code SampleSort [KEYS_PER_RANK]}
 */
public final class SampleSort {
    private SampleSort() {}

    /** Returns this rank's part of all the keys: sorted, and none above those of the next rank. */
    public static long[] sort(Comm comm, long[] keys) {
        int size = comm.size();
        long[] sorted = keys.clone();
        Arrays.sort(sorted);

        long[] sample = new long[Math.min(size, sorted.length)];
        Arrays.setAll(sample, i -> sorted[(int) ((long) i * sorted.length / sample.length)]);
        long[] samples = comm.allGatherv(Buf.of(sample), long[].class).data();
        Arrays.sort(samples);

        int[] counts = new int[size];
        int owner = 0;
        for (long key : sorted) {
            while (owner < size - 1 && key >= samples[(int) ((owner + 1L) * samples.length / size)]) {
                owner++;
            }
            counts[owner]++;
        }

        long[] mine =
                comm.allToAllv(Blocks.of(Buf.of(sorted), counts), long[].class).data();
        Arrays.sort(mine);
        return mine;
    }

    private static long[] keysOf(int rank, int count) {
        return new SplittableRandom(rank).longs(count).toArray();
    }

    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 1_000_000;
        Mpi.run(mpi -> {
            Comm world = mpi.world();
            long[] mine = sort(world, keysOf(world.rank(), count));
            long[] all = world.gatherv(Buf.of(mine), long[].class, 0).data();
            if (world.rank() == 0) {
                long[] serial = IntStream.range(0, world.size())
                        .boxed()
                        .flatMapToLong(rank -> Arrays.stream(keysOf(rank, count)))
                        .sorted()
                        .toArray();
                if (!Arrays.equals(all, serial)) {
                    throw new AssertionError("the order differs from the serial result");
                }
                System.out.println(all.length + " keys on " + world.size() + " ranks: matches the serial result");
            }
        });
    }
}
