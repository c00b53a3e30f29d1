package io.gatun.tests.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Diagnosis;
import io.gatun.mpi.GlobalClock;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.Op;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.command.Cli.Doctor;
import io.gatun.tests.loading.Namespaces;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The doctor, and the same checks from the library, on each MPI. */
class DoctorTest {
    @Test
    void aHealthyJobHasNoFinding() {
        Cli.requireTwoCores();
        Doctor doctor = Doctor.of(Cli.gatun("doctor", "-n", "2", "--map-by", "core", "--json"));

        assertThat(doctor.ids()).as("%s", doctor).isEmpty();
        assertThat(doctor.status()).isZero();
        assertThat(doctor.facts("MPI"))
                .singleElement()
                .asString()
                .startsWith("0-1: " + System.getenv().getOrDefault("GATUN_TEST_LIBRARY", ""));
        assertThat(doctor.facts("Transport")).singleElement().asString().doesNotContain("unknown");
        assertThat(doctor.facts("Map")).singleElement().asString().containsPattern("(?s)\\[0\\b.*\\b1[ \\]]");
    }

    @Test
    void aJobAcrossTwoHostsShowsTheShiftedClockAndTheRankThatDiffers(@TempDir Path folder) {
        Namespaces.require();
        Doctor doctor = Doctor.of(Cli.under(
                Cli.setting("with-two-hosts", folder), "doctor", "-n", "2", "--host", "alpha:1,beta:1", "--json"));

        assertThat(doctor.ids()).as("%s", doctor).containsExactly("ranks-differ");
        assertThat(doctor.status()).isEqualTo(1);
        assertThat(doctor.finding("ranks-differ"))
                .contains("Rank 1 differs from the rest in Settings", "UCX_LOG_LEVEL=error");
        assertThat(doctor.facts("Ranks")).containsExactly("0-1: 2 on 2 hosts: alpha, beta");
        assertThat(doctor.facts("Ping-pong")).singleElement().asString().endsWith("to rank 1 on beta");
        String[] clock = doctor.facts("Clock")
                .getLast()
                .replaceAll("1: .* by (\\S+) s .* within (\\d+) us", "$1 $2")
                .split(" ", -1);
        assertThat(Double.parseDouble(clock[0])).isCloseTo(1000, within((Double.parseDouble(clock[1]) + 1) / 1e6));
    }

    @MpiTest(ranks = {1, 3})
    void theGlobalClockIsRankZerosWithinItsBound(Comm comm) {
        GlobalClock clock = GlobalClock.synchronize(comm);

        // On one host the true answer is known: all ranks share System.nanoTime.
        long before = System.nanoTime();
        double now = clock.now();
        double local = Mpi.wtime();
        long after = System.nanoTime();
        double[] origin = {before / 1e9 - local, after / 1e9 - local};
        comm.bcast(Buf.of(origin), 0);
        double slack = clock.errorBound() + 1e-6;

        assertThat(now).isBetween(before / 1e9 - origin[1] - slack, after / 1e9 - origin[0] + slack);
        assertThat(local - now).isCloseTo(clock.offset(), within((after - before) / 1e9 + 1e-6));
        assertThat(clock.errorBound() == 0).isEqualTo(comm.rank() == 0);
    }

    @MpiTest(ranks = 3)
    void everyRankGetsTheSameDiagnosisAndLikeRanksShareAnEntry(Comm comm, Mpi mpi) {
        long handles = mpi.openHandles();

        Diagnosis diagnosis = Diagnosis.of(mpi);

        int hash = diagnosis.toString().hashCode();
        assertThat(comm.allReduce(hash, Op.MIN)).isEqualTo(comm.allReduce(hash, Op.MAX));
        assertThat(diagnosis.facts())
                .filteredOn(fact -> fact.name().equals("MPI"))
                .extracting(Diagnosis.Fact::ranks)
                .containsExactly("0-2");
        assertThat(mpi.openHandles()).isEqualTo(handles);
    }

    @MpiTest(ranks = 1)
    void anUnmetRequirementIsNamed(Mpi mpi) {
        mpi.require();

        assertThatThrownBy(() -> mpi.require("thread-multiple", "mxm", "rc_nonsense"))
                .isInstanceOf(MpiException.class)
                .hasMessageContainingAll("ThreadLevel.MULTIPLE", "mxm: " + mpi.library() + " uses", "rc_nonsense: ");
    }
}
