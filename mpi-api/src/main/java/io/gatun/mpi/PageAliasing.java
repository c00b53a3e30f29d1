package io.gatun.mpi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.internal.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a pinned array would be slower to receive into than a staged one.
 *
 * <p>Within a node, libraries have the kernel copy a large message. On AMD's Zen 3 that takes four times as long when
 * the target lies less than 32 bytes past the source, modulo 4096. Two arrays of a power-of-two size that were made one
 * after the other lie just so, a header apart. The peer's address is unknown, but ranks of one program have the same
 * heaps as a rule, so this rank's own last sends stand in for it. That guess is dropped if one of the first few such
 * receives ends sooner than the slow copy could.
 *
 * <p>A race between threads can only make a guess worse.
 */
final class PageAliasing {
    static final PageAliasing SENDS = new PageAliasing();

    private static final int PAGE_BYTES = 4096;
    private static final int SLOW_WITHIN = 32;
    private static final int TRIES = 4;

    private final Send[] recent = new Send[16];
    private int next;

    /** A recent send, and what is known of the receives that lie just past it. */
    static final class Send {
        private long address;
        private long bytes;
        private int slowReceives;
        private boolean refuted;

        boolean hasProvedSlow() {
            return slowReceives >= TRIES;
        }

        /** Takes the time of a pinned receive, from its start to its end. */
        void received(long nanos, double slowNanosPerByte) {
            if (nanos < 0.9 * slowNanosPerByte * (double) bytes) {
                refuted = true;
            } else {
                slowReceives++;
            }
        }
    }

    PageAliasing() {
        Arrays.setAll(recent, _ -> new Send());
    }

    void sent(long address, long bytes) {
        for (Send known : recent) {
            if (known.address == address && known.bytes == bytes) {
                return;
            }
        }
        Send oldest = recent[next++ & (recent.length - 1)];
        oldest.address = address;
        oldest.bytes = bytes;
        oldest.slowReceives = 0;
        oldest.refuted = false;
    }

    /** Returns a send of the same length that a receive lies just past, unless that has proved harmless. */
    @Nullable
    Send before(long address, long bytes) {
        for (Send send : recent) {
            long distance = (address - send.address) & (PAGE_BYTES - 1);
            if (send.bytes == bytes && distance > 0 && distance < SLOW_WITHIN && !send.refuted) {
                return send;
            }
        }
        return null;
    }

    /** Returns what the slow copy costs here, or 0 if there is none. The first call takes some milliseconds. */
    static double slowNanosPerByte() {
        return Trial.SLOW;
    }

    /** It depends on the processor and on the kernel's way of copying, so it is tried. */
    private static final class Trial {
        private static final long BYTES = 64 * 1024;

        static final double SLOW = isAloneOnItsNode() ? 0 : slowCopy();

        private static boolean isAloneOnItsNode() {
            return Stream.of("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE")
                    .filter(System.getenv()::containsKey)
                    .limit(1)
                    .anyMatch(name -> System.getenv().getOrDefault(name, "").matches("1(\\(x\\d+\\))?"));
        }

        private static double slowCopy() {
            try (Arena arena = Arena.ofConfined()) {
                long source = arena.allocate(BYTES, PAGE_BYTES).address();
                long target = arena.allocate(BYTES + PAGE_BYTES, PAGE_BYTES).address();
                long slow = nanos(arena, source, target + SLOW_WITHIN / 2);
                return slow > 2 * nanos(arena, source, target) ? (double) slow / BYTES : 0;
            }
        }

        /** The best of a few copies; 0 where the kernel refuses them, and so MPI makes none. */
        private static long nanos(Arena arena, long source, long target) {
            MemorySegment read = Libc.function("process_vm_readv");
            long from = arena.allocateFrom(JAVA_LONG, source, BYTES).address();
            long to = arena.allocateFrom(JAVA_LONG, target, BYTES).address();
            long pid = ProcessHandle.current().pid();
            long best = Long.MAX_VALUE;
            for (int i = 0; i < 8; i++) {
                long start = System.nanoTime();
                if (Libc.call(read, pid, to, 1, from, 1) != BYTES) {
                    return 0;
                }
                best = Math.min(best, System.nanoTime() - start);
            }
            return best;
        }
    }
}
