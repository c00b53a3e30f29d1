package io.gatun.bench;

import io.gatun.bench.harness.BenchException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The bounds that {@code -m} gives, in bytes. One that is missing is the benchmark's own. */
record Sizes(@Nullable Integer min, @Nullable Integer max) {
    /** The most that one buffer holds. */
    static final int LIMIT = 1 << 30;

    static final Sizes ANY = new Sizes(null, null);

    private static final Pattern SIZE = Pattern.compile("(\\d{1,10})(?:([kmg])(?:i?b)?)?");

    /** Reads {@code MAX}, {@code MIN:MAX}, {@code MIN:} or {@code :MAX}. */
    static Sizes parse(String text) {
        String[] parts = text.split(":", -1);
        if (parts.length > 2 || String.join("", parts).isBlank()) {
            throw malformed(text);
        }
        Integer min = parts.length == 2 ? bound(parts[0], text) : null;
        Integer max = bound(parts[parts.length - 1], text);
        if (min != null && max != null && min > max) {
            throw new BenchException("-m " + text + " has its larger size first. Write MIN:MAX.");
        }
        return new Sizes(min, max);
    }

    private static @Nullable Integer bound(String part, String whole) {
        if (part.isBlank()) {
            return null;
        }
        Matcher size = SIZE.matcher(part.strip().toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            throw malformed(whole);
        }
        int shift = size.group(2) == null ? 0 : 10 * ("kmg".indexOf(size.group(2)) + 1);
        long count = Long.parseLong(size.group(1));
        if (count > LIMIT >> shift) {
            throw new BenchException("-m " + whole + " is too large: a message can have 1G at most.");
        }
        return (int) count << shift;
    }

    private static BenchException malformed(String text) {
        return new BenchException(
                "-m takes MAX or MIN:MAX in bytes, such as 4096 or 8:4M, but was given '" + text + "'.");
    }

    /** Returns the sizes from the lower bound up, each {@code factor} times the last. */
    List<Integer> steps(int usualMin, int usualMax, int factor) {
        int first = min != null ? min : max != null ? Math.min(usualMin, max) : usualMin;
        int last = max != null ? max : Math.max(usualMax, first);
        List<Integer> sizes = new ArrayList<>();
        for (long size = first; size <= last; size = Math.max(1, size * factor)) {
            sizes.add((int) size);
        }
        return sizes;
    }
}
