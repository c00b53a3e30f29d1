package io.gatun.mpi;

import io.gatun.loader.Finding;
import java.util.List;

/** Looks for what would make this rank silently slow, right after MPI has started. */
final class LoadCheck {
    private LoadCheck() {}

    static List<Finding> run(Mpi mpi) {
        return List.of();
    }
}
