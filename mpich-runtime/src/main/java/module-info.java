/** Gatun's MPI with an MPICH of its own, for a machine that has none. Its files are resources, which the loader unpacks. */
module io.gatun.mpich {
    requires transitive io.gatun.mpi;
}
