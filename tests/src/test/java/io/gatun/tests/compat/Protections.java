package io.gatun.tests.compat;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Mpi;
import io.gatun.tests.compat.old.Chapter;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.CartComm;
import mpi.Comm;
import mpi.Datatype;
import mpi.GatunBridge;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import mpi.Win;

/** Where the real bindings crash, give garbage or have nothing to offer, so that no output can be compared. */
public final class Protections extends Chapter {
    private static final Datatype INT = MPI.INT;

    public Protections() throws MPIException {}

    @Override
    protected void run() throws Exception {
        // The JVM finds this by a SIGSEGV, whose handler some libraries replace.
        int[][] rows = new int[1][];
        fails("a null pointer", NullPointerException.class, () -> rows[0][0]++);
        bounds();
        untouchedTails();
        overlaps();
        lifetimes();
        reusedOperation();
        bridge();
    }

    private void bounds() throws MPIException {
        fails("sending past a buffer", MPI.ERR_COUNT, () -> world.send(direct(1), 2, INT, next, 0));
        fails("gathering past one", MPI.ERR_COUNT, () -> world.allGather(ints(1), 1, INT, direct(0), 1, INT));
        fails("too few counts", MPI.ERR_ARG, () -> world.allGatherv(direct(0), ints(1), ints(0), INT));
        fails("a nested array", MPI.ERR_BUFFER, () -> world.send(new int[1][1], 1, INT, next, 0));
        fails("no buffer", MPI.ERR_BUFFER, () -> world.send(null, 1, INT, next, 0));
        fails("a read-only one", MPI.ERR_BUFFER, () -> world.recv(direct(0).asReadOnlyBuffer(), 1, INT, next, 0));
        fails("an enormous one", IllegalArgumentException.class, () -> MPI.newDoubleBuffer(1 << 29));

        Win win = new Win(direct(0), 1, 1, MPI.INFO_NULL, world);
        check("a window's handler", MPI.ERRORS_ARE_FATAL, win.getErrhandler());
        win.setErrhandler(MPI.ERRORS_RETURN);
        win.fence(0);
        fails("putting past a window", MPIException.class, () -> win.put(direct(1), 1, INT, next, 1, 1, INT));
        win.sync();
        win.fence(0);
        win.free();
    }

    private void untouchedTails() throws MPIException {
        int[] room = {9, 9, 9};
        world.sendRecv(ints(rank), 1, INT, next, 0, room, 1000, INT, previous, 0);
        check("a short message in an array", ints(previous, 9, 9), room);
        world.scatterv(ints(4, 5, 6, 7), ints(1, 1, 1, 1), ints(0, 1, 2, 3), INT, room, 3, INT, 0);
        check("a short block", ints(4 + rank, 9, 9), room);

        int[] spaced = new int[2 * RANKS];
        Arrays.fill(spaced, 9);
        world.allGather(ints(rank), 1, INT, spaced, 2, INT);
        check("a receive count that spaces blocks out", ints(0, 9, 1, 9, 2, 9, 3, 9), spaced);
        world.gatherv(ints(5), 1, INT, spaced, ints(2, 2, 2, 2), ints(0, 2, 4, 6), INT, 0);
        check("short blocks", rank == 0 ? ints(5, 9, 5, 9, 5, 9, 5, 9) : ints(0, 9, 1, 9, 2, 9, 3, 9), spaced);

        Comm funnel = world.createDistGraphAdjacent(
                rank == 0 ? ints(1, 2, 3) : ints(), rank == 0 ? ints() : ints(0), MPI.INFO_NULL, false);
        int[] heard = rank == 0 ? new int[3] : null;
        funnel.neighborAllGather(rank == 0 ? null : ints(rank), Math.min(rank, 1), INT, heard, 1, INT);
        check("no buffer for no neighbours", rank == 0 ? ints(1, 2, 3) : null, heard);

        int[] below = rank == 0 ? null : new int[1];
        world.exScan(ints(1), below, 1, INT, MPI.SUM);
        check("no buffer for no result", rank == 0 ? null : ints(rank), below);
    }

    /** Large enough that the library would be reading the buffer while it writes it, and that an array is pinned. */
    private void overlaps() throws MPIException {
        int each = 50_000;
        int[] array = new int[RANKS * each];
        Arrays.fill(array, rank);
        IntBuffer buffer = direct(array);
        world.allToAll(array, each, INT, array, each, INT);
        world.iAllToAll(buffer, each, INT, buffer, each, INT).waitFor();
        int[] expected = new int[array.length];
        Arrays.setAll(expected, i -> i / each);
        check(
                "one buffer on both sides",
                all(true, true),
                all(Arrays.equals(expected, array), Arrays.equals(expected, array(buffer))));

        int[] ones = {1, 1, 1, 1};
        int[] row = {rank, rank, rank, rank};
        Datatype[] types = {INT, INT, INT, INT};
        world.allToAllw(row, ones, ints(0, 4, 8, 12), types, row, ones, ints(12, 8, 4, 0), types);
        check("allToAllw on an array", ints(3, 2, 1, 0), row);
    }

    private void lifetimes() throws MPIException {
        ByteBuffer dropped = MPI.newByteBuffer(1 << 20);
        WeakReference<ByteBuffer> watched = new WeakReference<>(dropped);
        world.iRecv(dropped, 1 << 20, MPI.BYTE, previous, 30).free();
        dropped = null;
        System.gc();
        check("a buffer in flight outlives its request", true, watched.get() != null);
        world.barrier();
        world.sSend(new byte[1 << 20], 1 << 20, MPI.BYTE, next, 30);

        long handles = Mpi.current().openHandles();
        for (int i = 0; i < 200; i++) {
            Request never = world.iRecv(direct(0), 1, INT, previous, 31);
            never.cancel();
            never.free();
        }
        check("freed requests are reaped", true, Mpi.current().openHandles() < handles + 40);

        try (Arena arena = Arena.ofConfined()) {
            ByteBuffer buffer = arena.allocate(1).asByteBuffer().put(0, (byte) rank);
            world.iAllReduce(buffer, 1, MPI.BYTE, MPI.SUM).waitFor();
            check("a buffer of an arena", 6, buffer.get(0));
        }
    }

    private void reusedOperation() throws MPIException {
        Op sum = new Op(
                new UserFunction() {
                    @Override
                    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                        if (type == INT) {
                            inOut.putInt(0, in.getInt(0) + inOut.getInt(0));
                        } else {
                            inOut.putFloat(0, in.getFloat(0) + inOut.getFloat(0));
                        }
                    }
                },
                true);
        IntBuffer whole = direct(rank);
        var fraction = MPI.newFloatBuffer(1).put(0, rank / 4f);
        Request[] requests = {world.iAllReduce(whole, 1, INT, sum), world.iAllReduce(fraction, 1, MPI.FLOAT, sum)};
        sum.free();
        Request.waitAll(requests);
        check("an operation in flight on two types", all(6, 1.5), all(whole.get(0), fraction.get(0)));
    }

    private void bridge() throws MPIException {
        Intracomm reversed = world.split(0, -rank);
        var modern = GatunBridge.toGatun(reversed);
        int[] got = new int[1];
        Request send = reversed.iSend(direct(rank), 1, INT, 3 - next, 0);
        modern.recv(Buf.of(got), 3 - previous, 0);
        send.waitFor();
        check("messages match across the APIs", previous, got[0]);

        Comm ring = GatunBridge.fromGatun(modern.cartCreate(ints(RANKS), new boolean[] {true}, false));
        check("the subclass fits", ints(3 - rank), ((CartComm) ring).getCoords(ring.getRank()));
        check(
                "the world is the world",
                true,
                GatunBridge.fromGatun(Mpi.current().world()) == world);
        modern.close();
        fails("closing one frees the other", MPI.ERR_COMM, reversed::barrier);
    }
}
