/** MPI for Java, on whichever MPI the cluster has. */
@SuppressWarnings("module") // The module that it exports to is built after it.
module io.gatun.mpi {
    requires jdk.management;
    requires static org.jspecify;
    requires transitive io.gatun.loader;
    requires io.gatun.ucx;
    requires jdk.jfr;

    exports io.gatun.mpi;
    exports io.gatun.mpi.internal to
            mpi;
}
