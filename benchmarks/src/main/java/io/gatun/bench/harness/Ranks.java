package io.gatun.bench.harness;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Op;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What the ranks tell each other outside the timed loops. */
public final class Ranks {
    private Ranks() {}

    /** Returns each rank's bytes, in rank order. Collective. */
    public static List<byte[]> allGather(Comm world, byte[] own) {
        int longest = world.allReduce(own.length, Op.MAX);
        int[] lengths = world.allGather(own.length);
        byte[] all = new byte[Math.multiplyExact(longest, world.size())];
        world.allGather(Buf.of(Arrays.copyOf(own, longest)), Buf.of(all));
        List<byte[]> each = new ArrayList<>();
        for (int rank = 0; rank < lengths.length; rank++) {
            each.add(Arrays.copyOfRange(all, rank * longest, rank * longest + lengths[rank]));
        }
        return each;
    }

    /** Returns each rank's text, in rank order. Collective. */
    public static List<String> allGather(Comm world, String own) {
        return allGather(world, own.getBytes(StandardCharsets.UTF_8)).stream()
                .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
                .toList();
    }

    /** A step with no result. */
    public interface Step {
        void run() throws Exception;
    }

    /** As {@link #together}, with no result. */
    public static void everywhere(Comm world, Step step) {
        var _ = together(world, () -> {
            step.run();
            return true;
        });
    }

    /** Runs a step that may fail on some ranks only, and then fails on all of them with the first one's message. */
    public static <T extends @Nullable Object> T together(Comm world, Callable<T> step) {
        T result;
        try {
            result = step.call();
        } catch (Exception e) {
            throw firstFailure(
                            world, e instanceof IOException || e.getMessage() == null ? e.toString() : e.getMessage())
                    .orElseThrow();
        }
        Optional<BenchException> failure = firstFailure(world, "");
        if (failure.isPresent()) {
            throw failure.get();
        }
        return result;
    }

    private static Optional<BenchException> firstFailure(Comm world, String own) {
        return allGather(world, own).stream()
                .filter(message -> !message.isEmpty())
                .findFirst()
                .map(BenchException::new);
    }
}
