/** MPI for Java, on whichever MPI the cluster has. */
module io.gatun.mpi {
    requires static transitive org.jspecify;
    requires transitive io.gatun.loader;
    requires io.gatun.ucx;
    requires jdk.jfr;

    exports io.gatun.mpi;
}
