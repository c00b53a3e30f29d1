package io.gatun.tests.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class LinksTest {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

    private record Link(Page from, Path file, String anchor) {
        boolean leadsSomewhere() {
            return Files.exists(file)
                    && (anchor == null || anchorsOf(Page.read(file)).contains(anchor));
        }
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() {
        List<Link> links =
                Page.all().stream().flatMap(page -> linksOf(page).stream()).toList();
        assertThat(links).hasSizeGreaterThan(100);
        assertThat(links.stream().filter(link -> !link.leadsSomewhere())).isEmpty();
    }

    @Test
    void theReadmeLinksToEveryPage() {
        Page readme = Page.read(Page.ROOT.resolve("README.md"));
        assertThat(Page.all())
                .extracting(Page::path)
                .filteredOn(path -> path.getParent().endsWith("docs"))
                .isSubsetOf(linksOf(readme).stream().map(Link::file).toList());
    }

    private static List<Link> linksOf(Page page) {
        return LINK.matcher(page.prose())
                .results()
                .map(link -> new Link(
                        page,
                        link.group(1).isEmpty()
                                ? page.path()
                                : page.path().resolveSibling(link.group(1)).normalize(),
                        link.group(2)))
                .toList();
    }

    /** As GitHub makes them. */
    private static List<String> anchorsOf(Page page) {
        return HEADING.matcher(page.prose())
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
