package io.gatun.bench.harness;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** One benchmark at one message size: its memory, its loop in Java and in C, and how to tell that the data arrived. */
public abstract class Kernel {
    protected final Setup setup;
    protected final Comm world;
    protected final int rank;
    /** The rank half the job away, with which this one is paired. */
    protected final int peer;

    protected final int size;
    protected final int window;
    protected final Block send;
    protected final Block receive;

    private final List<Runnable> endings = new ArrayList<>();

    /** Has one message's worth of bytes to send, and to receive. */
    protected Kernel(Setup setup) {
        this(setup, setup.size(), setup.size(), Datatype.BYTE);
    }

    protected Kernel(Setup setup, long sendBytes, long receiveBytes, Datatype type) {
        this.setup = setup;
        world = setup.job().mpi().world();
        rank = world.rank();
        peer = (rank + world.size() / 2) % world.size();
        size = setup.size();
        window = setup.job().shape().window();
        send = Block.allocate(setup, sendBytes, type);
        receive = Block.allocate(setup, receiveBytes, type);
    }

    /** Returns the loop in Java. It is asked for once, by every rank. */
    public abstract Loop java();

    /** Returns the same loop in C. It is asked for at most once, by every rank, and only of off-heap memory. */
    public Loop c() {
        throw new UnsupportedOperationException("a peer has no twin of its own");
    }

    /** Returns whether one instance can serve both Java and C, given off-heap memory. */
    public boolean sharesWithC() {
        return true;
    }

    /** Returns how many of the operations that are reported make one iteration: 2 for a ping-pong. */
    public int operations() {
        return 1;
    }

    /** Returns how long a batch should last. Short ones put Java and C under the same conditions. */
    public long batchNanos() {
        return 500_000;
    }

    /** Fills what is sent with data that depends on the round and the rank, and clears what is received. */
    public void prepare(int round) {
        send.write(pattern(round, rank, send.byteSize()));
        receive.write(new byte[receive.byteSize()]);
    }

    /** Returns how many iterations {@link #verify} expects to have run since {@link #prepare}. */
    public int iterationsToVerify() {
        return 1;
    }

    /** Returns whether this rank has received what it should. */
    public boolean verify(int round) {
        return Arrays.equals(receive.read(), pattern(round, peer, size));
    }

    /** Waits for every rank to end its batch. */
    public void sync() {
        world.barrier();
    }

    /** Frees what the arena does not. Collective. */
    public final void end() {
        endings.reversed().forEach(Runnable::run);
    }

    /** Adds a step to {@link #end}. The last one added runs first. */
    protected final void atEnd(Runnable step) {
        endings.add(step);
    }

    /** Returns bytes that are never zero, so that even one of them shows that it has arrived. */
    protected static byte[] pattern(int round, int sender, int bytes) {
        byte[] data = new byte[bytes];
        new SplittableRandom((long) round << 32 | sender).nextBytes(data);
        for (int i = 0; i < bytes; i++) {
            data[i] |= 1;
        }
        return data;
    }

    /** Returns a function of {@code mpi.c} as a loop over this kernel's memory. */
    protected final Loop mpiTwin(String function, long... extra) {
        return setup.job().mpiTwin().bind(function, arguments(extra));
    }

    /** As {@link #mpiTwin}, for a function that has an {@code _open} to call before it and a {@code _close} after. */
    protected final Loop statefulMpiTwin(String function, MemorySegment arguments) {
        Twin twin = setup.job().mpiTwin();
        twin.bind(function + "_open", arguments).run(0);
        atEnd(() -> twin.bind(function + "_close", arguments).run(0));
        return twin.bind(function, arguments);
    }

    /** Returns what a twin has left in the first of its extra fields. */
    protected static long firstExtra(MemorySegment arguments) {
        return arguments.get(ValueLayout.JAVA_LONG, arguments.byteSize() - Twin.EXTRA_FIELDS * Long.BYTES);
    }

    /** Returns the {@code struct kernel} of {@code twin.h}. */
    protected final MemorySegment arguments(long... extra) {
        long[] common = {send.segment().address(), receive.segment().address(), size, rank, peer, world.size(), window};
        long[] fields = Arrays.copyOf(common, common.length + Twin.EXTRA_FIELDS);
        System.arraycopy(extra, 0, fields, common.length, extra.length);
        return setup.arena().allocateFrom(ValueLayout.JAVA_LONG, fields);
    }
}
