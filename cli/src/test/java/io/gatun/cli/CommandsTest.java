package io.gatun.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class CommandsTest {
    @Property(tries = 40, seed = "1")
    void aShellReadsQuotedWordsBack(
            @ForAll @Size(min = 1, max = 6)
                    List<@Chars({'a', ' ', '\'', '"', '$', '\\', '*', '~', '\n', ';', '`', '#'}) String> words)
            throws IOException {
        String script = "printf '<%s>' " + Commands.quote(words);

        assertThat(Commands.capture(List.of("sh", "-c", script), Duration.ofMinutes(1))
                        .output())
                .isEqualTo("<" + String.join("><", words) + ">");
    }

    @Test
    void launcherOptionsAreSplitOutsideQuotesOnly() {
        assertThat(Commands.split("  --mca pml\tucx -x A='b c' \"it's\" '' $HOME "))
                .containsExactly("--mca", "pml", "ucx", "-x", "A=b c", "it's", "", "$HOME");
    }
}
