package io.gatun.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "classpath", description = "Prints the class path that a program needs to use Gatun.")
final class ClasspathCommand implements Runnable {
    @Option(names = "--compat", description = "Adds package mpi, the API of Open MPI's Java bindings.")
    boolean compat;

    @Override
    public void run() {
        System.out.println(ClassPath.join(ClassPath.libraries(compat)));
    }
}
