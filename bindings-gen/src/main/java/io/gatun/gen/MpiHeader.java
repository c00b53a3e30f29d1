package io.gatun.gen;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.w3c.dom.Element;

/** What one version of one MPI library's header says, in the terms of the tables. */
final class MpiHeader {
    /** The handles that are an {@code int} in MPICH's ABI. */
    static final List<String> HANDLES = List.of(
            "MPI_Comm",
            "MPI_Datatype",
            "MPI_Errhandler",
            "MPI_Group",
            "MPI_Info",
            "MPI_Message",
            "MPI_Op",
            "MPI_Request",
            "MPI_Session",
            "MPI_Win");

    /** The handles that are a pointer in every ABI. */
    static final List<String> POINTER_HANDLES = List.of(
            "MPI_File",
            "MPI_T_cvar_handle",
            "MPI_T_enum",
            "MPI_T_event_instance",
            "MPI_T_event_registration",
            "MPI_T_pvar_handle",
            "MPI_T_pvar_session");

    private static final Pattern WORD = Pattern.compile("\\b[A-Za-z_]\\w*");

    /** A value is a number, {@code &symbol} for a symbol's address, or {@code *symbol} for the pointer stored there. */
    record Constant(String type, String value) {}

    private final Header header;
    private final String label;

    MpiHeader(Path work, Path include, boolean standardAbi) throws IOException {
        header = new Header(
                work, "mpi/umbrella.h", List.of("-I" + include, (standardAbi ? "-D" : "-U") + "GATUN_STANDARD_ABI"));
        label = include + (standardAbi ? "/mpi_abi.h" : "/mpi.h");
    }

    List<String> functions() {
        return header.externalFunctions();
    }

    Optional<Signature> function(String name) {
        return header.find("Function", name).map(function -> header.signature(name, function, this::type));
    }

    Optional<Signature> callback(String name) {
        return header.find("Typedef", name)
                .flatMap(header::functionType)
                .map(function -> header.signature(name, function, this::type));
    }

    /** Those of {@code names} that this header has. */
    Map<String, Constant> constants(List<String> names) throws IOException {
        Map<String, String> expansions =
                header.expand(names.stream().filter(header::defines).toList());
        Map<String, Header.Value> numbers = header.evaluate(expansions.entrySet().stream()
                .filter(entry -> symbol(entry.getValue()).isEmpty())
                .map(Map.Entry::getKey)
                .toList());
        Map<String, Constant> constants = new LinkedHashMap<>();
        expansions.forEach((name, text) -> {
            Optional<String> handle =
                    words(text).stream().filter(MpiHeader::isHandle).findFirst();
            Header.Value number = numbers.get(name);
            String plain = number == null || number.pointer() ? "pointer" : number.bytes() == 8 ? "long" : "int";
            String value = number == null ? symbol(text).orElseThrow() : Long.toString(number.bits());
            constants.put(name, new Constant(handle.orElse(plain), value));
        });
        return constants;
    }

    /** The sizes and offsets that Java needs, under the names that it gives them. */
    Map<String, Long> layout() throws IOException {
        Map<String, String> expressions = new LinkedHashMap<>();
        expressions.put("HANDLE_BYTES", "sizeof(MPI_Comm)");
        expressions.put("STATUS_BYTES", "sizeof(MPI_Status)");
        for (String field : List.of("SOURCE", "TAG", "ERROR")) {
            expressions.put("STATUS_" + field, "offsetof(MPI_Status, MPI_" + field + ")");
        }
        List<Header.Value> values =
                List.copyOf(header.evaluate(List.copyOf(expressions.values())).values());
        Map<String, Long> layout = new LinkedHashMap<>();
        expressions
                .keySet()
                .forEach(name -> layout.put(name, values.get(layout.size()).bits()));
        requireWidth(HANDLES, values.getFirst().bits());
        requireWidth(POINTER_HANDLES, Long.BYTES);
        requireWidth(List.of("MPI_Aint", "MPI_Count", "MPI_Offset"), Long.BYTES);
        return layout;
    }

    @Override
    public String toString() {
        return label;
    }

    private void requireWidth(List<String> types, long bytes) {
        for (String name : types) {
            header.find("Typedef", name).map(header::canonical).ifPresent(type -> {
                if (Long.parseLong(type.getAttribute("size")) != bytes * Byte.SIZE) {
                    throw new IllegalStateException(name + " is not " + bytes + " bytes wide in " + label);
                }
            });
        }
    }

    private Optional<String> symbol(String expansion) {
        for (String word : words(expansion)) {
            if (header.find("Function", word).isPresent()) {
                return Optional.of("&" + word);
            }
            if (header.find("Variable", word).isPresent()) {
                return Optional.of((expansion.contains("&") ? "&" : "*") + word);
            }
        }
        return Optional.empty();
    }

    private String type(Element type) {
        String name = type.getAttribute("name");
        return switch (type.getTagName()) {
            case "Typedef" -> isHandle(name) ? name : type(header.typeOf(type));
            case "CvQualifiedType", "ElaboratedType" -> type(header.typeOf(type));
            case "PointerType", "ArrayType" -> pointerTo(header.typeOf(type));
            case "FunctionType" -> "pointer";
            case "Enumeration" -> "int";
            default ->
                switch (name) {
                    case "void", "int", "double" -> name;
                    case "long int", "long long int" -> "long";
                    default -> throw new IllegalStateException("cannot bind the type " + name + " in " + label);
                };
        };
    }

    private String pointerTo(Element type) {
        String name = type.getAttribute("name");
        return switch (type.getTagName()) {
            case "Typedef", "CvQualifiedType" -> isHandle(name) ? "pointer" : pointerTo(header.typeOf(type));
            case "FundamentalType" -> name.equals("int") ? "int*" : name.endsWith("long int") ? "long*" : "pointer";
            default -> "pointer";
        };
    }

    static boolean isHandle(String name) {
        return HANDLES.contains(name) || POINTER_HANDLES.contains(name);
    }

    private static List<String> words(String text) {
        return WORD.matcher(text).results().map(MatchResult::group).toList();
    }
}
