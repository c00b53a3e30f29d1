package io.gatun.tests.raw;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.tests.Skip;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A library's real header, and a C compiler to ask about it. It shares no code with the generator. */
final class CHeader {
    static final String NATIVE = "gcc";
    static final String AARCH64 = "aarch64-linux-gnu-gcc";

    /** The claims that are false, and those that do not compile because they name something that the header lacks. */
    record Verdict(Set<String> wrong, Set<String> unknown) {}

    private final Path work;
    private final Path include;
    private final String source;

    CHeader(Path work, Path include, String required, String source) {
        requireInstalled(include.resolve(required));
        this.work = work;
        this.include = include;
        this.source = source + "#include <stddef.h>\n";
    }

    /** The text of a file in native-headers. */
    static String resource(String name) throws IOException {
        try (InputStream in = CHeader.class.getResourceAsStream("/io/gatun/headers/" + name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Every word in the header's declarations and macros. */
    Set<String> words() throws Exception {
        return Pattern.compile("\\w+")
                .matcher(compile(NATIVE, "", "-E", "-dD", "-P"))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }

    Path sharedLibrary(String code) throws Exception {
        Path library = work.resolve("libprobe.so");
        assertThat(compile(NATIVE, code, "-shared", "-fPIC", "-o", library.toString()))
                .isEmpty();
        return library;
    }

    /** Has the compiler judge constant expressions. Nothing runs, so it may be a cross-compiler. */
    Verdict judge(String compiler, List<String> claims) throws Exception {
        String code = claims.stream()
                .map(claim -> "_Static_assert(" + claim + ", \"\");\n")
                .collect(Collectors.joining("", "#line 1 \"claims\"\n", ""));
        Verdict verdict = new Verdict(new TreeSet<>(), new TreeSet<>());
        String output = compile(compiler, code, "-fsyntax-only", "-ftrack-macro-expansion=0");
        for (String line : output.lines().filter(l -> l.contains("error: ")).toList()) {
            assertThat(line).startsWith("claims:");
            String claim = claims.get(Integer.parseInt(line.split(":", -1)[1]) - 1);
            (line.contains("static assertion failed") ? verdict.wrong() : verdict.unknown()).add(claim);
        }
        verdict.wrong().removeAll(verdict.unknown()); // The compiler guesses at an unknown type, and may go on.
        return verdict;
    }

    private String compile(String compiler, String code, String... options) throws Exception {
        requireInstalled(Path.of("/usr/bin", compiler));
        List<String> command = new ArrayList<>(List.of("/usr/bin/" + compiler, "-w", "-I" + include));
        command.addAll(List.of(options));
        command.add(Files.writeString(work.resolve("probe.c"), source + code).toString());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor() == 0 || output.contains("error: "))
                .as(output)
                .isTrue();
        return output;
    }

    private static void requireInstalled(Path file) {
        Skip.unlessInstalled(Files.exists(file), file.toString());
    }
}
