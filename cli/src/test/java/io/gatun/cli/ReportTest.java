package io.gatun.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.loader.Finding;
import io.gatun.mpi.Diagnosis;
import io.gatun.mpi.Diagnosis.Fact;
import io.gatun.mpi.Diagnosis.Problem;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportTest {
    @Test
    void aThousandLikeRanksTakeOneLineAndTheOddOneIsNamed() {
        Diagnosis diagnosis = new Diagnosis(
                1000,
                List.of(
                        new Fact("Libraries", "MPI", "MPICH 5", "0-999"),
                        new Fact("Node", "RDMA", "up", "0-16,18-999"),
                        new Fact("Node", "RDMA", "down", "17")),
                List.of(new Problem(new Finding("an-id", Finding.Severity.WARNING, "Slow.", "this", "that"), "17")));

        assertThat(Report.text(diagnosis)).isEqualTo("""
                Libraries
                  MPI            MPICH 5
                Node
                  RDMA           ranks 0-16,18-999: up
                                 rank 17: down

                warning on rank 17: Slow. [an-id]
                  seen: this
                  fix:  that
                """);
    }

    @Test
    void aThousandUnlikeRanksAreCutShortInTextButNotInJson() {
        List<Fact> clocks = IntStream.range(0, 1000)
                .mapToObj(rank -> new Fact("Job", "Clock", rank + " s", Integer.toString(rank)))
                .toList();
        Diagnosis diagnosis = new Diagnosis(1000, clocks, List.of());

        assertThat(Report.text(diagnosis))
                .hasLineCount(8)
                .contains("and 996 more")
                .endsWith("No problem was found.\n");
        assertThat(Report.json(diagnosis)).contains("\"healthy\": true", "\"999 s\"");
    }
}
