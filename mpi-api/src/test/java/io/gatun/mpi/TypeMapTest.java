package io.gatun.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The tree of a type, and the overlap of two, against sets of bytes. */
class TypeMapTest {
    private record Both(TypeMap map, Set<Long> bytes) {
        Both shift(long by) {
            return new Both(map.shift(by), bytes.stream().map(at -> at + by).collect(Collectors.toSet()));
        }
    }

    private static Both random(Random random, int depth, long sharedStride) {
        if (depth == 0) {
            int size = 1 + random.nextInt(3);
            return new Both(
                    new TypeMap.Run(Basic.BYTE, 0, size),
                    LongStream.range(0, size).boxed().collect(Collectors.toSet()));
        }
        Both inner = random(random, depth - 1, sharedStride).shift(random.nextInt(9) - 4);
        Set<Long> bytes = new HashSet<>(inner.bytes);
        if (random.nextInt(5) == 0) {
            Both other = random(random, depth - 1, sharedStride).shift(random.nextInt(30));
            bytes.addAll(other.bytes);
            return new Both(TypeMap.concat(List.of(inner.map, other.map)), bytes);
        }
        int count = 1 + random.nextInt(4);
        long stride = random.nextBoolean() ? sharedStride * depth * depth : random.nextInt(61) - 20L;
        for (int i = 1; i < count; i++) {
            bytes.addAll(inner.shift(i * stride).bytes);
        }
        return new Both(inner.map.repeat(count, stride), bytes);
    }

    @Property(seed = "1", tries = 5000)
    void boundsAndOverlapAreExact(@ForAll long seed) {
        Random random = new Random(seed);
        long stride = random.nextInt(41) - 10L;
        Both a = random(random, random.nextInt(4), stride);
        Both b = random(random, random.nextInt(4), stride).shift(random.nextInt(21) - 10);

        assertThat(a.map.low()).isEqualTo(Collections.min(a.bytes));
        assertThat(a.map.high()).isEqualTo(Collections.max(a.bytes) + 1);
        assertThat(Overlap.intersect(a.map, b.map)).isEqualTo(!Collections.disjoint(a.bytes, b.bytes));
    }
}
