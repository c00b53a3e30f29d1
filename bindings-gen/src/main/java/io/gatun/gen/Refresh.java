package io.gatun.gen;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Headers to ABI tables. {@code scripts/refresh-tables} runs it. */
public final class Refresh {
    private Refresh() {}

    /** Takes an output folder, a scratch folder, and the oldest and newest include folders of Open MPI, MPICH and UCX. */
    public static void main(String[] args) throws IOException {
        Path out = Path.of(args[0]);
        Path work = Path.of(args[1]);
        MpiHeader standard = new MpiHeader(work.resolve("standard"), Path.of(args[5]), true);
        Map<String, MpiTables.Versions> abis = new LinkedHashMap<>();
        abis.put("standard", new MpiTables.Versions(standard, standard));
        abis.put("open-mpi", versions(work.resolve("open-mpi"), args[2], args[3]));
        abis.put("mpich", versions(work.resolve("mpich"), args[4], args[5]));

        Map<String, String> tables = new LinkedHashMap<>(MpiTables.make(abis));
        tables.put("ucx/ucp.table", UcxTable.make(work.resolve("ucx"), Path.of(args[6]), Path.of(args[7])));
        for (Map.Entry<String, String> table : tables.entrySet()) {
            Path file = out.resolve(table.getKey());
            Files.createDirectories(file.getParent());
            Files.writeString(file, table.getValue());
        }
    }

    private static MpiTables.Versions versions(Path work, String oldest, String newest) throws IOException {
        return new MpiTables.Versions(
                new MpiHeader(work.resolve("oldest"), Path.of(oldest), false),
                new MpiHeader(work.resolve("newest"), Path.of(newest), false));
    }
}
