/**
 * The API of Open MPI's Java bindings, as a layer over {@link io.gatun.mpi}. Each method is the MPI function of the same
 * name, so MPI's documentation applies.
 *
 * <p>A buffer is a primitive array or a {@link java.nio.Buffer}, and a nonblocking call takes a direct one only. Its
 * data starts at index 0, whatever its position and limit: {@link mpi.MPI#slice(int[], int)} gives an offset. Counts and
 * displacements are in elements of the datatype, unless a method says bytes.
 *
 * <p>A failure goes to the {@link mpi.Errhandler} of its communicator, window or file. By default that ends the job,
 * except for a file.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
