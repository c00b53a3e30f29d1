package io.gatun.gen;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;

/** An umbrella header over one installed library: declarations from castxml, and macros from the C compiler. */
final class Header {
    private static final Pattern MACRO = Pattern.compile("^#define (\\w+) ", Pattern.MULTILINE);
    private static final Set<String> SUGAR = Set.of("Typedef", "CvQualifiedType", "ElaboratedType");

    /** The value of a constant expression, with the size and the class of its C type. */
    record Value(long bits, int bytes, boolean pointer) {}

    private final Path work;
    private final String source;
    private final List<String> flags;
    private final Map<String, Element> byId = new HashMap<>();
    private final Map<String, Element> byKindAndName = new HashMap<>();
    private final Set<String> macros;

    /** Reads {@code umbrella}, a file of native-headers, keeping scratch files in the folder {@code work}. */
    Header(Path work, String umbrella, List<String> flags) throws IOException {
        this.work = Files.createDirectories(work);
        this.source = Tables.text(umbrella);
        this.flags = flags;
        Path xml = work.resolve("header.xml");
        compile("", "castxml", "--castxml-output=1", "-w", "-o", xml.toString());
        for (Element element : children(parse(xml))) {
            byId.put(element.getAttribute("id"), element);
            byKindAndName.put(element.getTagName() + " " + element.getAttribute("name"), element);
            for (Element value : children(element, "EnumValue")) {
                byKindAndName.put("EnumValue " + value.getAttribute("name"), value);
            }
        }
        macros = MACRO.matcher(compile("", "gcc", "-E", "-dM"))
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toSet());
    }

    /** Finds a declaration by castxml's kind, such as {@code Function} or {@code Typedef}, and its name. */
    Optional<Element> find(String kind, String name) {
        return Optional.ofNullable(byKindAndName.get(kind + " " + name));
    }

    /** The names of the functions that a library exports, as against inline ones. */
    List<String> externalFunctions() {
        return byId.values().stream()
                .filter(element -> element.getTagName().equals("Function") && !element.hasAttribute("inline"))
                .map(element -> element.getAttribute("name"))
                .sorted()
                .toList();
    }

    boolean defines(String constant) {
        return macros.contains(constant)
                || find("EnumValue", constant).isPresent()
                || find("Variable", constant).isPresent();
    }

    Element byId(String id) {
        return Optional.ofNullable(byId.get(id)).orElseThrow();
    }

    /** The type of a variable, field or argument, or what a typedef, pointer or array is of. */
    Element typeOf(Element element) {
        return byId(element.getAttribute("type"));
    }

    /** The type beneath all typedefs and qualifiers. */
    Element canonical(Element type) {
        return SUGAR.contains(type.getTagName()) ? canonical(typeOf(type)) : type;
    }

    /** The function type that this type is or points to. */
    Optional<Element> functionType(Element type) {
        Element bare = canonical(type);
        return Optional.of(bare.getTagName().equals("PointerType") ? canonical(typeOf(bare)) : bare)
                .filter(target -> target.getTagName().equals("FunctionType"));
    }

    /** The signature of a function or function type, with each type named by {@code naming}. */
    Signature signature(String name, Element function, Function<Element, String> naming) {
        List<Signature.Parameter> parameters = new ArrayList<>();
        for (Element argument : children(function, "Argument")) {
            String given = argument.getAttribute("name");
            parameters.add(new Signature.Parameter(
                    naming.apply(typeOf(argument)), given.isEmpty() ? "x" + parameters.size() : given));
        }
        return new Signature(
                name,
                naming.apply(byId(function.getAttribute("returns"))),
                parameters,
                !children(function, "Ellipsis").isEmpty());
    }

    /** What the preprocessor makes of each name. */
    Map<String, String> expand(List<String> names) throws IOException {
        String marker = "gatun_expansion ";
        String lines = names.stream().map(name -> marker + name + "\n").collect(Collectors.joining());
        List<String> parts = List.of(compile(lines, "gcc", "-E", "-P").split(marker, -1));
        Map<String, String> expansions = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            expansions.put(names.get(i), parts.get(i + 1).strip());
        }
        return expansions;
    }

    /** Compiles and runs a probe that prints each expression. None may need the library itself. */
    Map<String, Value> evaluate(List<String> expressions) throws IOException {
        String probe = expressions.stream()
                .map(expression -> "  SHOW(" + expression + ");\n")
                .collect(Collectors.joining("", """
                        #include <stddef.h>
                        #include <stdio.h>
                        #define SHOW(x) printf("%ld %zu %d\\n", (long) (x), sizeof(x), \\
                            __builtin_classify_type(x) == __builtin_classify_type((void *) 0))
                        int main(void) {
                        """, "}\n"));
        String program = work.resolve("probe").toString();
        compile(probe, "gcc", "-w", "-o", program);
        List<String> lines = Command.run(List.of(program)).lines().toList();
        Map<String, Value> values = new LinkedHashMap<>();
        for (int i = 0; i < expressions.size(); i++) {
            String[] words = lines.get(i).split(" ", -1);
            values.put(
                    expressions.get(i),
                    new Value(Long.parseLong(words[0]), Integer.parseInt(words[1]), words[2].equals("1")));
        }
        return values;
    }

    private static List<Element> children(Element parent, String kind) {
        return children(parent).stream()
                .filter(child -> child.getTagName().equals(kind))
                .toList();
    }

    private static List<Element> children(Element parent) {
        List<Element> children = new ArrayList<>();
        for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
            if (node instanceof Element element) {
                children.add(element);
            }
        }
        return children;
    }

    private String compile(String afterHeader, String... tool) throws IOException {
        List<String> command = new ArrayList<>(List.of(tool));
        command.addAll(flags);
        command.add(
                Files.writeString(work.resolve("probe.c"), source + afterHeader).toString());
        return Command.run(command);
    }

    private static Element parse(Path xml) throws IOException {
        try {
            return DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .parse(xml.toFile())
                    .getDocumentElement();
        } catch (ParserConfigurationException | SAXException e) {
            throw new IOException("cannot read castxml's output " + xml, e);
        }
    }
}
