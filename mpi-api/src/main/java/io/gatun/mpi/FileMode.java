package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_MODE_CREATE;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_DELETE_ON_CLOSE;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_EXCL;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_RDONLY;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_RDWR;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_UNIQUE_OPEN;
import static io.gatun.mpi.raw.mpi_h.MPI_MODE_WRONLY;

/** How a file is opened. Exactly one of the first three is needed. */
public enum FileMode {
    /** For reading only. */
    RDONLY,
    /** For writing only. An existing file keeps its contents: {@link MpiFile#setSize} truncates. */
    WRONLY,
    /** For reading and writing. */
    RDWR,
    /** Creates the file if it is missing. */
    CREATE,
    /** With {@link #CREATE}: fails if the file exists. */
    EXCL,
    /** Deletes the file when it is closed. */
    DELETE_ON_CLOSE,
    /** Promises that nothing else has the file open. */
    UNIQUE_OPEN,
    /** Promises that only the shared file pointer is used. */
    SEQUENTIAL,
    /** Starts the file pointers at the end. */
    APPEND;

    int bit() {
        return switch (this) {
            case RDONLY -> MPI_MODE_RDONLY;
            case WRONLY -> MPI_MODE_WRONLY;
            case RDWR -> MPI_MODE_RDWR;
            case CREATE -> MPI_MODE_CREATE;
            case EXCL -> MPI_MODE_EXCL;
            case DELETE_ON_CLOSE -> MPI_MODE_DELETE_ON_CLOSE;
            case UNIQUE_OPEN -> MPI_MODE_UNIQUE_OPEN;
            // MpiFile does these itself, since it works out every offset.
            case SEQUENTIAL, APPEND -> 0;
        };
    }
}
