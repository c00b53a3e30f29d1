package io.gatun.ucx;

import static io.gatun.ucx.Worker.EXACT_TAG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gatun.loader.MemoryKind;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The refusals. Any access to the address that they use would kill the JVM. */
class DeviceMemoryTest extends OneJvm {
    private static final long UNMAPPED = 4096;

    @ParameterizedTest
    @EnumSource(names = "HOST", mode = EnumSource.Mode.EXCLUDE)
    void memoryThatUcxCannotTakeIsRefusedByEveryOperation(MemoryKind kind) {
        assumeFalse(context.report().memoryKinds().contains(kind), context.report() + " can take " + kind + " memory");
        UcxBuffer device = UcxBuffer.device(kind, UNMAPPED, 64).slice(8, 8);
        RemoteMemory remote = self.open(context.allocate(8).key());
        List<ActiveMessage> arrived = new ArrayList<>();
        worker.onMessage(AmType.of(1), message -> arrived.add(message.retain()));
        self.amSend(AmType.of(1), UcxBuffer.of(new byte[] {4}));
        until(() -> !arrived.isEmpty());
        UcxComponent module = kind.name().startsWith("CUDA") ? UcxComponent.CUDA : UcxComponent.ROCM;

        for (ThrowingCallable use : List.<ThrowingCallable>of(
                () -> self.tagSend(device, 1),
                () -> self.tagSendSync(device, 1),
                () -> worker.tagRecv(device, 1, EXACT_TAG),
                () -> self.streamSend(device),
                () -> self.streamRecv(device),
                () -> self.amSend(AmType.of(1), device),
                () -> arrived.getFirst().receive(device),
                () -> remote.put(device, 0),
                () -> remote.get(device, 0),
                () -> context.register(device),
                () -> context.allocate(8, kind))) {
            assertThatThrownBy(use)
                    .isInstanceOfSatisfying(
                            UcxException.class, e -> assertThat(e.reason()).isEqualTo(UcxException.Reason.UNSUPPORTED))
                    .hasMessageContaining("cannot take " + kind + " memory")
                    .hasMessageContaining(
                            context.report().builtWith().contains(module) ? "no GPU" : "--with-" + module);
        }
        byte[] kept = new byte[1];
        arrived.getFirst().receive(UcxBuffer.of(kept));
        assertThat(kept).containsExactly(4);
    }

    @Test
    void deviceMemoryIsRefusedWhereJavaWouldHaveToCopyIt() {
        UcxBuffer device = UcxBuffer.device(MemoryKind.CUDA, UNMAPPED, 8);
        assertThatIllegalArgumentException().isThrownBy(() -> UcxBuffer.concat(device, device));
        assertThatIllegalArgumentException().isThrownBy(() -> self.amSend(AmType.of(1), device, UcxBuffer.EMPTY));
        assertThatIllegalArgumentException().isThrownBy(() -> UcxBuffer.device(MemoryKind.HOST, UNMAPPED, 8));
        assertThatIllegalArgumentException().isThrownBy(() -> UcxBuffer.device(MemoryKind.CUDA, 0, 8));
    }
}
