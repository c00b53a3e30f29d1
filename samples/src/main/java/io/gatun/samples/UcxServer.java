package io.gatun.samples;

import io.gatun.ucx.ActiveMessage;
import io.gatun.ucx.AmType;
import io.gatun.ucx.ConnectionRequest;
import io.gatun.ucx.Endpoint;
import io.gatun.ucx.Listener;
import io.gatun.ucx.UcxBuffer;
import io.gatun.ucx.UcxContext;
import io.gatun.ucx.UcxException;
import io.gatun.ucx.Worker;
import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * Sends each {@link UcxClient}'s messages back. It sleeps while it is idle, and outlives clients that die. It needs no MPI.
 *
 * <p>Usage: {@code UcxServer [HOST [PORT]]}, where HOST is the local address to listen on, and port 0 picks a free one
 */
public final class UcxServer {
    static final AmType REQUEST = AmType.of(1).withSender();
    static final long REPLY_TAG = 1;
    static final int DEFAULT_PORT = 13337;
    static final int LONGEST_MESSAGE = 16 << 20;

    private UcxServer() {}

    private static void accept(ConnectionRequest request) {
        try {
            Endpoint client = request.accept();
            client.onFailure(_ -> {
                System.out.println(request.clientAddress() + " has left");
                client.disconnect();
            });
        } catch (UcxException e) {
            System.out.println(e.getMessage());
        }
    }

    private static void echo(ActiveMessage request) {
        Endpoint client = request.sender();
        if (request.length() > LONGEST_MESSAGE) {
            client.disconnect();
            return;
        }
        UcxBuffer bytes = UcxBuffer.of(new byte[(int) request.length()]);
        request.receive(bytes).whenDone(received -> {
            if (received.failure() == null) { // Otherwise the client has died, and its endpoint's handler cleans up.
                client.tagSend(bytes, REPLY_TAG);
            }
        });
    }

    public static void main(String[] args) {
        InetSocketAddress address = new InetSocketAddress(
                args.length > 0 ? args[0] : "127.0.0.1", args.length > 1 ? Integer.parseInt(args[1]) : DEFAULT_PORT);
        try (UcxContext context = UcxContext.open();
                Worker worker = context.newWorker();
                Listener listener = worker.listen(address, UcxServer::accept)) {
            worker.onMessage(REQUEST, UcxServer::echo);
            System.out.println("listening on port " + listener.address().getPort());
            while (true) {
                try {
                    worker.progress(Duration.ofMinutes(1));
                } catch (UcxException e) {
                    System.out.println(e.getMessage()); // From a handler, about one client.
                }
            }
        }
    }
}
