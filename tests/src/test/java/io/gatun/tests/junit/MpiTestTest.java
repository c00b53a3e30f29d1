package io.gatun.tests.junit;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.junit.MpiTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What a passing {@code @MpiTest} is given. */
@Tag("once")
class MpiTestTest {
    private static int beforeAlls;

    private final List<String> calls = new ArrayList<>();

    @TempDir
    Path field;

    @BeforeAll
    static void beforeAll() {
        beforeAlls++;
    }

    @BeforeEach
    void beforeEach(Comm comm) {
        calls.add("before on " + comm.size());
    }

    @AfterEach
    void afterEach() {
        assertThat(calls).endsWith("test");
    }

    @MpiTest(ranks = {1, 3})
    void lifecycleMethodsRunOnTheRanks(Comm comm, Mpi mpi) {
        assertThat(beforeAlls).isOne();
        assertThat(calls).containsExactly("before on " + mpi.world().size());
        assertThat(comm).isNotSameAs(mpi.world());
        calls.add("test");
    }

    @MpiTest
    void allRanksShareATemporaryDirectory(Comm comm, @TempDir Path parameter) throws IOException {
        for (Path directory : List.of(field, parameter)) {
            Files.createFile(directory.resolve("rank" + comm.rank()));
            comm.barrier();
            assertThat(directory.resolve("rank" + (1 - comm.rank()))).exists();
        }
        calls.add("test");
    }

    @MpiTest(ranks = 1, jvmOptions = "-Dtext=a \"b\" : \\c #d", environment = "TEXT=e=f g")
    void optionsAndVariablesArriveAsTheyWereWritten() {
        assertThat(System.getProperty("text")).isEqualTo("a \"b\" : \\c #d");
        assertThat(System.getenv("TEXT")).isEqualTo("e=f g");
        calls.add("test");
        Thread.currentThread().interrupt();
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class Inner {
        private boolean prepared;

        @BeforeAll
        void prepare() {
            prepared = true;
        }

        @MpiTest
        void hasItsOuterInstance(Comm comm) {
            assertThat(prepared).isTrue();
            assertThat(calls).endsWith("before on " + comm.allReduce(1, Op.SUM));
            calls.add("test");
        }
    }
}
