package io.gatun.tests.compat.old;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import mpi.DoubleComplex;
import mpi.DoubleInt;
import mpi.FloatComplex;
import mpi.FloatInt;
import mpi.Int2;
import mpi.LongInt;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShortInt;
import mpi.Struct;

/** Structs, pairs and complex numbers. */
final class Structs extends Chapter {
    Structs() throws MPIException {}

    static final class Point extends Struct {
        final int x = addDouble();
        final int id = addInt();

        @Override
        protected View newData() {
            return new View();
        }

        final class View extends Struct.Data {
            void fill(int value) {
                putDouble(x, value / 2.0);
                putInt(id, value);
            }

            String show() {
                return getDouble(x) + "/" + getInt(id);
            }
        }
    }

    /** A field of every kind, first alone and then as an array of two. */
    static final class Everything extends Struct {
        final Point point = new Point();
        final int[] one = {
            addByte(),
            addChar(),
            addShort(),
            setOffset(8).addLong(),
            addFloat(),
            setOffset(24).addStruct(point),
            addData(MPI.FLOAT_COMPLEX)
        };
        final int[] two = {
            addLong(2),
            addDouble(2),
            addStruct(point, 2),
            addData(MPI.FLOAT_COMPLEX, 2),
            addInt(2),
            addFloat(2),
            addChar(2),
            addShort(2),
            addByte(2)
        };

        Everything() throws MPIException {}

        @Override
        protected View newData() {
            return new View();
        }

        final class View extends Struct.Data {
            void fill(int n) throws MPIException {
                putByte(one[0], (byte) n);
                putChar(one[1], 'a');
                putShort(one[2], (short) 2);
                putLong(one[3], 3);
                putFloat(one[4], 4);
                this.<Point, Point.View>getData(point, one[5]).fill(5);
                putLong(two[0], 1, 6);
                putDouble(two[1], 1, 7);
                this.<Point, Point.View>getData(point, two[2], 1).fill(8);
                putInt(two[4], 1, 9);
                putFloat(two[5], 1, 10);
                putChar(two[6], 1, 'b');
                putShort(two[7], 1, (short) 11);
                putByte(two[8], 1, (byte) 12);
                FloatComplex.get(getBuffer(MPI.FLOAT_COMPLEX, one[6])).putImag(13);
                FloatComplex.get(getBuffer(MPI.FLOAT_COMPLEX, two[3], 1)).putReal(14);
            }

            Object[] show() throws MPIException {
                return all(
                        getByte(one[0]),
                        getChar(one[1]),
                        getShort(one[2]),
                        getLong(one[3]),
                        getFloat(one[4]),
                        this.<Point, Point.View>getData(point, one[5]).show(),
                        getLong(two[0], 1),
                        getDouble(two[1], 1),
                        this.<Point, Point.View>getData(point, two[2], 1).show(),
                        getInt(two[4], 1),
                        getFloat(two[5], 1),
                        getChar(two[6], 1),
                        getShort(two[7], 1),
                        getByte(two[8], 1),
                        FloatComplex.get(getBuffer(MPI.FLOAT_COMPLEX, one[6])).getImag(),
                        FloatComplex.get(getBuffer(MPI.FLOAT_COMPLEX, two[3]), 1)
                                .getReal());
            }
        }
    }

    @Override
    protected void run() throws MPIException {
        Everything struct = new Everything();
        check(
                "offsets",
                all(ints(0, 1, 3, 8, 16, 24, 40), ints(48, 64, 80, 112, 128, 136, 144, 148, 152)),
                all(struct.one, struct.two));
        check("extents", ints(16, 160), ints(struct.point.getExtent(), struct.getExtent()));
        byte[] out = new byte[2 * struct.getExtent()];
        ByteBuffer in = MPI.newByteBuffer(out.length);
        Everything.View second = struct.getData(out, 1);
        second.fill(rank);
        world.sendRecv(second.getBuffer(), 1, struct.getType(), next, 0, in, 1, struct.getType(), previous, 0);
        check(
                "fields",
                all(previous, 'a', 2, 3, 4.0, "2.5/5", 6, 7.0, "4.0/8", 9, 10.0, 'b', 11, 12, 13.0, 14.0),
                struct.<Everything.View>getData(in).show());
        fails("an offset inside a field", IllegalArgumentException.class, () -> new Point().setOffset(4));
        pairs();
        complex();
    }

    private void pairs() throws MPIException {
        int score = rank == 2 ? 50 : rank;
        ByteBuffer buffer = MPI.newByteBuffer(2 * MPI.int2.getExtent());
        Int2.Data ints = MPI.int2.getData(buffer, 1);
        ints.putValue(score);
        ints.putIndex(rank);
        world.allReduce(buffer, 2, MPI.INT2, MPI.MAXLOC);

        byte[] bytes = new byte[16];
        ShortInt.Data shorts = MPI.shortInt.getData(bytes);
        shorts.putValue((short) -score);
        shorts.putIndex(rank);
        world.allReduce(bytes, 1, MPI.SHORT_INT, MPI.MINLOC);
        check(
                "int and short pairs",
                ints(50, 2, -50, 2),
                ints(ints.getValue(), ints.getIndex(), shorts.getValue(), shorts.getIndex()));

        LongInt.Data longs = MPI.longInt.getData(bytes);
        longs.putValue(score);
        longs.putIndex(rank);
        world.allReduce(bytes, 1, MPI.LONG_INT, MPI.MAXLOC);
        check("long pairs", all(50, 2), all(longs.getValue(), longs.getIndex()));

        FloatInt.Data floats = MPI.floatInt.getData(bytes);
        floats.putValue(score);
        floats.putIndex(rank);
        world.allReduce(bytes, 1, MPI.FLOAT_INT, MPI.MAXLOC);
        check("float pairs", all(50.0, 2), all(floats.getValue(), floats.getIndex()));

        DoubleInt.Data doubles = MPI.doubleInt.getData(bytes);
        doubles.putValue(-score);
        doubles.putIndex(rank);
        world.allReduce(bytes, 1, MPI.DOUBLE_INT, MPI.MINLOC);
        check("double pairs", all(-50.0, 2), all(doubles.getValue(), doubles.getIndex()));
    }

    /** The fourth power of 1 + i is -4. */
    private void complex() throws MPIException {
        double[] doubles = new double[4];
        DoubleComplex z = DoubleComplex.get(doubles, 1);
        z.putReal(1);
        z.putImag(1);
        world.allReduce(z.getBuffer(), 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
        check(
                "a product",
                all(-4.0, 0.0, 0.0),
                all(
                        z.getReal(),
                        Math.abs(z.getImag()),
                        DoubleComplex.get(doubles).getReal()));

        ByteBuffer bytes = MPI.newByteBuffer(32);
        DoubleComplex.get(bytes).putReal(1);
        DoubleComplex.get(bytes, 1).putImag(2);
        world.allReduce(bytes, 2, MPI.DOUBLE_COMPLEX, MPI.SUM);
        check(
                "a sum of doubles",
                all(4.0, 8.0),
                all(
                        DoubleComplex.get(bytes.asDoubleBuffer()).getReal(),
                        DoubleComplex.get(bytes.asDoubleBuffer(), 1).getImag()));

        float[] floats = {1, 2, 3, 4};
        FloatBuffer sum = MPI.newFloatBuffer(2);
        world.allReduce(FloatComplex.get(floats, 1).getBuffer(), sum, 1, MPI.FLOAT_COMPLEX, MPI.SUM);
        check(
                "a sum of floats",
                all(12.0, 16.0, 1.0),
                all(
                        FloatComplex.get(sum).getReal(),
                        FloatComplex.get(sum, 0).getImag(),
                        FloatComplex.get(floats).getReal()));
    }
}
