package io.gatun.samples;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Request;
import io.gatun.mpi.Topologies;

/** The temperatures of {@link Heat}: an n by n plate with cold edges, cut into one block for each rank of a grid. */
public final class Plate implements AutoCloseable {
    private record Block(int top, int left, int rows, int columns) {}

    final Comm grid;
    final int n;
    long steps;

    private final Block mine;
    private final int width;
    private final Datatype column;
    private final Datatype interior;

    // This rank's block in row order, inside a border of one point: the halo, or the plate's edge.
    private double[] u;
    private double[] next;

    /** Starts with two hot discs. Collective. */
    public Plate(Comm comm, int n) {
        int[] sides = Topologies.dimsCreate(comm.size(), 2);
        if (n < sides[0]) {
            throw new IllegalArgumentException(comm.size() + " ranks need at least " + sides[0] + " rows, not " + n);
        }
        this.n = n;
        grid = comm.cartCreate(sides, new boolean[2], false);
        mine = blockOf(grid.rank());
        width = mine.columns + 2;
        column = Datatype.DOUBLE.vector(mine.rows, 1, width);
        interior = Datatype.DOUBLE.vector(mine.rows, mine.columns, width);
        u = new double[Math.multiplyExact(mine.rows + 2, width)];
        next = new double[u.length];
        for (int i = 0; i < mine.rows; i++) {
            for (int j = 0; j < mine.columns; j++) {
                double y = (mine.top + i + 0.5) / n;
                double x = (mine.left + j + 0.5) / n;
                boolean hot = StrictMath.hypot(x - 0.35, y - 0.4) < 0.2 || StrictMath.hypot(x - 0.7, y - 0.7) < 0.12;
                u[(i + 1) * width + j + 1] = hot ? 1 : 0;
            }
        }
    }

    private Block blockOf(int rank) {
        int[] sides = grid.cartDims();
        int[] at = grid.cartCoords(rank);
        int top = n * at[0] / sides[0];
        int left = n * at[1] / sides[1];
        return new Block(top, left, n * (at[0] + 1) / sides[0] - top, n * (at[1] + 1) / sides[1] - left);
    }

    /** Takes one explicit step in time. Collective. */
    public void step() {
        Topologies.Shift down = grid.cartShift(0, 1);
        Topologies.Shift right = grid.cartShift(1, 1);
        grid.sendRecv(row(mine.rows), down.destination(), 0, row(0), down.source(), 0);
        grid.sendRecv(row(1), down.source(), 0, row(mine.rows + 1), down.destination(), 0);
        grid.sendRecv(column(mine.columns), right.destination(), 0, column(0), right.source(), 0);
        grid.sendRecv(column(1), right.source(), 0, column(mine.columns + 1), right.destination(), 0);
        for (int i = 1; i <= mine.rows; i++) {
            for (int at = i * width + 1; at <= i * width + mine.columns; at++) {
                next[at] = (u[at] + u[at - width] + u[at + width] + u[at - 1] + u[at + 1]) / 5;
            }
        }
        double[] old = u;
        u = next;
        next = old;
        steps++;
    }

    private Buf row(int i) {
        return Buf.of(u, i * width + 1, mine.columns);
    }

    private Buf column(int j) {
        return from(width + j).as(column, 1);
    }

    private Buf from(int offset) {
        return Buf.of(u, offset, u.length - offset);
    }

    /** This rank's points, without the border. */
    Buf points() {
        return from(width + 1).as(interior, 1);
    }

    /** Where a rank's points lie in the whole plate. The caller closes it. */
    Datatype placeOf(int rank) {
        Block block = blockOf(rank);
        return Datatype.DOUBLE.subarray(
                new long[] {n, n}, new long[] {block.rows, block.columns}, new long[] {block.top, block.left});
    }

    /** Returns the whole plate in row order on rank 0, and nothing elsewhere. Collective. */
    public double[] gather() {
        Request sending = grid.iSend(points(), 0, 1);
        double[] whole = new double[grid.rank() == 0 ? Math.multiplyExact(n, n) : 0];
        for (int rank = 0; grid.rank() == 0 && rank < grid.size(); rank++) {
            try (Datatype place = placeOf(rank)) {
                grid.recv(Buf.of(whole).as(place, 1), rank, 1);
            }
        }
        sending.await();
        return whole;
    }

    /** Returns how many steps it has taken, those before a checkpoint included. */
    public long steps() {
        return steps;
    }

    @Override
    public void close() {
        column.close();
        interior.close();
        grid.close();
    }
}
