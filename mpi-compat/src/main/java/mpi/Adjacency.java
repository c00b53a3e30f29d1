package mpi;

import java.util.Arrays;

/** Converts the flat arrays in which this API gives a topology. As in C, an array may be longer than needed. */
final class Adjacency {
    private Adjacency() {}

    /** Returns each node's neighbours. {@code index} has the running total of edges. */
    static int[][] byIndex(int[] index, int[] edges) {
        int[][] rows = new int[index.length][];
        for (int node = 0; node < rows.length; node++) {
            int from = node == 0 ? 0 : index[node - 1];
            if (index[node] < from || index[node] > edges.length) {
                throw new Refusal(
                        MPI.ERR_ARG,
                        "node " + node + " has edges " + from + " to " + index[node] + ", of " + edges.length);
            }
            rows[node] = Arrays.copyOfRange(edges, from, index[node]);
        }
        return rows;
    }

    static int[][] byDegree(int nodes, int[] degrees, int[] edges) {
        int[] index = first(nodes, degrees);
        for (int node = 1; node < index.length; node++) {
            index[node] += index[node - 1];
        }
        return byIndex(index, edges);
    }

    static int[] first(int most, int[] values) {
        return Arrays.copyOf(values, Math.min(most, values.length));
    }

    static boolean[] first(int most, boolean[] values) {
        return Arrays.copyOf(values, Math.min(most, values.length));
    }
}
