package mpi;

/** This rank's edges in a distributed graph. */
public final class DistGraphNeighbors {
    private final int[] sources;
    private final int[] sourceWeights;
    private final int[] destinations;
    private final int[] destinationWeights;
    private final boolean weighted;

    DistGraphNeighbors(
            int[] sources, int[] sourceWeights, int[] destinations, int[] destinationWeights, boolean weighted) {
        this.sources = sources;
        this.sourceWeights = sourceWeights;
        this.destinations = destinations;
        this.destinationWeights = destinationWeights;
        this.weighted = weighted;
    }

    /** Returns the number of edges that end here. */
    public int getInDegree() {
        return sources.length;
    }

    /** Returns the number of edges that start here. */
    public int getOutDegree() {
        return destinations.length;
    }

    /** Returns whether the graph was made with weights. */
    public boolean isWeighted() {
        return weighted;
    }

    /** Returns the rank at which an incoming edge starts. */
    public int getSource(int i) {
        return sources[i];
    }

    /** Returns the weight of an incoming edge. */
    public int getSourceWeight(int i) {
        return sourceWeights[i];
    }

    /** Returns the rank at which an outgoing edge ends. */
    public int getDestination(int i) {
        return destinations[i];
    }

    /** Returns the weight of an outgoing edge. */
    public int getDestinationWeight(int i) {
        return destinationWeights[i];
    }
}
