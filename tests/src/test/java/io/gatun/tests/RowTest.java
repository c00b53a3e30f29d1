package io.gatun.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.loader.MpiLibrary;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.junit.MpiTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A row's tests mean nothing unless they ran on that row's library. */
class RowTest {
    @MpiTest(ranks = {1, 2, 3})
    void theRanksLoadedTheLibraryAndAbiOfTheRow(Mpi mpi, Comm comm) throws IOException {
        assertThat(comm.allReduce(1, Op.SUM)).isEqualTo(comm.size());
        Skip.when(System.getenv("GATUN_TEST_LIBRARY") == null, "this row expects no particular library");
        MpiLibrary library = mpi.library();
        Path expected = Path.of(System.getenv("GATUN_MPI_LIBRARY")).toRealPath();

        assertThat(library.toString()).startsWith(System.getenv("GATUN_TEST_LIBRARY"));
        assertThat(library.abi().name()).isEqualTo(System.getenv("GATUN_TEST_ABI"));
        assertThat(library.path().toRealPath()).isEqualTo(expected);
        assertThat(Files.readString(Path.of("/proc/self/maps"))).contains(expected.toString());
    }
}
