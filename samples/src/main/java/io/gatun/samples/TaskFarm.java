package io.gatun.samples;

import io.gatun.mpi.Mpi;
import io.gatun.mpi.TaskPool;
import io.gatun.mpi.ThreadLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/**
 * Counts primes in ranges that take ever longer. Rank 0 submits them as lambdas, and each goes to the next free rank.
 *
 * <p>Usage: {@code TaskFarm [LIMIT]}
 */
public final class TaskFarm {
    private static final int TASKS = 100;

    private TaskFarm() {}

    /** Returns how many primes are below a limit. */
    public static long countPrimes(TaskPool pool, int limit) {
        List<CompletableFuture<Long>> counts = new ArrayList<>();
        for (long task = 0; task < TASKS; task++) {
            long from = limit * task / TASKS;
            long to = limit * (task + 1) / TASKS;
            counts.add(pool.submit(() -> primesBetween(from, to)));
        }
        return counts.stream().mapToLong(CompletableFuture::join).sum();
    }

    private static long primesBetween(long from, long to) {
        return LongStream.range(from, to).filter(TaskFarm::isPrime).count();
    }

    private static boolean isPrime(long n) {
        for (long divisor = 2; divisor * divisor <= n; divisor++) {
            if (n % divisor == 0) {
                return false;
            }
        }
        return n > 1;
    }

    public static void main(String[] args) {
        int limit = args.length > 0 ? Integer.parseInt(args[0]) : 3_000_000;
        Mpi.run(
                ThreadLevel.MULTIPLE,
                mpi -> TaskPool.run(mpi.world(), pool -> {
                    long primes = countPrimes(pool, limit);
                    if (primes != primesBetween(0, limit)) {
                        throw new AssertionError("the count differs from the serial result");
                    }
                    System.out.printf(
                            "%d primes below %d, by %d workers: matches the serial result%n",
                            primes, limit, pool.workers());
                }));
    }
}
