package io.gatun.mpi.internal.check;

import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.Observer;
import io.gatun.mpi.internal.frame.Memory;
import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.memory.Operand;
import io.gatun.mpi.internal.type.BasicType;
import io.gatun.mpi.internal.type.Type;
import io.gatun.mpi.internal.type.TypeMap;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.zip.CRC32C;

/** What the check compares of a message: the types of its first values, and a checksum. */
final class Contents {
    private static final int VALUES = 64;
    private static final long CHUNK_BYTES = 1 << 30;

    private Contents() {}

    /** Returns the types of the first values in so many bytes, or none for raw bytes, which stand for anything. */
    static List<String> types(Type type, long bytes) {
        BasicType only = type.map.basic();
        List<String> names = new ArrayList<>();
        if (bytes > 0 && type.size() > 0 && (only == null || only.carrier() != BasicType.BYTE)) {
            for (long left = bytes; left > 0 && names.size() < VALUES; ) {
                left = append(type.map, left, names);
            }
        }
        return names;
    }

    /** Returns how many bytes are left. */
    private static long append(TypeMap map, long bytes, List<String> names) {
        long left = bytes;
        switch (map) {
            case TypeMap.Run run -> {
                for (long at = 0; at < run.size() && left > 0 && names.size() < VALUES; at += run.basic().size) {
                    names.add(run.basic().name());
                    left -= run.basic().size;
                }
            }
            case TypeMap.Repeat repeat -> {
                for (long i = 0; i < repeat.count() && left > 0 && names.size() < VALUES; i++) {
                    left = append(repeat.each(), left, names);
                }
            }
            case TypeMap.Parts parts -> {
                for (int i = 0; i < parts.parts().size() && left > 0 && names.size() < VALUES; i++) {
                    left = append(parts.parts().get(i), left, names);
                }
            }
        }
        return left;
    }

    static String describe(List<String> types) {
        return types.stream().distinct().count() == 1
                ? types.getFirst()
                : "{" + String.join(", ", types.subList(0, Math.min(8, types.size())))
                        + (types.size() > 8 ? ", ...}" : "}");
    }

    /** Returns that of the payload, or nothing where Java cannot read it. */
    static OptionalLong checksum(Buffer buffer) {
        if (buffer.device() != null || !buffer.memory().scope().isAlive()) {
            return OptionalLong.empty();
        }
        try (Call call = Call.enter(Observer.CHECK)) {
            long address = call.operand().copied().source(call, buffer, Operand.Access.READ, buffer.count, 1).address;
            CRC32C sum = new CRC32C();
            for (long at = 0; at < buffer.payloadBytes(); at += CHUNK_BYTES) {
                sum.update(Memory.at(address + at, Math.min(CHUNK_BYTES, buffer.payloadBytes() - at))
                        .asByteBuffer());
            }
            return OptionalLong.of(sum.getValue());
        }
    }
}
