package mpi;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;

/** The names of MPI objects. */
final class Names {
    private Names() {}

    /** MPI cuts a long name short, where Gatun refuses it. */
    static String cut(String name) {
        CharBuffer characters = CharBuffer.wrap(name);
        var _ = StandardCharsets.UTF_8
                .newEncoder()
                .encode(characters, ByteBuffer.allocate(MPI.MAX_OBJECT_NAME - 1), true);
        return name.substring(0, characters.position());
    }
}
