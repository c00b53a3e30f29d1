/** JUnit tests that run on several MPI ranks: see {@link io.gatun.mpi.junit.MpiTest}. */
module io.gatun.mpi.junit {
    requires transitive io.gatun.mpi;
    requires transitive org.junit.jupiter.api;
    requires static org.jspecify;

    exports io.gatun.mpi.junit;

    opens io.gatun.mpi.junit to
            org.junit.platform.commons;
}
