package io.gatun.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageAliasingTest {
    private static final long MIB = 1 << 20;
    private static final long HEAP = 0x7_0000_0000L;

    @ParameterizedTest
    @CsvSource({
        "16, 0, false",
        "16, 8, true",
        "16, 16, true",
        "16, 24, true",
        "16, 32, false",
        "16, -16, false",
        "4088, 16, true"
    })
    void onlyAReceiveJustPastASendOfItsLengthFollowsIt(long place, long distance, boolean follows) {
        PageAliasing sends = new PageAliasing();
        sends.sent(HEAP + place, MIB);

        assertThat(sends.before(HEAP + place + MIB + distance, MIB) != null).isEqualTo(follows);
        assertThat(sends.before(HEAP + place + MIB + distance, MIB + 8)).isNull();
    }

    @Test
    void aFewSlowReceivesProveTheGuessAndOneQuickReceiveRefutesIt() {
        PageAliasing sends = new PageAliasing();
        sends.sent(HEAP, MIB);
        sends.sent(HEAP + 1024, MIB);
        PageAliasing.Send slow = sends.before(HEAP + 16, MIB);
        for (int i = 0; i < 4; i++) {
            assertThat(slow.hasProvedSlow()).isFalse();
            slow.received(450_000, 0.4);
        }
        sends.before(HEAP + 1040, MIB).received(110_000, 0.4);
        // The same send again neither forgets that nor pushes another out.
        for (int i = 0; i < 100; i++) {
            sends.sent(HEAP + 1024, MIB);
        }

        assertThat(sends.before(HEAP + 16, MIB).hasProvedSlow()).isTrue();
        assertThat(sends.before(HEAP + 1040, MIB)).isNull();
    }
}
