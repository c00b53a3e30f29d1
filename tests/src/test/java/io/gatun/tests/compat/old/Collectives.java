package io.gatun.tests.compat.old;

import java.nio.IntBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/** The collectives that move data. */
final class Collectives extends Forms {
    private static final int ROOT = 1;
    private static final Datatype INT = MPI.INT;
    private static final int[] COUNTS = {1, 1, 1, 1, 99};
    private static final int[] REVERSED = {3, 2, 1, 0, 99};
    private static final int[] UP = {10, 11, 12, 13};
    private static final int[] DOWN = {13, 12, 11, 10};

    private final boolean isRoot = rank == ROOT;
    private final int[] mine = {10 + rank};

    Collectives() throws MPIException {}

    @Override
    protected void run() throws MPIException {
        world.iBarrier().waitFor();
        each(
                "bcast",
                ints(),
                mine,
                ints(11),
                (s, r) -> world.bcast(r, 1, INT, ROOT),
                (s, r) -> world.iBcast(r, 1, INT, ROOT));
        gathers();
        scatters();
        amongAll();
        liberties();
    }

    /** Returns room for a block from each rank, with this rank's own at one place. */
    private int[] own(int place) {
        int[] blocks = new int[RANKS];
        blocks[place] = 10 + rank;
        return blocks;
    }

    private void gathers() throws MPIException {
        int[] none = new int[RANKS];
        each(
                "gather",
                mine,
                none,
                isRoot ? UP : none,
                (s, r) -> world.gather(s, 1, INT, r, 1, INT, ROOT),
                (s, r) -> world.iGather(s, 1, INT, r, 1, INT, ROOT));
        each(
                "gather in place",
                ints(),
                isRoot ? own(ROOT) : mine,
                isRoot ? UP : mine,
                (s, r) -> world.gather(r, 1, INT, ROOT),
                (s, r) -> world.iGather(r, 1, INT, ROOT));
        each(
                "gatherv",
                mine,
                none,
                isRoot ? DOWN : none,
                (s, r) -> world.gatherv(s, 1, INT, r, COUNTS, REVERSED, INT, ROOT),
                (s, r) -> world.iGatherv(s, 1, INT, r, COUNTS, REVERSED, INT, ROOT));
        if (isRoot) {
            each(
                    "gatherv in place",
                    ints(),
                    own(2),
                    DOWN,
                    (s, r) -> world.gatherv(r, COUNTS, REVERSED, INT, ROOT),
                    (s, r) -> world.iGatherv(r, COUNTS, REVERSED, INT, ROOT));
        } else {
            each(
                    "gatherv in place",
                    mine,
                    none,
                    none,
                    (s, r) -> world.gatherv(s, 1, INT, ROOT),
                    (s, r) -> world.iGatherv(s, 1, INT, ROOT));
        }
    }

    private void scatters() throws MPIException {
        each(
                "scatter",
                UP,
                ints(0),
                mine,
                (s, r) -> world.scatter(s, 1, INT, r, 1, INT, ROOT),
                (s, r) -> world.iScatter(s, 1, INT, r, 1, INT, ROOT));
        each(
                "scatter in place",
                ints(),
                isRoot ? UP : ints(0),
                isRoot ? UP : mine,
                (s, r) -> world.scatter(r, 1, INT, ROOT),
                (s, r) -> world.iScatter(r, 1, INT, ROOT));
        each(
                "scatterv",
                DOWN,
                ints(0),
                mine,
                (s, r) -> world.scatterv(s, COUNTS, REVERSED, INT, r, 1, INT, ROOT),
                (s, r) -> world.iScatterv(s, COUNTS, REVERSED, INT, r, 1, INT, ROOT));
        if (isRoot) {
            each(
                    "scatterv in place",
                    DOWN,
                    ints(),
                    ints(),
                    (s, r) -> world.scatterv(s, COUNTS, REVERSED, INT, ROOT),
                    (s, r) -> world.iScatterv(s, COUNTS, REVERSED, INT, ROOT));
        } else {
            each(
                    "scatterv in place",
                    ints(),
                    ints(0),
                    mine,
                    (s, r) -> world.scatterv(r, 1, INT, ROOT),
                    (s, r) -> world.iScatterv(r, 1, INT, ROOT));
        }
    }

    private void amongAll() throws MPIException {
        int[] none = new int[RANKS];
        each(
                "allGather",
                mine,
                none,
                UP,
                (s, r) -> world.allGather(s, 1, INT, r, 1, INT),
                (s, r) -> world.iAllGather(s, 1, INT, r, 1, INT));
        each(
                "allGather in place",
                ints(),
                own(rank),
                UP,
                (s, r) -> world.allGather(r, 1, INT),
                (s, r) -> world.iAllGather(r, 1, INT));
        each(
                "allGatherv",
                mine,
                none,
                DOWN,
                (s, r) -> world.allGatherv(s, 1, INT, r, COUNTS, REVERSED, INT),
                (s, r) -> world.iAllGatherv(s, 1, INT, r, COUNTS, REVERSED, INT));
        each(
                "allGatherv in place",
                ints(),
                own(3 - rank),
                DOWN,
                (s, r) -> world.allGatherv(r, COUNTS, REVERSED, INT),
                (s, r) -> world.iAllGatherv(r, COUNTS, REVERSED, INT));

        int[] row = {10 * rank, 10 * rank + 1, 10 * rank + 2, 10 * rank + 3};
        int[] backwards = {30 + rank, 20 + rank, 10 + rank, rank};
        each(
                "allToAll",
                row,
                none,
                ints(rank, 10 + rank, 20 + rank, 30 + rank),
                (s, r) -> world.allToAll(s, 1, INT, r, 1, INT),
                (s, r) -> world.iAllToAll(s, 1, INT, r, 1, INT));
        int[] forwards = {0, 1, 2, 3};
        each(
                "allToAllv",
                row,
                none,
                backwards,
                (s, r) -> world.allToAllv(s, COUNTS, forwards, INT, r, COUNTS, REVERSED, INT),
                (s, r) -> world.iAllToAllv(s, COUNTS, forwards, INT, r, COUNTS, REVERSED, INT));
        Datatype[] types = {INT, INT, INT, INT};
        int[] from = {0, 4, 8, 12};
        int[] to = {12, 8, 4, 0};
        IntBuffer[] got = {direct(none), direct(none)};
        world.allToAllw(direct(row), COUNTS, from, types, got[0], COUNTS, to, types);
        world.iAllToAllw(direct(row), COUNTS, from, types, got[1], COUNTS, to, types)
                .waitFor();
        check("allToAllw", all(backwards, backwards), all(array(got[0]), array(got[1])));
    }

    /** What Gatun's own API refuses. */
    private void liberties() throws MPIException {
        int[] gathered = isRoot ? new int[RANKS] : null;
        world.gather(mine, 1, INT, gathered, 1, INT, ROOT);
        int[] dealt = new int[1];
        world.scatterv(gathered, isRoot ? COUNTS : null, isRoot ? REVERSED : null, INT, dealt, 1, INT, ROOT);
        check("nulls where they mean nothing", ints(13 - rank), dealt);

        int[] both = own(0);
        world.allGather(both, 1, INT, both, 1, INT);
        check("one array on both sides", UP, both);
        world.allToAll(both, 1, INT, both, 1, INT);
        check("and again", ints(10 + rank, 10 + rank, 10 + rank, 10 + rank), both);

        IntBuffer spaced = MPI.newIntBuffer(8);
        world.allGatherv(mine, 1, INT, spaced, ints(2, 2, 2, 2), ints(0, 2, 4, 6), INT);
        check("allGatherv with counts to spare", ints(10, 0, 11, 0, 12, 0, 13, 0), spaced);
        spaced = direct(9, 9, 9, 9, 9, 9, 9, 9);
        world.gatherv(mine, 1, INT, spaced, ints(2, 2, 2, 2), ints(0, 2, 4, 6), INT, ROOT);
        check(
                "gatherv with counts to spare",
                isRoot ? ints(10, 9, 11, 9, 12, 9, 13, 9) : ints(9, 9, 9, 9, 9, 9, 9, 9),
                spaced);
        IntBuffer roomy = direct(9, 9, 9);
        world.scatterv(UP, COUNTS, ints(0, 1, 2, 3), INT, roomy, 3, INT, ROOT);
        check("scatterv with a count to spare", ints(10 + rank, 9, 9), roomy);

        IntBuffer raw = MPI.newIntBuffer(RANKS);
        world.allGather(mine, 1, INT, raw, 4, MPI.BYTE);
        check("ints sent and bytes received", UP, raw);
    }
}
