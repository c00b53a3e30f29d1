package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gatun.mpi.Comm;
import io.gatun.mpi.junit.MpiTest;

class PiTest {
    @MpiTest(ranks = {1, 3})
    void everyRankGetsPi(Comm comm) {
        assertEquals(Math.PI, Pi.integrate(comm, 10_000), 1e-8);
    }
}
