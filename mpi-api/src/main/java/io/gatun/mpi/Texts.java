package io.gatun.mpi;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** Moves the checks' own lists of strings between ranks. A string ends in NUL, which paths and variables never hold. */
final class Texts {
    private Texts() {}

    /** Groups ranks by host name, which, unlike MPI's own idea of a node, no debugging variable changes. */
    static Comm splitByHost(Comm comm, String host) {
        long own = UUID.nameUUIDFromBytes(host.getBytes(StandardCharsets.UTF_8)).getLeastSignificantBits();
        long[] all = new long[comm.size()];
        comm.allGather(Buf.of(new long[] {own}), Buf.of(all));
        int first = 0;
        while (all[first] != own) {
            first++;
        }
        return comm.split(first, comm.rank());
    }

    static List<List<String>> allGather(Comm comm, List<String> own) {
        byte[] bytes = encode(own);
        int[] lengths = new int[comm.size()];
        comm.allGather(Buf.of(new int[] {bytes.length}), Buf.of(lengths));
        int room = IntStream.of(lengths).max().orElse(0);
        byte[] all = new byte[Math.multiplyExact(room, comm.size())];
        comm.allGather(Buf.of(Arrays.copyOf(bytes, room)), Buf.of(all));
        return IntStream.range(0, comm.size())
                .mapToObj(rank -> decode(Arrays.copyOfRange(all, rank * room, rank * room + lengths[rank])))
                .toList();
    }

    /** Returns rank 0's list. */
    static List<String> bcast(Comm comm, List<String> own) {
        byte[] bytes = encode(own);
        int[] length = {bytes.length};
        comm.bcast(Buf.of(length), 0);
        bytes = Arrays.copyOf(bytes, length[0]);
        comm.bcast(Buf.of(bytes), 0);
        return decode(bytes);
    }

    static void send(Comm comm, List<String> texts, int dest) {
        byte[] bytes = encode(texts);
        comm.send(Buf.of(new int[] {bytes.length}), dest, 0);
        comm.send(Buf.of(bytes), dest, 0);
    }

    static List<String> recv(Comm comm, int source) {
        int[] length = new int[1];
        comm.recvNoStatus(Buf.of(length), source, 0);
        byte[] bytes = new byte[length[0]];
        comm.recvNoStatus(Buf.of(bytes), source, 0);
        return decode(bytes);
    }

    private static byte[] encode(List<String> texts) {
        StringBuilder all = new StringBuilder();
        texts.forEach(text -> all.append(text.replace('\0', ' ')).append('\0'));
        return all.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static List<String> decode(byte[] bytes) {
        List<String> texts = List.of(new String(bytes, StandardCharsets.UTF_8).split("\0", -1));
        return texts.subList(0, texts.size() - 1);
    }
}
