package io.gatun.tests.compat.old;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;

/** The collectives that combine data, and user operations. */
final class Reductions extends Forms {
    private static final Datatype INT = MPI.INT;
    private static final Op SUM = MPI.SUM;

    Reductions() throws MPIException {}

    @Override
    protected void run() throws MPIException {
        forms();
        predefined();
        userOperations();
    }

    private void forms() throws MPIException {
        int[] mine = {rank + 1};
        int[] none = {0};
        each(
                "reduce",
                mine,
                none,
                rank == 2 ? ints(10) : none,
                (s, r) -> world.reduce(s, r, 1, INT, SUM, 2),
                (s, r) -> world.iReduce(s, r, 1, INT, SUM, 2));
        each(
                "reduce in place",
                none,
                mine,
                rank == 0 ? ints(10) : mine,
                (s, r) -> world.reduce(r, 1, INT, SUM, 0),
                (s, r) -> world.iReduce(r, 1, INT, SUM, 0));
        each(
                "allReduce",
                mine,
                none,
                ints(10),
                (s, r) -> world.allReduce(s, r, 1, INT, SUM),
                (s, r) -> world.iAllReduce(s, r, 1, INT, SUM));
        each(
                "allReduce in place",
                none,
                mine,
                ints(10),
                (s, r) -> world.allReduce(r, 1, INT, SUM),
                (s, r) -> world.iAllReduce(r, 1, INT, SUM));
        int[] upTo = {(rank + 1) * (rank + 2) / 2};
        each(
                "scan",
                mine,
                none,
                upTo,
                (s, r) -> world.scan(s, r, 1, INT, SUM),
                (s, r) -> world.iScan(s, r, 1, INT, SUM));
        each(
                "scan in place",
                none,
                mine,
                upTo,
                (s, r) -> world.scan(r, 1, INT, SUM),
                (s, r) -> world.iScan(r, 1, INT, SUM));

        // Rank 0 gets nothing from an exclusive scan, and only the start of a buffer counts after a scatter in place.
        IntBuffer[] below = {direct(0), direct(0), direct(mine), direct(mine)};
        world.exScan(mine, below[0], 1, INT, SUM);
        world.iExScan(direct(mine), below[1], 1, INT, SUM).waitFor();
        world.exScan(below[2], 1, INT, SUM);
        world.iExScan(below[3], 1, INT, SUM).waitFor();
        for (int i = 0; i < below.length && rank > 0; i++) {
            check("exScan " + i, rank * (rank + 1) / 2, below[i].get(0));
        }

        int[] row = {rank, 2 * rank, 3 * rank, 4 * rank};
        int[] ones = {1, 1, 1, 1};
        int[] share = {6 * (rank + 1)};
        each(
                "reduceScatter",
                row,
                none,
                share,
                (s, r) -> world.reduceScatter(s, r, ones, INT, SUM),
                (s, r) -> world.iReduceScatter(s, r, ones, INT, SUM));
        each(
                "reduceScatterBlock",
                row,
                none,
                share,
                (s, r) -> world.reduceScatterBlock(s, r, 1, INT, SUM),
                (s, r) -> world.iReduceScatterBlock(s, r, 1, INT, SUM));
        IntBuffer[] inPlace = {direct(row), direct(row), direct(row), direct(row)};
        world.reduceScatter(inPlace[0], ones, INT, SUM);
        world.iReduceScatter(inPlace[1], ones, INT, SUM).waitFor();
        world.reduceScatterBlock(inPlace[2], 1, INT, SUM);
        world.iReduceScatterBlock(inPlace[3], 1, INT, SUM).waitFor();
        for (int i = 0; i < inPlace.length; i++) {
            check("reduceScatter in place " + i, share[0], inPlace[i].get(0));
        }
    }

    private void predefined() throws MPIException {
        Op[] ops = {MPI.MAX, MPI.MIN, MPI.PROD, MPI.LAND, MPI.LOR, MPI.LXOR, MPI.BAND, MPI.BOR, MPI.BXOR};
        int[] results = new int[ops.length];
        for (int i = 0; i < ops.length; i++) {
            world.allReduce(ints(rank + 4), MPI.slice(results, i), 1, INT, ops[i]);
        }
        check("operations", ints(7, 4, 840, 1, 1, 0, 4, 7, 0), results);

        byte[] bytes = {(byte) (rank == 1 ? 200 : rank)};
        world.allReduce(bytes, 1, MPI.BYTE, MPI.MAX);
        check("bytes are unsigned", (byte) 200, bytes[0]);
        boolean[] flags = {rank == 1, false};
        world.allReduce(flags, 2, MPI.BOOLEAN, MPI.BOR);
        check("booleans are bytes", new boolean[] {true, false}, flags);

        int[] both = {rank};
        world.allReduce(both, both, 1, INT, SUM);
        world.reduce(both, rank == 3 ? both : null, 1, INT, SUM, 3);
        Comm.reduceLocal(ints(100), both, 1, INT, SUM);
        check("one array on both sides, and null off the root", rank == 3 ? 124 : 106, both[0]);
    }

    private void userOperations() throws MPIException {
        // Joins decimal digits, so it does not commute.
        UserFunction join = new UserFunction() {
            @Override
            public void call(Object inVec, Object inOutVec, int count, Datatype type) throws MPIException {
                int[] in = (int[]) inVec;
                int[] inOut = (int[]) inOutVec;
                for (int i = 0; i < count * type.getExtent(); i++) {
                    inOut[i] = Integer.parseInt(in[i] + "" + inOut[i]);
                }
            }
        };
        // The real bindings fail on an operation's second use.
        Op digits = new Op(join, false);
        Datatype two = Datatype.createContiguous(2, INT);
        two.commit();
        int[] joined = new int[2];
        IntBuffer paired = direct(rank + 1, 9 - rank);
        world.allReduce(paired, joined, 2, INT, digits);
        world.allReduce(paired, 1, two, new Op(join, false));
        check("a function of arrays", all(ints(1234, 9876), ints(1234, 9876)), all(joined, array(paired)));
        check("in use", all(false, false, true), all(digits.isCommutative(), digits.isNull(), SUM.isCommutative()));
        digits.free();
        two.free();
        check("freed", true, digits.isNull());

        Op inBuffers = new Op(
                new UserFunction() {
                    @Override
                    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                        inOut.putDouble(0, type == MPI.DOUBLE ? in.getDouble(0) + inOut.getDouble(0) : Double.NaN);
                    }
                },
                true);
        double[] sum = {rank};
        world.allReduce(sum, 1, MPI.DOUBLE, inBuffers);
        check("a function of buffers", 6.0, sum[0]);
        inBuffers.free();

        Op ofBooleans = new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        ((boolean[]) inOut)[0] |= ((boolean[]) in)[0];
                    }
                },
                true);
        boolean[] any = {rank == 0};
        world.allReduce(any, 1, MPI.BOOLEAN, ofBooleans);
        check("a function of booleans", true, any[0]);
        ofBooleans.free();
    }
}
