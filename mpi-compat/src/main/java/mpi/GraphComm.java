package mpi;

import io.gatun.mpi.Topologies;
import java.util.Arrays;
import java.util.List;

/** A communicator whose ranks form a graph, or a distributed graph. */
public final class GraphComm extends Intracomm {
    GraphComm(Origin origin) {
        super(origin);
    }

    @Override
    public GraphComm clone() {
        return (GraphComm) super.clone();
    }

    @Override
    public GraphComm dup() throws MPIException {
        return new GraphComm(duplicate());
    }

    @Override
    public GraphComm iDup() throws MPIException {
        return new GraphComm(startDuplicate());
    }

    @Override
    public GraphComm dupWithInfo(Info info) throws MPIException {
        return new GraphComm(duplicate(info));
    }

    /** Returns the whole graph. */
    public GraphParms getDims() throws MPIException {
        int[][] rows = errors.get(() -> core().graphNeighbors());
        int[] index = new int[rows.length];
        Arrays.setAll(index, node -> rows[node].length + (node == 0 ? 0 : index[node - 1]));
        return new GraphParms(
                index, Arrays.stream(rows).flatMapToInt(Arrays::stream).toArray());
    }

    /** Returns a rank's neighbours. */
    public int[] getNeighbors(int rank) throws MPIException {
        return errors.get(() -> core().graphNeighbors(rank));
    }

    /** Returns this rank's edges in a distributed graph. Without weights, each is 0. */
    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        Topologies.Edges edges = errors.get(() -> core().distGraphNeighbors());
        int in = edges.sources().size();
        int out = edges.destinations().size();
        return new DistGraphNeighbors(
                padded(edges.sources(), in),
                padded(edges.sourceWeights(), in),
                padded(edges.destinations(), out),
                padded(edges.destinationWeights(), out),
                edges.weighted());
    }

    /** Returns the rank that this one would have in such a graph, or {@link MPI#UNDEFINED}. */
    public int map(int[] index, int[] edges) throws MPIException {
        return Ranks.back(errors.get(() -> core().graphMap(Adjacency.byIndex(index, edges))));
    }

    private static int[] padded(List<Integer> values, int length) {
        return Arrays.copyOf(values.stream().mapToInt(Integer::intValue).toArray(), length);
    }
}
