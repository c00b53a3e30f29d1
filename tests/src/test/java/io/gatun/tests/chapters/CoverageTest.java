package io.gatun.tests.chapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Member;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds the facade to MPI's C interface. {@code -Dgatun.refresh=true} writes the reference page anew. */
@Tag("once")
class CoverageTest {
    private static final Path PAGE = Path.of("../docs/mpi-reference.md");

    private record Row(String chapter, String function, String member, String note) {
        static Row parse(String chapter, String line) {
            String[] words = line.split(" ", 2);
            if (words[1].startsWith("- ")) {
                return new Row(chapter, words[0], "", words[1].substring(2));
            }
            String[] parts = words[1].split("; ", 2);
            return new Row(chapter, words[0], parts[0], parts.length > 1 ? parts[1] : "");
        }
    }

    @Test
    void everyFunctionIsOfferedOrExcusedOnce() throws IOException {
        Set<String> all = origins().keySet();
        assertThat(all).hasSizeGreaterThan(600);
        List<String> plain = all.stream()
                .filter(name -> !(name.endsWith("_c") && all.contains(name.substring(0, name.length() - 2))))
                .toList();
        assertThat(rows()).extracting(Row::function).containsExactlyInAnyOrderElementsOf(plain);
        assertThat(rows()).noneMatch(row -> row.member.isEmpty() && row.note.isBlank());
    }

    @Test
    void everyMemberIsPublic() throws Exception {
        for (Row row : rows()) {
            if (row.member.isEmpty()) {
                continue;
            }
            int dot = row.member.lastIndexOf('.');
            String owner = row.member.substring(0, dot);
            Class<?> type =
                    Class.forName(owner.startsWith("java.") ? owner : "io.gatun.mpi." + owner.replace('.', '$'));
            assertTrue(java.lang.reflect.Modifier.isPublic(type.getModifiers()), owner);
            assertThat(Stream.<Member>concat(Stream.of(type.getMethods()), Stream.of(type.getFields()))
                            .map(Member::getName))
                    .as(row.function)
                    .contains(row.member.substring(dot + 1));
        }
    }

    @Test
    void theReferencePageIsCurrent() throws IOException {
        if (Boolean.getBoolean("gatun.refresh")) {
            Files.writeString(PAGE, page());
        }
        assertThat(Files.readString(PAGE))
                .as("run this test with -Dgatun.refresh=true")
                .isEqualTo(page());
    }

    private static String page() throws IOException {
        Map<String, String> origins = origins();
        List<Row> rows = rows();
        StringBuilder page = new StringBuilder("""
                # The index of C functions

                This page lists every function of MPI 5.0's C interface, and of the ULFM and GPU extensions. %d of them have a
                Java method, and for the other %d the table says why not. Counts are `long`, so each method also stands for its
                function's `_c` form.

                "Since" is the version of MPI that introduced the C function. If your library lacks a function that a method needs,
                the method throws `UnsupportedOperationException`. You can ask in advance with `mpi.supports("MPI_Psend_init")`.
                A note such as "not called on Open MPI" means that the method works there, but uses other C functions to avoid
                [a bug in the library](library-bugs.md#files).

                <!-- CoverageTest makes this page from mpi-functions.txt in the tests module. -->
                """.formatted(
                        rows.stream().filter(row -> !row.member.isEmpty()).count(),
                        rows.stream().filter(row -> row.member.isEmpty()).count()));
        String chapter = "";
        for (Row row : rows) {
            if (!row.chapter.equals(chapter)) {
                chapter = row.chapter;
                page.append("\n## %s\n\n| C | since | Java |\n|---|---|---|\n".formatted(chapter));
            }
            String java = row.member.isEmpty()
                    ? "None. " + row.note
                    : "`" + row.member.replaceFirst("^[a-z.]+", "") + "`"
                            + (row.note.isEmpty() ? "" : " (" + row.note + ")");
            page.append("| `%s` | %s | %s |\n".formatted(row.function, origins.get(row.function), java));
        }
        return page.toString();
    }

    private static Map<String, String> origins() throws IOException {
        return lines("/io/gatun/headers/mpi/functions.txt").stream()
                .map(line -> line.split(" "))
                .collect(Collectors.toMap(words -> words[0], words -> words[1]));
    }

    private static List<Row> rows() throws IOException {
        List<Row> rows = new ArrayList<>();
        String chapter = "";
        for (String line : lines("mpi-functions.txt")) {
            if (line.startsWith("[")) {
                chapter = line.substring(1, line.length() - 1);
            } else {
                rows.add(Row.parse(chapter, line));
            }
        }
        return rows;
    }

    private static List<String> lines(String resource) throws IOException {
        try (InputStream in = CoverageTest.class.getResourceAsStream(resource)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .toList();
        }
    }
}
