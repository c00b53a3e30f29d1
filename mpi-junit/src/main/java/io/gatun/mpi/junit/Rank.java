package io.gatun.mpi.junit;

import io.gatun.mpi.Mpi;
import io.gatun.mpi.ThreadLevel;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Comparator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.opentest4j.TestAbortedException;

/** The main class of a rank: runs what the test JVM asks for, and dies with it. */
final class Rank {
    private final Channel channel;
    private final BlockingQueue<Message> orders = new LinkedBlockingQueue<>();
    private final Thread testThread = Thread.currentThread();
    private String name = "a rank";
    private boolean failed;

    private Rank(Channel channel) {
        this.channel = channel;
    }

    /** Takes the path of the test JVM's socket, and a thread level. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Rank rank = new Rank(new Channel(SocketChannel.open(UnixDomainSocketAddress.of(args[0]))));
        Thread.ofPlatform().daemon().name("gatun-junit-control").start(rank::listen);
        try {
            rank.serve(Mpi.init(ThreadLevel.valueOf(args[1])));
        } catch (Throwable e) {
            rank.reportFailure(e);
            Thread.sleep(Long.MAX_VALUE); // the test JVM ends the launch
        }
        System.exit(0); // a test may have left threads running
    }

    private void serve(Mpi mpi) throws Throwable {
        name = "rank " + mpi.world().rank() + " of " + mpi.world().size();
        Lifecycle lifecycle = new Lifecycle(mpi);
        report(new Message.Ready(mpi.world().rank()));
        while (true) {
            try {
                switch (orders.take()) {
                    case Message.Run(TestCall call) -> lifecycle.run(call, this::reportFailure);
                    case Message.Leave(Class<?> type) -> lifecycle.leave(type);
                    case Message.Failed(Throwable unreadable) -> throw unreadable;
                    default -> {
                        mpi.finish();
                        report(new Message.Passed());
                        return;
                    }
                }
                report(new Message.Passed());
            } catch (TestAbortedException e) {
                report(new Message.Skipped(String.valueOf(e.getMessage())));
            }
        }
    }

    private void reportFailure(Throwable failure) {
        if (!failed && !(failure instanceof TestAbortedException)) {
            failed = true;
            report(new Message.Failed(Failures.portable(failure, name)));
        }
    }

    private void report(Message message) {
        Thread.interrupted(); // an interrupt that a test left behind would close the socket
        System.out.flush();
        try {
            channel.send(message);
        } catch (IOException e) {
            Runtime.getRuntime().halt(1);
        }
    }

    private void listen() {
        while (true) {
            switch (channel.receive()) {
                case Message.Gone() -> Runtime.getRuntime().halt(1);
                case Message.ShowStacks() -> report(new Message.Stacks(stacks()));
                case Message order -> orders.add(order);
            }
        }
    }

    /** The stacks of the test's thread, first, and of the other platform threads in its group. */
    private String stacks() {
        StringBuilder text = new StringBuilder();
        Thread.getAllStackTraces().entrySet().stream()
                .filter(entry -> !entry.getKey().equals(Thread.currentThread()))
                .filter(entry -> Thread.currentThread()
                        .getThreadGroup()
                        .parentOf(entry.getKey().getThreadGroup()))
                .sorted(Comparator.comparing(entry -> !entry.getKey().equals(testThread)))
                .forEach(entry -> {
                    text.append("  \"").append(entry.getKey().getName()).append("\"\n");
                    for (StackTraceElement frame : entry.getValue()) {
                        text.append("    at ").append(frame).append('\n');
                    }
                });
        return text.toString();
    }
}
