package io.gatun.tests.loading;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.loader.internal.Libc;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.ThreadLevel;
import io.gatun.tests.Job;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MPICH 5 yields after every poll, which makes a small message five times slower. */
@Tag("once")
class YieldTest {
    @ParameterizedTest
    @CsvSource({
        "libmpi.so.12, FUNNELED, 200, 300",
        "libmpi_abi.so.1, SERIALIZED, 200, 300",
        // There a yield lets another thread take the library's lock.
        "libmpi.so.12, MULTIPLE, 1, 1"
    })
    void mpich5YieldsRarelyUnlessThreadsShareIt(String library, String level, int least, int most, @TempDir Path folder)
            throws IOException {
        String output = Job.ranks(2, Waits.class, level)
                .env("GATUN_MPI_LIBRARY", Natives.conda("mpich5") + "/lib/" + library)
                .env(
                        "LD_PRELOAD",
                        Natives.compile("count-yields.c", folder.resolve("libcount.so"))
                                .toString())
                .run()
                .succeeded();

        assertThat(Integer.parseInt(output.strip())).isBetween(least, most);
    }

    static final class Waits {
        public static void main(String[] args) {
            Mpi.run(ThreadLevel.valueOf(args[0]), mpi -> {
                MemorySegment ratio = MemorySegment.ofAddress(Libc.dlsym(Libc.RTLD_DEFAULT, "polls_per_yield"));
                Buf message = Buf.of(new int[1]);
                if (mpi.world().rank() == 0) {
                    Libc.call(ratio, 0, 0, 0);
                    mpi.world().recv(message, 1, 0);
                    System.out.println(Libc.call(ratio, 0, 0, 0));
                } else {
                    Thread.sleep(500);
                    mpi.world().send(message, 0, 0);
                }
            });
        }
    }
}
