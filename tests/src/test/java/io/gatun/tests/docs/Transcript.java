package io.gatun.tests.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@code console} block: the commands after {@code $}, and the lines that they print. {@code ...} is any text. */
record Transcript(Page.Block block) {
    private static final String PROMPT = "$ ";

    String script() {
        return block.text()
                .lines()
                .filter(line -> line.startsWith(PROMPT))
                .map(line -> line.substring(PROMPT.length()))
                .collect(Collectors.joining("\n"));
    }

    boolean fails() {
        return block.note().equals("fails");
    }

    List<String> shownLines() {
        return block.text().lines().filter(line -> !line.startsWith(PROMPT)).toList();
    }

    /** Ranks print in any order, and a launcher may add lines of its own. */
    void assertShownIn(String output) {
        assertThat(shownLines()).as("the output that %s shows", block).isNotEmpty();
        for (String shown : shownLines()) {
            String pattern =
                    Stream.of(shown.split("\\.\\.\\.", -1)).map(Pattern::quote).collect(Collectors.joining(".*"));
            assertThat(output).as(block.toString()).containsPattern("(?m)^" + pattern + "$");
        }
    }

    @Override
    public String toString() {
        return block.toString();
    }
}
