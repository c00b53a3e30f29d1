package io.gatun.tests.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown file of the project. */
record Page(Path path, String text) {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private static final Pattern FENCE = Pattern.compile("(?ms)^(?:<!-- ([^\\n]*) -->\\n)?```(\\w*)\\n(.*?)^```$");
    private static final Pattern FILE_NAME = Pattern.compile("\\A// (\\w+\\.\\w+)\\n");

    /** A fenced block. The note is the HTML comment on the line before it, or empty. */
    record Block(Page page, int line, String note, String language, String text) {
        /** The name under which the reader saves it, which a comment on its first line gives. */
        Optional<String> fileName() {
            return FILE_NAME.matcher(text).results().findFirst().map(name -> name.group(1));
        }

        boolean is(String wanted) {
            return language.equals(wanted);
        }

        @Override
        public String toString() {
            return page + ":" + line;
        }
    }

    /** The pages at the top of the project, and those in {@code docs}. */
    static List<Page> all() {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .map(Page::read)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Page read(Path path) {
        try {
            return new Page(path, Files.readString(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String name() {
        return path.getFileName().toString();
    }

    List<Block> blocks() {
        return FENCE.matcher(text)
                .results()
                .map(fence -> new Block(
                        this,
                        (int) text.substring(0, fence.start(2)).lines().count(),
                        Objects.requireNonNullElse(fence.group(1), ""),
                        fence.group(2),
                        fence.group(3)))
                .toList();
    }

    /** The text without its fenced blocks. */
    String prose() {
        return FENCE.matcher(text).replaceAll("");
    }

    @Override
    public String toString() {
        return ROOT.relativize(path).toString();
    }
}
