package io.gatun.ucx.peers;

import static io.gatun.ucx.Worker.EXACT_TAG;
import static org.junit.jupiter.api.Assumptions.abort;

import io.gatun.loader.MemoryKind;
import io.gatun.ucx.ActiveMessage;
import io.gatun.ucx.AmType;
import io.gatun.ucx.Endpoint;
import io.gatun.ucx.MemoryRegion;
import io.gatun.ucx.Operation;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.UcxException;
import io.gatun.ucx.UcxReport;
import io.gatun.ucx.peers.Payload.Kind;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GpuTest extends OnEachLink {
    private static final AmType TYPE = AmType.of(1);

    /** UCX allocates the GPU's memory and does every copy, so the test needs no GPU library of its own. */
    @Test
    void bytesComeBackIntactFromARoundThroughBothSidesGpus() throws Exception {
        UcxReport report = UcxReport.load();
        MemoryKind kind = report.memoryKinds().contains(MemoryKind.ROCM) ? MemoryKind.ROCM : MemoryKind.CUDA;
        try {
            report.require(kind);
        } catch (UcxException e) {
            abort(e.getMessage());
        }
        pair.run(side -> {
            String tls = side.link.options().settings().get("TLS");
            if (tls != null) {
                side.reopen(side.link.options().with("TLS", tls + (kind == MemoryKind.CUDA ? ",cuda" : ",rocm")));
            }
            List<ActiveMessage> arrived = new ArrayList<>();
            side.worker.onMessage(TYPE, message -> arrived.add(message.retain()));
            Endpoint peer = side.connect();
            for (int bytes : Payload.SIZES.subList(1, Payload.SIZES.size())) {
                MemoryRegion memory = side.context.allocate(3L * bytes, kind);
                UcxBuffer first = UcxBuffer.device(kind, memory.address(), bytes);
                UcxBuffer second = UcxBuffer.device(kind, memory.address() + bytes, bytes);
                UcxBuffer third = memory.buffer().slice(2L * bytes, bytes);

                swap(peer, UcxBuffer.of(Payload.bytes(side.index, bytes)), first);
                swap(peer, first, second);
                Operation sending = peer.amSend(TYPE, second);
                side.until(() -> !arrived.isEmpty());
                try (ActiveMessage message = arrived.removeFirst()) {
                    message.receive(third).await();
                }
                sending.await();
                Payload back = new Payload(side, Kind.ARRAY, bytes);
                swap(peer, third, back.buffer);
                back.check(side.index);
            }
        });
    }

    private static void swap(Endpoint peer, UcxBuffer out, UcxBuffer in) {
        Operation receiving = peer.tagRecv(in, 1, EXACT_TAG);
        peer.tagSend(out, 1).await();
        receiving.await();
    }
}
