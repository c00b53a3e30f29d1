package io.gatun.gen;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.lang.model.SourceVersion;

/** A C function or callback. Each table says what its types are. */
record Signature(String name, String result, List<Parameter> parameters, boolean variadic) {
    record Parameter(String type, String name) {}

    /** Reads the words that {@link #row} wrote, and renames a parameter that Java reserves. */
    static Signature parse(List<String> words) {
        List<Parameter> parameters = new ArrayList<>();
        for (String word : words.subList(2, words.size())) {
            int colon = word.indexOf(':');
            if (colon > 0) {
                String name = word.substring(0, colon);
                parameters.add(
                        new Parameter(word.substring(colon + 1), SourceVersion.isKeyword(name) ? name + "_" : name));
            }
        }
        return new Signature(words.get(0), words.get(1), parameters, words.contains("..."));
    }

    String row() {
        return parameters.stream()
                .map(parameter -> " " + parameter.name() + ":" + parameter.type())
                .collect(Collectors.joining("", name + " " + result, variadic ? " ..." : ""));
    }

    /** One text for each parameter, with commas between. */
    String each(Function<Parameter, String> text) {
        return parameters.stream().map(text).collect(Collectors.joining(", "));
    }

    /** Whether {@code wide} differs from this, and only in passing by value a {@code long} for an {@code int}. */
    boolean widensTo(Signature wide) {
        List<String> from = types();
        List<String> to = wide.types();
        return from.size() == to.size()
                && !from.equals(to)
                && IntStream.range(0, from.size())
                        .allMatch(i -> from.get(i).equals(to.get(i))
                                || (from.get(i).equals("int") && to.get(i).equals("long")));
    }

    /** The result's type, then each parameter's. */
    List<String> types() {
        List<String> types = new ArrayList<>(List.of(result));
        parameters.forEach(parameter -> types.add(parameter.type()));
        return types;
    }
}
