package mpi;

import io.gatun.mpi.Topologies;

/** A communicator whose ranks form a grid. */
public final class CartComm extends Intracomm {
    CartComm(Origin origin) {
        super(origin);
    }

    @Override
    public CartComm clone() {
        return (CartComm) super.clone();
    }

    @Override
    public CartComm dup() throws MPIException {
        return new CartComm(duplicate());
    }

    @Override
    public CartComm iDup() throws MPIException {
        return new CartComm(startDuplicate());
    }

    @Override
    public CartComm dupWithInfo(Info info) throws MPIException {
        return new CartComm(duplicate(info));
    }

    /** Returns the grid's shape, and this rank's place. */
    public CartParms getTopo() throws MPIException {
        return errors.get(() -> new CartParms(core().cartDims(), core().cartPeriods(), core().cartCoords()));
    }

    /** Returns the rank at some coordinates. */
    public int getRank(int[] coords) throws MPIException {
        return errors.get(() -> core().cartRank(Adjacency.first(core().cartDims().length, coords)));
    }

    /** Returns a rank's coordinates. */
    public int[] getCoords(int rank) throws MPIException {
        return errors.get(() -> core().cartCoords(rank));
    }

    /** Returns this rank's partners when every rank sends {@code disp} steps up a dimension. */
    public ShiftParms shift(int direction, int disp) throws MPIException {
        Topologies.Shift shift = errors.get(() -> core().cartShift(direction, disp));
        return new ShiftParms(Ranks.back(shift.source()), Ranks.back(shift.destination()));
    }

    /** Returns the slice through this rank that keeps some dimensions. Collective. */
    public CartComm sub(boolean[] remainDims) throws MPIException {
        return new CartComm(derive(() -> core().cartSub(Adjacency.first(core().cartDims().length, remainDims))));
    }

    /** Returns the rank that this one would have in such a grid, or {@link MPI#UNDEFINED}. */
    public int map(int[] dims, boolean[] periods) throws MPIException {
        return Ranks.back(errors.get(() -> core().cartMap(dims, Adjacency.first(dims.length, periods))));
    }

    /** Replaces the zeros in {@code dims}, to give a grid that is as square as can be. */
    public static void createDims(int nnodes, int[] dims) throws MPIException {
        int[] sides = ErrorScope.global().get(() -> Topologies.dimsCreate(nnodes, dims));
        System.arraycopy(sides, 0, dims, 0, dims.length);
    }
}
