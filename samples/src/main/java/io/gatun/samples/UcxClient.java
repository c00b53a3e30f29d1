package io.gatun.samples;

import io.gatun.ucx.Endpoint;
import io.gatun.ucx.Operation;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.UcxContext;
import io.gatun.ucx.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Random;

/**
 * Sends a {@link UcxServer} messages of growing size, and checks what comes back.
 *
 * <p>Usage: {@code UcxClient [HOST [PORT]]}
 */
public final class UcxClient {
    private UcxClient() {}

    public static void main(String[] args) {
        InetSocketAddress address = new InetSocketAddress(
                args.length > 0 ? args[0] : "127.0.0.1",
                args.length > 1 ? Integer.parseInt(args[1]) : UcxServer.DEFAULT_PORT);
        try (UcxContext context = UcxContext.open();
                Arena arena = context.arena();
                Worker worker = context.newWorker();
                Endpoint server = worker.connect(address)) {
            int messages = 0;
            for (int bytes = 1; bytes <= UcxServer.LONGEST_MESSAGE; bytes *= 8, messages++) {
                byte[] request = new byte[bytes]; // An array is copied on its way.
                new Random(bytes).nextBytes(request);
                MemorySegment reply = arena.allocate(bytes); // This is not.

                Operation receiving = server.tagRecv(UcxBuffer.of(reply), UcxServer.REPLY_TAG, Worker.EXACT_TAG);
                server.amSend(UcxServer.REQUEST, UcxBuffer.of(request)).await();
                receiving.await();
                if (reply.mismatch(MemorySegment.ofArray(request)) >= 0) {
                    throw new AssertionError("the reply of " + bytes + " bytes differs from the request");
                }
            }
            System.out.println(messages + " messages came back intact");
        }
    }
}
