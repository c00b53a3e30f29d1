/** The API of Open MPI's Java bindings, on any MPI. */
module mpi {
    requires static transitive org.jspecify;
    requires transitive io.gatun.mpi;

    exports mpi;
}
