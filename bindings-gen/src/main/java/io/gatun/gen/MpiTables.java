package io.gatun.gen;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Makes MPI's tables from headers, and refuses where one table cannot serve every version. */
final class MpiTables {
    static final String ABSENT = "absent";

    /** The oldest and the newest supported header of an ABI. */
    record Versions(MpiHeader oldest, MpiHeader newest) {}

    private final List<List<String>> constants = Tables.rows("mpi/constants.txt");
    private final List<String> constantNames =
            constants.stream().map(List::getFirst).toList();
    private final Map<String, String> constantTypes = new HashMap<>();
    private final List<MpiHeader> headers = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();

    private MpiTables() {}

    /** The text of each table by its file name. The first ABI that has a symbol decides its signature or type. */
    static Map<String, String> make(Map<String, Versions> abis) throws IOException {
        MpiTables maker = new MpiTables();
        Map<String, String> tables = new LinkedHashMap<>();
        for (Map.Entry<String, Versions> abi : abis.entrySet()) {
            tables.put("mpi/" + abi.getKey() + ".table", maker.abi(abi.getValue()));
        }
        tables.put("mpi/signatures.table", maker.signatures());
        if (!maker.problems.isEmpty()) {
            throw new IllegalStateException(String.join("\n", maker.problems));
        }
        return tables;
    }

    private String abi(Versions versions) throws IOException {
        headers.addAll(List.of(versions.newest(), versions.oldest()));
        StringBuilder table = new StringBuilder(Tables.NOTICE).append("""
                # layout NAME BYTES
                # constant NAME VALUE [FUNCTION VALUE-IN-A-LIBRARY-WITHOUT-THAT-FUNCTION]
                # A value is a number, &symbol (its address) or *symbol (the pointer stored there).
                """);
        Map<String, Long> layout = versions.newest().layout();
        if (!layout.equals(versions.oldest().layout())) {
            problems.add("layouts differ between " + versions.oldest() + " and " + versions.newest());
        }
        layout.forEach((name, bytes) -> table.append("layout " + name + " " + bytes + "\n"));

        Map<String, MpiHeader.Constant> newest = versions.newest().constants(constantNames);
        Map<String, MpiHeader.Constant> oldest = versions.oldest().constants(constantNames);
        for (List<String> row : constants) {
            String name = row.getFirst();
            MpiHeader.Constant constant = newest.get(name);
            if (constant == null) {
                continue;
            }
            constantTypes.putIfAbsent(name, constant.type());
            String old = Optional.ofNullable(oldest.get(name))
                    .map(MpiHeader.Constant::value)
                    .orElse(ABSENT);
            table.append("constant " + name + " " + constant.value());
            if (row.size() > 1 && versions.newest().function(row.get(1)).isPresent()) {
                boolean oldHasFunction = versions.oldest().function(row.get(1)).isPresent();
                boolean same = old.equals(constant.value());
                if (oldHasFunction && !same) {
                    problems.add(row.get(1) + " does not tell the versions of " + name + " apart");
                }
                // Where even the oldest header has the function, libraries older than it lack the constant.
                if (oldHasFunction || !same) {
                    table.append(" " + row.get(1) + " " + (oldHasFunction ? ABSENT : old));
                }
            } else if (!old.equals(constant.value())) {
                problems.add("%s is %s in %s but %s in %s: in constants.txt, name a function that came with the change"
                        .formatted(name, old, versions.oldest(), constant.value(), versions.newest()));
            }
            table.append('\n');
        }
        return table.toString();
    }

    private String signatures() {
        StringBuilder table = new StringBuilder(Tables.NOTICE).append("""
                # function|callback NAME RESULT [PARAMETER:TYPE]... [...]
                # constant NAME TYPE
                # A type is void, int, long, double, int*, long*, pointer (to anything else), or a handle's C name.
                """);
        for (List<String> row : Tables.rows("mpi/functions.txt")) {
            String name = row.getFirst();
            agreed(name, header -> header.function(name).or(() -> header.function(row.getLast())))
                    .ifPresent(signature -> table.append("function " + signature.row() + "\n"));
        }
        Set<String> listed =
                Tables.rows("mpi/functions.txt").stream().map(List::getFirst).collect(Collectors.toSet());
        headers.getFirst().functions().stream()
                .filter(name -> name.startsWith("MPI_") && !listed.contains(name))
                .forEach(name -> problems.add("functions.txt lacks " + name + " of " + headers.getFirst()));
        for (List<String> row : Tables.rows("mpi/callbacks.txt")) {
            agreed(row.getFirst(), header -> header.callback(row.getFirst()))
                    .ifPresent(signature -> table.append("callback " + signature.row() + "\n"));
        }
        for (String name : constantNames) {
            String type = constantTypes.get(name);
            if (type == null) {
                problems.add("no header defines " + name);
            }
            table.append("constant " + name + " " + type + "\n");
        }
        return table.toString();
    }

    private Optional<Signature> agreed(String name, Function<MpiHeader, Optional<Signature>> lookup) {
        Optional<Signature> first =
                headers.stream().flatMap(lookup.andThen(Optional::stream)).findFirst();
        if (first.isEmpty()) {
            problems.add("no header declares " + name);
            return first;
        }
        for (MpiHeader header : headers) {
            lookup.apply(header)
                    .filter(other -> !other.types().equals(first.get().types()))
                    .ifPresent(other -> problems.add(header + " has " + other.row() + ", not "
                            + first.get().row()));
        }
        return first;
    }
}
