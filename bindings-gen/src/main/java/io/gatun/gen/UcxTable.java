package io.gatun.gen;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.w3c.dom.Element;

/** Makes UCX's table from its headers. */
final class UcxTable {
    private final Header header;
    private final List<List<String>> symbols = Tables.rows("ucx/symbols.txt");
    private final Map<Element, String> recordNames = new HashMap<>();
    private final StringBuilder table = new StringBuilder(Tables.NOTICE).append("""
            # function|callback NAME RESULT [PARAMETER:TYPE]...
            # struct|union NAME BYTES, and then for each member: field OWNER NAME OFFSET BYTES TYPE
            # typedef NAME TYPE
            # constant NAME TYPE VALUE
            # A type is void, char, short, int, long, double, pointer, a struct's or union's name, or TYPE[LENGTH].
            # What a field declares in place is named OWNER.FIELD.
            """);

    private UcxTable(Path work, Path include) throws IOException {
        header = new Header(work, "ucx/umbrella.h", List.of("-I" + include));
    }

    static String make(Path work, Path oldest, Path newest) throws IOException {
        UcxTable table = new UcxTable(work.resolve("newest"), newest);
        UcxTable old = new UcxTable(work.resolve("oldest"), oldest);
        for (String name : table.listed("function")) {
            if (old.header.find("Function", name).isPresent()
                    && !old.function(name).types().equals(table.function(name).types())) {
                throw new IllegalStateException(name + " has different signatures in " + oldest + " and " + newest);
            }
        }
        return table.text();
    }

    private String text() throws IOException {
        List<String> unlisted = header.externalFunctions().stream()
                .filter(name -> name.startsWith("ucp_") && !symbols.contains(List.of("function", name)))
                .toList();
        if (!unlisted.isEmpty()) {
            throw new IllegalStateException("symbols.txt lacks the functions " + unlisted);
        }
        // A struct goes by its tag if that is listed, and else by its typedef.
        listed("struct").forEach(name -> recordNames.put(declared("Struct", name), name));
        listed("typedef").forEach(name -> recordNames.putIfAbsent(header.canonical(declared("Typedef", name)), name));

        listed("function").forEach(name -> row("function", function(name).row()));
        listed("struct").forEach(name -> record(name, declared("Struct", name)));
        listed("typedef").forEach(name -> typedef(name, header.canonical(declared("Typedef", name))));
        header.evaluate(listed("constant")).forEach((name, value) -> {
            String type = value.pointer() ? "pointer" : value.bytes() == Long.BYTES ? "long" : "int";
            row("constant", name, type, Long.toString(type.equals("int") ? (int) value.bits() : value.bits()));
        });
        return table.toString();
    }

    private Signature function(String name) {
        return header.signature(name, declared("Function", name), this::type);
    }

    private void typedef(String name, Element type) {
        if (header.functionType(type).isPresent()) {
            callback(name, type);
        } else if (isRecord(type) && name.equals(recordNames.get(type))) {
            record(name, type);
        } else {
            row("typedef", name, type(type));
        }
    }

    private void callback(String name, Element pointer) {
        header.functionType(pointer)
                .ifPresent(function -> row(
                        "callback", header.signature(name, function, this::type).row()));
    }

    private void record(String name, Element record) {
        row(record.getTagName().equals("Union") ? "union" : "struct", name, bytes(record, "size"));
        for (String id : record.getAttribute("members").split(" ", -1)) {
            Element field = header.byId(id);
            if (!field.getTagName().equals("Field")) {
                continue;
            }
            if (field.hasAttribute("bits") || field.getAttribute("name").isEmpty()) {
                throw new IllegalStateException("cannot bind a bit field or a nameless member, as in " + name);
            }
            String inner = name + "." + field.getAttribute("name");
            Element type = header.typeOf(field);
            if (isRecord(header.canonical(type)) && recordNames.putIfAbsent(header.canonical(type), inner) == null) {
                record(inner, header.canonical(type));
            } else if (type.getTagName().equals("PointerType")) {
                callback(inner, type);
            }
            row(
                    "field",
                    name,
                    field.getAttribute("name"),
                    bytes(field, "offset"),
                    Long.toString(sizeOf(type)),
                    type(type));
        }
    }

    private String type(Element declared) {
        Element type = header.canonical(declared);
        String name = type.getAttribute("name");
        return switch (type.getTagName()) {
            case "PointerType" -> "pointer";
            case "ArrayType" -> type(header.typeOf(type)) + "[" + length(type) + "]";
            case "Struct", "Union" ->
                Optional.ofNullable(recordNames.get(type))
                        .orElseThrow(() -> new IllegalStateException("symbols.txt lacks struct " + name));
            default -> name.equals("void") || name.equals("double") ? name : integer(type);
        };
    }

    private long sizeOf(Element declared) {
        Element type = header.canonical(declared);
        return type.getTagName().equals("ArrayType")
                ? length(type) * sizeOf(header.typeOf(type))
                : Long.parseLong(bytes(type, "size"));
    }

    private static long length(Element array) {
        return Long.parseLong(array.getAttribute("max")) + 1;
    }

    private static String integer(Element type) {
        String name = type.getAttribute("name");
        if (!type.getTagName().equals("Enumeration") && !name.endsWith("int") && !name.endsWith("char")) {
            throw new IllegalStateException("cannot bind the type " + name);
        }
        return switch (bytes(type, "size")) {
            case "1" -> "char";
            case "2" -> "short";
            case "4" -> "int";
            default -> "long";
        };
    }

    private static boolean isRecord(Element type) {
        return type.getTagName().equals("Struct") || type.getTagName().equals("Union");
    }

    private static String bytes(Element element, String bitsAttribute) {
        return Long.toString(Long.parseLong(element.getAttribute(bitsAttribute)) / Byte.SIZE);
    }

    private List<String> listed(String kind) {
        return symbols.stream()
                .filter(row -> row.getFirst().equals(kind))
                .map(List::getLast)
                .toList();
    }

    private Element declared(String kind, String name) {
        return header.find(kind, name)
                .orElseThrow(() -> new IllegalStateException("UCX's headers do not declare " + name));
    }

    private void row(String... words) {
        table.append(String.join(" ", words)).append('\n');
    }
}
