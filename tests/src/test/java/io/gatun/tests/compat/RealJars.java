package io.gatun.tests.compat;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The jars of Open MPI's own Java bindings that {@code GATUN_REAL_MPI_JAR} lists. No package repository has one. */
final class RealJars {
    private RealJars() {}

    static List<Path> orSkip() {
        String listed = System.getenv().getOrDefault("GATUN_REAL_MPI_JAR", "");
        assumeTrue(!listed.isBlank(), "GATUN_REAL_MPI_JAR names no mpi.jar of Open MPI to compare with");
        return Arrays.stream(listed.split(File.pathSeparator, -1)).map(Path::of).toList();
    }
}
