package io.gatun.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "classpath", description = "Prints the class path that a program needs to use Gatun.")
final class ClasspathCommand implements Runnable {
    @Option(names = "--compat", description = "Adds package mpi, the API of Open MPI's Java bindings.")
    boolean compat;

    @Override
    public void run() {
        List<String> jars = new ArrayList<>(ClassPath.libraries(compat));
        jars.addAll(ClassPath.bundledMpi());
        System.out.println(ClassPath.join(jars));
    }
}
