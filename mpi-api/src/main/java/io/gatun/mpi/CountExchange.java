package io.gatun.mpi;

import java.util.Arrays;

/** Tells each receiver of a vector collective how much is coming. Sizes travel in bytes, as the sides' types may differ. */
final class CountExchange {
    private CountExchange() {}

    static long[] gather(Comm comm, Buf send, Datatype received, int root) {
        return elements("gatherv", comm.gather(bytes("gatherv", send), root), received);
    }

    static long[] allGather(Comm comm, Buf send, Datatype received) {
        return elements("allGatherv", comm.allGather(bytes("allGatherv", send)), received);
    }

    static long scatter(Comm comm, Blocks send, Datatype received, int root) {
        long[] bytes = new long[1];
        comm.scatter(comm.isRoot(root) ? Buf.of(bytes("scatterv", comm, send)) : Buf.NONE, Buf.of(bytes), root);
        return elements("scatterv", bytes, received)[0];
    }

    static long[] allToAll(Comm comm, Blocks send, Datatype received) {
        long[] sent = bytes("allToAllv", comm, send);
        long[] bytes = new long[sent.length];
        comm.allToAll(Buf.of(sent), Buf.of(bytes));
        return elements("allToAllv", bytes, received);
    }

    private static long bytes(String function, Buf send) {
        if (send.isInPlace()) {
            throw new MpiException(function, ErrorClass.BUFFER, "cannot work out the counts in place: pass Blocks");
        }
        return send.payloadBytes();
    }

    private static long[] bytes(String function, Comm comm, Blocks send) {
        try (Call call = Call.enter(function)) {
            long[] bytes = new long[send.requireSize(call, comm.peers(call)).size()];
            Arrays.setAll(bytes, send::bytes);
            return bytes;
        }
    }

    private static long[] elements(String function, long[] bytes, Datatype type) {
        long[] counts = new long[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] > 0 && (type.size() == 0 || bytes[i] % type.size() != 0)) {
                throw new MpiException(
                        function,
                        ErrorClass.TYPE,
                        "was sent " + bytes[i] + " bytes, which is no whole number of " + type);
            }
            counts[i] = bytes[i] == 0 ? 0 : bytes[i] / type.size();
        }
        return counts;
    }
}
