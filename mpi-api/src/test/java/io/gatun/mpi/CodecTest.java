package io.gatun.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class CodecTest {
    sealed interface Shape extends Serializable {}

    record Circle(double radius) implements Shape {}

    enum Color {
        RED {}
    }

    record Drawing(Map<Color, List<Shape>> layers, Object extra) implements Serializable {}

    record Link(Link next) implements Serializable {}

    static final class Stranger implements Serializable {
        @Serial
        private static final long serialVersionUID = 1;

        private static int reads;

        @Serial
        private void readObject(ObjectInputStream in) {
            reads++;
        }
    }

    private static <T> T copy(Codec<T> codec, T value) throws IOException {
        return codec.decode(codec.encode(value));
    }

    @Test
    void aTypeAllowsWhatItDeclares() throws IOException {
        Drawing drawing = new Drawing(Map.of(Color.RED, List.of(new Circle(2))), "text");
        assertThat(copy(Codec.of(Drawing.class), drawing)).isEqualTo(drawing);
        assertThat(copy(Codec.of(int.class), 3)).isEqualTo(3);
    }

    @Test
    void theJdksValuesAndCollectionsAreAllowed() throws IOException {
        TreeSet<Integer> reversed = new TreeSet<>(Comparator.reverseOrder());
        reversed.addAll(List.of(1, 2));
        List<Object> values = List.of(
                "\uD800",
                'c',
                new BigDecimal("1e400"),
                new UUID(1, 2),
                BitSet.valueOf(new long[] {5}),
                ZonedDateTime.parse("2030-01-02T03:04+01:00[Europe/Paris]"),
                Duration.ofDays(1),
                EnumSet.of(DayOfWeek.MONDAY),
                new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1)),
                new HashMap<>(Map.of(1, 2)),
                new LinkedHashMap<>(Map.of(1, 2)),
                new TreeMap<>(Map.of(1, 2)),
                new HashSet<>(Set.of(1)),
                reversed,
                Set.of(1, 2, 3),
                Map.of(1, 2, 3, 4),
                Arrays.asList(1, null),
                Collections.emptyList(),
                Collections.unmodifiableList(new ArrayList<>(List.of(1.5))));
        assertThat(copy(Codec.<Object>of(Object.class), values)).isEqualTo(values);
        assertThat(copy(Codec.of(int[][].class), new int[][] {{1}, {}})).isDeepEqualTo(new int[][] {{1}, {}});
    }

    @Test
    void noCodeOfAClassRunsUnlessTheReceiverAllowedIt() throws IOException {
        Drawing drawing = new Drawing(Map.of(), new Stranger[] {new Stranger()});
        assertThatThrownBy(() -> copy(Codec.of(Drawing.class), drawing))
                .hasMessageContainingAll("CodecTest$Stranger", "name it in Codec.of");
        assertThatThrownBy(() -> copy(Codec.of(Serializable.class), new Stranger()))
                .hasMessageContaining("Stranger");
        assertThat(Stranger.reads).isZero();

        copy(Codec.of(Drawing.class, Stranger.class), drawing);
        assertThat(Stranger.reads).isOne();
    }

    @Test
    void depthIsLimited() throws IOException {
        Link link = null;
        for (int depth = 1; depth <= 100_000; depth++) {
            link = new Link(link);
            Link chain = link;
            if (depth == Codec.MAX_DEPTH) {
                assertThat(copy(Codec.of(Link.class), chain)).isNotNull();
            } else if (depth == Codec.MAX_DEPTH + 1 || depth == 100_000) {
                assertThatThrownBy(() -> copy(Codec.of(Link.class), chain)).hasMessageContaining("more than 200 deep");
            }
        }
    }

    @Test
    void sizeIsLimited() {
        assumeTrue(Runtime.getRuntime().maxMemory() > 4L * Codec.MAX_BYTES, "it needs a heap of 4 GiB");
        byte[] large = new byte[Codec.MAX_BYTES + 1];
        assertThatThrownBy(() -> Codec.of(byte[].class).encode(large))
                .hasMessageContaining("more than 1073741824 bytes");
        assertThatThrownBy(() -> Codec.of(byte[].class).decode(large))
                .hasMessageContaining("more than 1073741824 bytes");
    }

    @Test
    void aDamagedLengthAllocatesNothing() throws IOException {
        Codec<long[]> codec = Codec.of(long[].class);
        byte[] bytes = codec.encode(new long[0]);
        ByteBuffer.wrap(bytes).putInt(bytes.length - Integer.BYTES, 2_000_000_000);
        assertThatThrownBy(() -> codec.decode(bytes)).hasMessageContaining("2000000000 elements cannot be in");
    }

    @Test
    void anotherTypeOrMalformedTextIsRefused() throws IOException {
        byte[] number = Codec.of(Object.class).encode(1);
        assertThatThrownBy(() -> Codec.of(String.class).decode(number))
                .hasMessage("expected a java.lang.String, but the value is a java.lang.Integer");
        assertThatThrownBy(() -> Codec.UTF_8.encode("\uD800")).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> Codec.UTF_8.decode(new byte[] {-1})).isInstanceOf(IOException.class);
    }
}
