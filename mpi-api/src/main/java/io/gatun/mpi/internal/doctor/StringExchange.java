package io.gatun.mpi.internal.doctor;

import static io.gatun.mpi.raw.mpi_h.MPI_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Op;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.raw.mpi_h;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Moves the checks' own lists of strings between ranks. A string ends in NUL, which paths and variables never hold. */
final class StringExchange {
    private StringExchange() {}

    /** Groups ranks by host name, which, unlike MPI's own idea of a node, no debugging variable changes. */
    static Comm splitByHost(Comm comm, String host) {
        long own = 0;
        for (int i = 0; i < host.length(); i++) {
            own = own * 1_000_003 + host.charAt(i);
        }
        ByteBuffer all =
                gather(comm, ByteBuffer.allocate(Long.BYTES).putLong(own).array());
        int first = 0;
        while (all.getLong() != own) {
            first++;
        }
        return comm.split(first, comm.rank());
    }

    static List<List<String>> allGather(Comm comm, List<String> own) {
        byte[] bytes = encode(own);
        int room = Integer.BYTES + comm.allReduce(bytes.length, Op.MAX);
        ByteBuffer all = gather(
                comm, ByteBuffer.allocate(room).putInt(bytes.length).put(bytes).array());
        List<List<String>> lists = new ArrayList<>();
        for (int rank = 0; rank < comm.size(); rank++) {
            byte[] theirs = new byte[all.position(rank * room).getInt()];
            all.get(theirs);
            lists.add(decode(theirs));
        }
        return lists;
    }

    /** The check of a placement runs this as a job starts, where linking the usual call would take 45 ms. */
    private static ByteBuffer gather(Comm comm, byte[] own) {
        try (Call call = Call.enter("allGather")) {
            long sent = call.allocateFrom(JAVA_BYTE, own).address();
            MemorySegment all = call.allocate(Math.multiplyExact(own.length, comm.size()));
            call.check(mpi_h.MPI_Allgather(
                    sent, own.length, MPI_BYTE, all.address(), own.length, MPI_BYTE, comm.nativeHandle()));
            return ByteBuffer.wrap(all.toArray(JAVA_BYTE));
        }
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
        for (String text : texts) {
            all.append(text.replace('\0', ' ')).append('\0');
        }
        return all.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static List<String> decode(byte[] bytes) {
        List<String> texts = List.of(new String(bytes, StandardCharsets.UTF_8).split("\0", -1));
        return texts.subList(0, texts.size() - 1);
    }
}
