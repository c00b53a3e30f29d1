package io.gatun.bench.mpi;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Request;
import java.lang.foreign.MemorySegment;

/**
 * Exchanges the six faces of a cube of doubles, through subarray types, with twelve nonblocking calls and one wait. The
 * size is that of a face. The ranks lie on a helix, so that even with two of them every face leaves its rank.
 *
 * <p>Face {@code 2 * axis} is the low one of its axis, and the next is the high one.
 */
public final class Halo extends Kernel {
    private static final int FACES = 6;

    private final int edge;
    private final int[] neighbours = new int[FACES];

    public Halo(Setup setup) {
        super(setup, 0, cubeBytes(setup.size()), Datatype.DOUBLE);
        edge = edge(size);
        int ranks = world.size();
        int side = (int) Math.ceil(Math.cbrt(ranks));
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= side) {
            int step = stride % ranks == 0 ? 1 : stride;
            neighbours[2 * axis] = Math.floorMod(rank - step, ranks);
            neighbours[2 * axis + 1] = Math.floorMod(rank + step, ranks);
        }
    }

    /** Returns the inner cells along an edge of the largest cube whose face fits in so many bytes. */
    public static int edge(long faceBytes) {
        return (int) Math.sqrt((double) faceBytes / Double.BYTES);
    }

    /** Returns the bytes of the cube, with its ghost cells. */
    public static long cubeBytes(long faceBytes) {
        return Math.powExact(edge(faceBytes) + 2L, 3) * Double.BYTES;
    }

    @Override
    public Loop java() {
        Buf[] inner = new Buf[FACES];
        Buf[] ghosts = new Buf[FACES];
        for (int face = 0; face < FACES; face++) {
            inner[face] = layer(face / 2, face % 2 == 0 ? 1 : edge);
            ghosts[face] = layer(face / 2, face % 2 == 0 ? 0 : edge + 1);
        }
        Request[] requests = new Request[2 * FACES];
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                for (int face = 0; face < FACES; face++) {
                    requests[face] = world.iRecv(ghosts[face], neighbours[face], face ^ 1);
                }
                for (int face = 0; face < FACES; face++) {
                    requests[FACES + face] = world.iSend(inner[face], neighbours[face], face);
                }
                Request.awaitAll(requests);
            }
        };
    }

    private Buf layer(int axis, int position) {
        long[] extent = {edge, edge, edge};
        long[] start = {1, 1, 1};
        extent[axis] = 1;
        start[axis] = position;
        Datatype type = Datatype.DOUBLE.subarray(new long[] {edge + 2L, edge + 2L, edge + 2L}, extent, start);
        atEnd(type::close);
        return receive.buf().as(type, 1);
    }

    @Override
    public Loop c() {
        int[] n = neighbours;
        return statefulMpiTwin("halo", arguments(n[0], n[1], n[2], n[3], n[4], n[5], edge));
    }

    @Override
    public void prepare(int round) {
        MemorySegment cube = receive.segment();
        for (long cell = 0; cell < cube.byteSize() / Double.BYTES; cell++) {
            cube.setAtIndex(JAVA_DOUBLE, cell, value(round, rank, cell));
        }
    }

    /** A face's ghost cells must hold the neighbour's opposite layer, and every other cell what it held before. */
    @Override
    public boolean verify(int round) {
        MemorySegment cube = receive.segment();
        long side = edge + 2L;
        long[] strides = {side * side, side, 1};
        for (long cell = 0; cell < side * side * side; cell++) {
            int outside = 0;
            double ghost = 0;
            for (int axis = 0; axis < 3; axis++) {
                long position = cell / strides[axis] % side;
                if (position == 0 || position == side - 1) {
                    outside++;
                    long opposite = cell + (position == 0 ? edge : -edge) * strides[axis];
                    ghost = value(round, neighbours[2 * axis + (position == 0 ? 0 : 1)], opposite);
                }
            }
            if (cube.getAtIndex(JAVA_DOUBLE, cell) != (outside == 1 ? ghost : value(round, rank, cell))) {
                return false;
            }
        }
        return true;
    }

    private double value(int round, int owner, long cell) {
        return (double) ((cell * world.size() + owner) * 4 + round);
    }
}
