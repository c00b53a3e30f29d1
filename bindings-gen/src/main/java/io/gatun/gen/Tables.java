package io.gatun.gen;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The files of the native-headers module: umbrella headers, symbol lists and ABI tables. */
final class Tables {
    static final String NOTICE = "# Written by scripts/refresh-tables. Do not edit.\n";

    private Tables() {}

    static String text(String name) {
        try (InputStream in = Tables.class.getResourceAsStream("/io/gatun/headers/" + name)) {
            if (in == null) {
                throw new IllegalStateException("native-headers has no file " + name);
            }
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The words of each line that is neither blank nor a comment. */
    static List<List<String>> rows(String name) {
        return text(name)
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(line -> List.of(line.split("\\s+")))
                .toList();
    }
}
