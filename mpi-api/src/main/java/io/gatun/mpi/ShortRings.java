package io.gatun.mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * On a periodic dimension of one or two ranks, both neighbours are the same rank. What goes down must arrive from
 * above, but some libraries deliver it from below, in some forms of some calls. Each is tried once, on a ring of this
 * rank alone; where it is wrong, the two blocks change places before they are sent.
 */
final class ShortRings {
    enum Variant {
        EQUAL,
        V,
        W
    }

    private record Kind(Variant variant, Form form) {}

    private static final int PROBE_TAG = 32767;
    private static final Map<Kind, Boolean> CROSSED = new ConcurrentHashMap<>();

    private ShortRings() {}

    /** Returns the block that belongs in each place of the send side, or none if all stay. */
    static int[] order(Comm grid) {
        int[] dims = grid.cartDims();
        boolean[] periodic = grid.cartPeriods();
        int[] order = IntStream.range(0, 2 * dims.length)
                .map(i -> periodic[i / 2] && dims[i / 2] <= 2 ? i ^ 1 : i)
                .toArray();
        return IntStream.range(0, order.length).allMatch(i -> order[i] == i) ? new int[0] : order;
    }

    static boolean areCrossed(Comm comm, Variant variant, Form form) {
        Kind kind = new Kind(variant, form);
        Boolean crossed = CROSSED.get(kind);
        if (crossed == null) {
            crossed = probe(comm, kind);
            CROSSED.put(kind, crossed);
        }
        return crossed;
    }

    private static synchronized boolean probe(Comm comm, Kind kind) {
        int[] out = {1, 2};
        int[] in = new int[2];
        int[] ones = {1, 1};
        try (Group all = comm.group();
                Group me = all.incl(comm.rank());
                Comm alone = comm.createGroup(me, PROBE_TAG);
                Comm ring = alone.cartCreate(new int[] {1}, new boolean[] {true}, false)) {
            ring.degrees = new NeighborExchanges.Degrees(2, 2, new int[0]);
            Request request = switch (kind.variant) {
                case EQUAL -> NeighborExchanges.allToAll(ring, kind.form, Buf.of(out), Buf.of(in));
                case V ->
                    NeighborExchanges.allToAllv(
                            ring, kind.form, Blocks.of(Buf.of(out), ones), Blocks.of(Buf.of(in), ones));
                case W ->
                    NeighborExchanges.allToAllw(
                            ring, kind.form, new Buf[] {Buf.of(out, 0, 1), Buf.of(out, 1, 1)}, new Buf[] {
                                Buf.of(in, 0, 1), Buf.of(in, 1, 1)
                            });
            };
            if (request instanceof PersistentRequest persistent) {
                try (persistent) {
                    persistent.start();
                    persistent.awaitNoStatus();
                }
            }
            request.awaitNoStatus();
        }
        return in[0] == out[0];
    }
}
