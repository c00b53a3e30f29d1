package io.gatun.tests.compat.old;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Request;
import mpi.Status;

/** Blocking sends and receives, and where each kind of buffer starts. */
final class Messages extends Chapter {
    Messages() throws MPIException {}

    @Override
    protected void run() throws Exception {
        primitives();
        slices();
        liberties();
        modes();
        probes();
    }

    private <T> T pass(Object from, T into, int count, Datatype type) throws MPIException {
        world.sendRecv(from, count, type, next, 1, into, count, type, previous, 1);
        return into;
    }

    private void primitives() throws MPIException {
        int p = previous;
        check("bytes", new byte[] {(byte) p, -1}, pass(new byte[] {(byte) rank, -1}, new byte[2], 2, MPI.BYTE));
        check("chars", new char[] {(char) ('a' + p)}, pass(new char[] {(char) ('a' + rank)}, new char[1], 1, MPI.CHAR));
        check("shorts", new short[] {(short) -p}, pass(new short[] {(short) -rank}, new short[1], 1, MPI.SHORT));
        check(
                "booleans",
                new boolean[] {p > 1, true},
                pass(new boolean[] {rank > 1, true}, new boolean[2], 2, MPI.BOOLEAN));
        check("longs", new long[] {1L << (40 + p)}, pass(new long[] {1L << (40 + rank)}, new long[1], 1, MPI.LONG));
        check("floats", new float[] {p / 2f}, pass(new float[] {rank / 2f}, new float[1], 1, MPI.FLOAT));
        double[] large = new double[100_000];
        Arrays.setAll(large, i -> i + rank);
        check("many doubles", 99_999.0 + p, pass(large, new double[large.length], large.length, MPI.DOUBLE)[99_999]);
    }

    private void slices() throws MPIException {
        check(
                "slices of arrays",
                ints(0, 0, 2, previous),
                pass(MPI.slice(ints(1, 2, rank), 1), MPI.slice(new int[4], 2), 2, MPI.INT)
                        .array());
        IntBuffer into = direct(0, 0, 0);
        pass(MPI.slice(direct(1, 2, rank), 2), MPI.slice(into, 1), 1, MPI.INT);
        check("slices of direct buffers", all(ints(0, previous, 0), 1), all(array(into), into.position()));
        check(
                "position and limit are ignored",
                ints(7, 8, 9),
                pass(direct(7, 8, 9).position(1).limit(2), direct(0, 0, 0).position(3), 3, MPI.INT));
        check("so are a heap buffer's", ints(7, 8), pass(IntBuffer.wrap(ints(7, 8, 9), 2, 1), new int[2], 2, MPI.INT));

        check(
                "byte slices",
                5,
                pass(MPI.slice(new byte[] {4, 5}, 1), MPI.slice(MPI.newByteBuffer(2), 1), 1, MPI.BYTE)
                        .get(0));
        check(
                "char slices",
                'y',
                pass(MPI.slice(new char[] {'x', 'y'}, 1), MPI.slice(MPI.newCharBuffer(2), 1), 1, MPI.CHAR)
                        .get(0));
        check(
                "short slices",
                5,
                pass(MPI.slice(new short[] {4, 5}, 1), MPI.slice(MPI.newShortBuffer(2), 1), 1, MPI.SHORT)
                        .get(0));
        check(
                "long slices",
                5,
                pass(MPI.slice(new long[] {4, 5}, 1), MPI.slice(MPI.newLongBuffer(2), 1), 1, MPI.LONG)
                        .get(0));
        check(
                "float slices",
                5.0,
                pass(MPI.slice(new float[] {4, 5}, 1), MPI.slice(MPI.newFloatBuffer(2), 1), 1, MPI.FLOAT)
                        .get(0));
        check(
                "double slices",
                5.0,
                pass(MPI.slice(new double[] {4, 5}, 1), MPI.slice(MPI.newDoubleBuffer(2), 1), 1, MPI.DOUBLE)
                        .get(0));
    }

    /** What Gatun's own API refuses. */
    private void liberties() throws Exception {
        ByteBuffer bigEndian = ByteBuffer.allocateDirect(8).putDouble(rank + 0.5);
        check(
                "a big-endian buffer",
                previous + 0.5,
                pass(bigEndian, ByteBuffer.allocateDirect(8), 1, MPI.DOUBLE).getDouble(0));
        check(
                "a big-endian view",
                258,
                pass(ByteBuffer.allocateDirect(4).asIntBuffer().put(258), ByteBuffer.allocateDirect(4), 1, MPI.INT)
                        .getInt(0));
        check(
                "a type over a buffer of another",
                ints(Float.floatToIntBits(2)),
                pass(MPI.newFloatBuffer(1).put(2), direct(0), 1, MPI.INT));
        int[] both = {rank};
        check("one array on both sides", ints(previous), pass(both, both, 1, MPI.INT));
        check("no buffer for no data", null, pass(null, null, 0, MPI.INT));

        IntBuffer small = direct(0, 9);
        Status status = world.sendRecv(ints(rank), 1, MPI.INT, next, 7, small, 1000, MPI.INT, -1, -1);
        check(
                "a count beyond the buffer",
                all(ints(previous, 9), all(previous, 7, 1)),
                all(array(small), envelope(status, MPI.INT)));
        world.barrier();
        for (Object into : all(ints(0, 0), direct(0, 0))) {
            Request send = world.iSend(direct(rank), 1, MPI.INT, next, 8);
            Status any = world.recv(into, 2, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
            send.waitFor();
            int first = into instanceof int[] array ? array[0] : ((IntBuffer) into).get(0);
            check("wildcards", all(previous, all(previous, 8, 1)), all(first, envelope(any, MPI.INT)));
        }
        check("a count that is not whole", MPI.UNDEFINED, status.getCount(MPI.LONG));
        world.barrier();

        world.send(ints(1), 1, MPI.INT, -2, 0);
        check(
                "from nobody",
                all(MPI.PROC_NULL, MPI.ANY_TAG, 0),
                envelope(world.recv(small, 1, MPI.INT, MPI.PROC_NULL, 0), MPI.INT));

        var elsewhere = new java.util.concurrent.FutureTask<>(
                () -> all(pass(ints(rank), new int[1], 1, MPI.INT), MPI.isThreadMain()));
        new Thread(elsewhere).start();
        check("another thread takes a turn", all(ints(previous), false), elsewhere.get());
    }

    private void modes() throws MPIException {
        byte[] room = new byte[3 * (4 + MPI.BSEND_OVERHEAD)];
        MPI.attachBuffer(room);
        IntBuffer ready = direct(0);
        Request posted = world.iRecv(ready, 1, MPI.INT, previous, 9);
        world.barrier();
        world.rSend(ints(rank), 1, MPI.INT, next, 9);
        posted.waitFor();
        check("a ready send", ints(previous), ready);

        int[] got = new int[4];
        for (int i = 0; i < 3; i++) {
            world.bSend(ints(i + rank), 1, MPI.INT, next, 2);
        }
        for (int i = 0; i < 3; i++) {
            world.recv(MPI.slice(got, i), 1, MPI.INT, previous, 2);
        }
        check("the attached array comes back", true, MPI.detachBuffer() == room);
        if (rank % 2 == 0) {
            world.sSend(ints(40), 1, MPI.INT, next, 3);
            world.send(ints(1, 2), 2, MPI.INT, next, 4);
        } else {
            world.recv(MPI.slice(got, 3), 1, MPI.INT, previous, 3);
            fails(
                    "a message that is too long",
                    MPI.ERR_TRUNCATE,
                    () -> world.recv(direct(0, 0), 1, MPI.INT, previous, 4));
        }
        check("buffered and synchronous sends", ints(previous, previous + 1, previous + 2, rank % 2 * 40), got);
        int[] both = {rank};
        check(
                "replacing",
                all(all(next, 5, 1), ints(next)),
                all(envelope(world.sendRecvReplace(both, 1, MPI.INT, previous, 5, next, 5), MPI.INT), both));
    }

    private void probes() throws MPIException {
        Message message = new Message();
        check(
                "nothing has come",
                all(null, null, true),
                all(world.iProbe(previous, 99), message.imProbe(previous, 99, world), message.isNull()));
        Request[] sends = {
            world.iSend(direct(1, 2, 3), 3, MPI.INT, next, 6), world.iSend(direct(4), 1, MPI.INT, next, 8)
        };
        check("probe", all(previous, 6, 12), envelope(world.probe(MPI.ANY_SOURCE, 6), MPI.BYTE));
        check(
                "matched probe",
                all(all(previous, 6, 3), false),
                all(envelope(message.mProbe(previous, MPI.ANY_TAG, world), MPI.INT), message.isNull()));
        int[] got = new int[3];
        check(
                "matched receive",
                all(3, ints(1, 2, 3), true),
                all(message.mRecv(got, 3, MPI.INT).getCount(MPI.INT), got, message.isNull()));
        while (message.imProbe(previous, 8, world) == null) {
            Thread.yield();
        }
        IntBuffer last = direct(0);
        message.imRecv(last, 1, MPI.INT).waitFor();
        check("nonblocking matched receive", ints(4), last);
        Request.waitAll(sends);
        message.mProbe(MPI.PROC_NULL, 0, world);
        check(
                "the message from nobody",
                all(true, MPI.PROC_NULL),
                all(message.isNoProc(), message.mRecv(got, 0, MPI.INT).getSource()));
    }
}
