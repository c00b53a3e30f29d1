package io.gatun.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.gatun.loader.MemoryKind;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Making a buffer needs no MPI. */
class BufTest {
    private static void assertRefused(String words, ThrowingCallable call) {
        assertThatExceptionOfType(MpiException.class).isThrownBy(call).withMessageContaining(words);
    }

    @Test
    void numbersInTheOtherByteOrderAreRefusedButBytesAreNot() {
        ByteBuffer bigEndian = ByteBuffer.allocateDirect(16);
        assertRefused("ByteOrder.nativeOrder()", () -> Buf.of(bigEndian.asDoubleBuffer()));
        assertRefused(
                "ByteOrder.nativeOrder()", () -> Buf.of(bigEndian).slice(8, 8).as(Datatype.DOUBLE, 1));
        assertThat(Buf.of(bigEndian).count()).isEqualTo(16);
        assertThat(Buf.of(bigEndian.order(ByteOrder.nativeOrder()).asDoubleBuffer())
                        .count())
                .isEqualTo(2);
    }

    @Test
    void aViewNeverReachesPastItsMemory() {
        assertRefused("holds 4", () -> Buf.of(new int[4], 2, 3));
        assertRefused("offset -1", () -> Buf.of(new int[4], -1, 1));
        assertRefused("holds 4", () -> Buf.of(new int[4]).slice(1, Long.MAX_VALUE));
        assertRefused("whole number", () -> Buf.of(MemorySegment.ofArray(new byte[12]), Datatype.DOUBLE));
        assertRefused("bytes 0 to 16", () -> Buf.of(new double[4], 0, 2).as(Datatype.DOUBLE_COMPLEX, 2));
        assertRefused("cannot address", () -> Buf.of(new double[4]).as(Datatype.DOUBLE, 1L << 61));
        assertRefused("negative", () -> Buf.of(new double[4]).as(Datatype.DOUBLE, -1));
        assertRefused("FLOAT as INT", () -> Buf.of(new float[4]).as(Datatype.INT, 4));
        assertRefused(
                "holds 4",
                () -> Buf.device(MemoryKind.CUDA, 4096, Datatype.INT, 4).slice(2, 3));
        assertRefused("null address", () -> Buf.device(MemoryKind.CUDA, 0, Datatype.INT, 4));
    }

    @Test
    void aRaggedOrNullRowIsRefusedByItsIndex() {
        assertThat(Buf.of(new short[2][3][4]).count()).isEqualTo(24);
        assertThat(Buf.of(new double[0][]).count()).isZero();
        assertRefused("row [2] has length 1 where the first has 2", () -> Buf.of(new int[][] {{1, 2}, {3, 4}, {5}}));
        assertRefused("row [1][0] is null", () -> Buf.of(new int[][][] {{{1}}, {null}}));
        assertRefused("row [0] is null", () -> Buf.of(new double[3][]));
        assertRefused("not String[]", () -> Buf.of(new String[1]));
    }
}
