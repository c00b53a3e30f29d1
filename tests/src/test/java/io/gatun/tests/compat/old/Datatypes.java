package io.gatun.tests.compat.old;

import mpi.Count;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;

/** Derived types, the units that they count in, and packing. */
final class Datatypes extends Chapter {
    Datatypes() throws MPIException {}

    @Override
    protected void run() throws MPIException {
        check("a primitive", ints(1, 0, 1, 0, 1), bounds(MPI.DOUBLE));
        check("a complex number", ints(2, 0, 2, 0, 2), bounds(MPI.DOUBLE_COMPLEX));
        check("a pair", ints(12, 0, 16, 0, 12), bounds(MPI.DOUBLE_INT));
        Datatype column = Datatype.createVector(3, 1, 2, MPI.INT);
        select("contiguous", Datatype.createContiguous(2, MPI.INT), 2, ints(2, 0, 2, 0, 2), 0, 1, 2, 3);
        select("vector", column.dup(), 1, ints(3, 0, 5, 0, 5), 0, 2, 4);
        select("hvector", Datatype.createHVector(2, 2, 12, MPI.INT), 1, ints(4, 0, 5, 0, 5), 0, 1, 3, 4);
        select("indexed", Datatype.createIndexed(ints(1, 2), ints(4, 1, 99), MPI.INT), 1, ints(3, 1, 4, 1, 4), 4, 1, 2);
        select("hindexed", Datatype.createHIndexed(ints(1, 1), ints(4, 20), MPI.INT), 1, ints(2, 1, 5, 1, 5), 1, 5);
        select("resized", Datatype.createResized(column, 0, 4), 2, ints(3, 0, 1, 0, 5), 0, 2, 4, 1, 3, 5);
        select(
                "struct",
                Datatype.createStruct(ints(1, 2), ints(0, 12), new Datatype[] {MPI.INT, MPI.INT}),
                1,
                ints(12, 0, 20, 0, 20),
                0,
                3,
                4);

        column.commit();
        int[] matrix = {9, 9, 9, 9, 9, 9};
        world.sendRecv(ints(1, 2, rank), 3, MPI.INT, next, 0, MPI.slice(matrix, 1), 1, column, previous, 0);
        check("a column of an array", ints(9, 1, 9, 2, 9, previous), matrix);
        statuses(column);
        labels(column);
        packing();
    }

    private static int[] bounds(Datatype type) throws MPIException {
        return ints(type.getSize(), type.getLb(), type.getExtent(), type.getTrueLb(), type.getTrueExtent());
    }

    private void select(String name, Datatype type, int count, int[] bounds, int... chosen) throws MPIException {
        type.commit();
        int[] got = new int[chosen.length];
        world.sendRecv(direct(0, 1, 2, 3, 4, 5), count, type, next, 0, got, got.length, MPI.INT, previous, 0);
        check(name, all(bounds, chosen), all(bounds(type), got));
        type.free();
        check(name + " is freed", true, type.isNull());
    }

    private void statuses(Datatype column) throws MPIException {
        // The real bindings crash in getElementsX unless a Count has been made before.
        Count count = new Count(1);
        Status status = world.sendRecv(ints(1, 2), 2, MPI.INT, next, 0, MPI.newIntBuffer(5), 1, column, previous, 0);
        check(
                "part of an element",
                all(MPI.UNDEFINED, 2, 2),
                all(
                        status.getCount(column),
                        status.getElements(column),
                        status.getElementsX(column).getCount()));
        status.setElements(column, 6);
        check("setElements", ints(2, 6), ints(status.getCount(column), status.getCount(MPI.INT)));
        count.setCount(3_000_000_000L);
        status.setElementsX(MPI.SHORT, count);
        status.setCancelled(true);
        check(
                "setElementsX",
                all(true, MPI.UNDEFINED, true),
                all(status.getElementsX(MPI.SHORT).equals(count), status.getCount(MPI.SHORT), status.isCancelled()));
        check(
                "counts compare",
                ints(1, 0, -1),
                ints(
                        count.compareTo(new Count(5)),
                        count.compareTo(new Count(count.getCount())),
                        new Count(5).compareTo(count)));
    }

    private void labels(Datatype type) throws MPIException {
        type.setName("column");
        check(
                "names",
                all("column", "MPI_INT32_T", "MPI_DOUBLE"),
                all(type.getName(), MPI.INT.getName(), MPI.DOUBLE.getName()));
        int key = Datatype.createKeyval();
        type.setAttr(key, "metres");
        Datatype copy = type.clone();
        type.deleteAttr(key);
        check("attributes", all("metres", null), all(copy.getAttr(key), type.getAttr(key)));
        copy.free();
        type.free();
        Datatype.freeKeyval(key);
    }

    private void packing() throws MPIException {
        byte[] packed = new byte[world.packSize(2, MPI.INT) + world.packSize(1, MPI.DOUBLE)];
        int end =
                world.pack(new double[] {rank}, 1, MPI.DOUBLE, packed, world.pack(direct(5, 6), 2, MPI.INT, packed, 0));
        world.sendRecvReplace(packed, end, MPI.PACKED, next, 0, previous, 0);
        int[] numbers = new int[3];
        double[] number = new double[1];
        int read =
                world.unpack(packed, world.unpack(packed, 0, MPI.slice(numbers, 1), 2, MPI.INT), number, 1, MPI.DOUBLE);
        check("packing", all(16, 16, ints(0, 5, 6), (double) previous), all(end, read, numbers, number[0]));
    }
}
