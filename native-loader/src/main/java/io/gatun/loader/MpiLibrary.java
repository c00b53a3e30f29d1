package io.gatun.loader;

import io.gatun.loader.internal.library.BundledMpi;
import java.nio.file.Path;

/**
 * An MPI library that has been loaded.
 *
 * @param path the shared library
 * @param abi its binary interface
 * @param vendor such as {@code Open MPI}, {@code MPICH}, {@code Intel MPI}, {@code MVAPICH} or {@code Cray MPICH}
 * @param version the vendor's version, such as {@code 5.0.11}, or {@code unknown}
 * @param description the whole text of {@code MPI_Get_library_version}
 */
public record MpiLibrary(Path path, MpiAbi abi, String vendor, String version, String description) {
    /** {@return whether it is the MPI of {@code gatun-mpich}, and not one that is installed} */
    public boolean isBundled() {
        return BundledMpi.is(path);
    }

    /** Returns the vendor and version, such as {@code Open MPI 5.0.11} or {@code MPICH 5.0.2 (bundled)}. */
    @Override
    public String toString() {
        return vendor + " " + version + (isBundled() ? " (bundled)" : "");
    }
}
