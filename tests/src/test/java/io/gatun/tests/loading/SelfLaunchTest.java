package io.gatun.tests.loading;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.tests.Job;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A program that starts its own ranks. */
class SelfLaunchTest {
    @Test
    void eachRankGetsTheSameCommandLine() {
        String[] args = {":", "-n", "9", "", "two  words", "'\"$HOME`id`\\", "%x", "--help", "a\nb", "*", ""};
        String output = Job.java(Two.class, args)
                .jvmOptions("-Dgreeting=hello there")
                .run()
                .succeeded();

        assertThat(output.lines())
                .contains("0 of 2: hello there " + digest(args), "1 of 2: hello there " + digest(args));
    }

    @Test
    @Tag("once")
    void thePropertyOverridesTheCallAndALauncherOverridesBoth() {
        assertThat(sizes(Job.java(Two.class).jvmOptions("-Dgatun.mpi.ranks=3"))).containsExactly(3, 3, 3);
        assertThat(sizes(Job.ranks(1, Two.class).jvmOptions("-Dgatun.mpi.ranks=3")))
                .containsExactly(1);
        assertThat(sizes(Job.java(Two.class).env("GATUN_MPI_SINGLETON", "true")))
                .containsExactly(1);
    }

    @Test
    @Tag("once")
    void underADebuggerTheDebuggedJvmIsTheOnlyRank() {
        String output = Job.java(Two.class)
                .jvmOptions("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0")
                .run()
                .succeeded();

        assertThat(output).contains("Running one rank instead of 2", "0 of 1");
    }

    @Test
    @Tag("once")
    void aToolsCommandLineIsNotRunAgainAndABadCountIsRefused() {
        assertThatThrownBy(() -> Mpi.run(2, _ -> {}))
                .isInstanceOf(MpiException.class)
                .hasMessageContaining("runs a tool or a framework");
        assertThatThrownBy(() ->
                        CompletableFuture.runAsync(() -> Mpi.run(2, _ -> {})).join())
                .hasMessageContaining("runs a tool or a framework");
        assertThatThrownBy(() -> Mpi.run(0, _ -> {})).hasMessageContaining("\"0\" ranks");
        assertThat(Job.java(Two.class)
                        .jvmOptions("-Dgatun.mpi.ranks=many")
                        .run()
                        .output())
                .contains("\"many\" ranks", "a whole number");
    }

    private static List<Integer> sizes(Job job) {
        return job.run()
                .succeeded()
                .lines()
                .map(line -> Integer.valueOf(line.replaceFirst("\\d+ of (\\d+):.*", "$1")))
                .toList();
    }

    static String digest(String[] args) {
        return HexFormat.of().toHexDigits(Arrays.hashCode(args));
    }

    static final class Two {
        public static void main(String[] args) {
            Mpi.run(2, mpi -> {
                System.out.println(mpi.world().rank() + " of " + mpi.world().size() + ": "
                        + System.getProperty("greeting") + " " + digest(args));
            });
        }
    }
}
