package io.gatun.loader.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OwnershipTest {
    private static final long GIB = 1L << 30;

    private static long statmBytes(int field) throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[field]) * 4096;
    }

    @Test
    void aClosedArenaKeepsItsMemoryUntilTheLastRelease() throws IOException {
        KeptArena arena = new KeptArena();
        MemorySegment segment = arena.allocate(2 * GIB);
        segment.set(JAVA_LONG, 0, 42);
        Lifetime lifetime = Lifetime.of(segment);
        lifetime.hold();
        arena.close();
        arena.close();

        assertThatIllegalStateException().isThrownBy(() -> segment.get(JAVA_LONG, 0));
        assertThatIllegalStateException().isThrownBy(lifetime::hold);
        assertThatIllegalStateException().isThrownBy(() -> arena.allocate(8));
        assertThat(MemorySegment.ofAddress(segment.address()).reinterpret(8).get(JAVA_LONG, 0))
                .isEqualTo(42);
        long mapped = statmBytes(0);
        lifetime.release();
        assertThat(mapped - statmBytes(0)).isGreaterThan(GIB);
    }

    @Test
    void largeAllocationsAreZeroAlignedAndUntouched() throws IOException {
        long resident = statmBytes(1);
        try (Arena arena = new KeptArena()) {
            MemorySegment segment = arena.allocate(GIB, 1 << 21);
            assertThat(statmBytes(1) - resident).isLessThan(GIB / 4);
            assertThat(segment.address() % (1 << 21)).isZero();
            assertThat(segment.get(JAVA_LONG, GIB - 8)).isZero();
        }
    }

    @Test
    void memoryThatItsOwnerCanCloseCannotBeKept() {
        try (Arena confined = Arena.ofConfined();
                Arena shared = Arena.ofShared()) {
            assertThat(Lifetime.of(confined.allocate(8))).isNull();
            assertThat(Lifetime.of(shared.allocate(8))).isNull();
            assertThat(Lifetime.of(MemorySegment.ofBuffer(shared.allocate(8).asByteBuffer())))
                    .isNull();
        }
        assertThat(Lifetime.of(Arena.global().allocate(8))).isSameAs(Lifetime.BORROWED);
        assertThat(Lifetime.of(Arena.ofAuto().allocate(8))).isNotNull();
    }

    @Test
    void aHeldDirectBufferSurvivesCollectionWithNoOtherReference() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(8);
        WeakReference<ByteBuffer> weakBuffer = new WeakReference<>(buffer);
        Lifetime lifetime = Lifetime.of(MemorySegment.ofBuffer(buffer));
        WeakReference<Lifetime> weakLifetime = new WeakReference<>(lifetime);
        lifetime.hold();
        buffer = null;
        lifetime = null;

        System.gc();
        assertThat(weakBuffer.get()).isNotNull();
        weakLifetime.get().release();
        System.gc();
        assertThat(weakBuffer.get()).isNull();
    }

    @Test
    void manyHeldBuffersAreEachLetGoWithTheirLastRelease() {
        List<WeakReference<Lifetime>> held = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            Lifetime lifetime = Lifetime.of(MemorySegment.ofBuffer(ByteBuffer.allocateDirect(8)));
            lifetime.hold();
            lifetime.hold();
            held.add(new WeakReference<>(lifetime));
        }
        held.forEach(lifetime -> lifetime.get().release());
        Collections.shuffle(held, new Random(1));
        for (int released = 10; released <= held.size(); released += 10) {
            held.subList(released - 10, released)
                    .forEach(lifetime -> lifetime.get().release());
            System.gc();
            assertThat(held.subList(0, released)).allMatch(lifetime -> lifetime.refersTo(null));
            assertThat(held.subList(released, held.size())).noneMatch(lifetime -> lifetime.refersTo(null));
        }
    }

    @Test
    void aLargeAllocationStartsAHugePageAndAsksForThem() throws IOException {
        try (KeptArena arena = new KeptArena()) {
            MemorySegment large = arena.allocate(2 << 20);
            assertThat(large.address() % (2 << 20)).isZero();
            assertThat(asksForHugePages(large)).isEqualTo(Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage")));
            assertThat(asksForHugePages(arena.allocate(1 << 20))).isFalse();
        }
    }

    private static boolean asksForHugePages(MemorySegment memory) throws IOException {
        boolean inside = false;
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
            if (line.matches("[0-9a-f]+-[0-9a-f]+ .*")) {
                inside = memory.address() < Long.parseUnsignedLong(line.split("[- ]", -1)[1], 16);
            } else if (inside && line.startsWith("VmFlags:")) {
                return line.contains(" hg");
            }
        }
        throw new AssertionError(memory + " is not mapped");
    }

    @Test
    void thePoolLendsPastItsBoundButKeepsNoMore() {
        List<StagingPool.Block> blocks = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            blocks.add(StagingPool.acquire((64 << 20) - i));
        }
        blocks.add(StagingPool.acquire(GIB));
        assertThat(blocks.stream().map(block -> block.segment().address())).doesNotHaveDuplicates();
        blocks.forEach(StagingPool.Block::release);
        assertThat(StagingPool.idleBytes()).isEqualTo(StagingPool.KEPT_BYTES);

        StagingPool.Block small = StagingPool.acquire(100);
        small.release();
        assertThat(StagingPool.idleBytes()).isLessThanOrEqualTo(StagingPool.KEPT_BYTES);
        assertThat(StagingPool.acquire(128)).isSameAs(small);
        small.release();
    }
}
