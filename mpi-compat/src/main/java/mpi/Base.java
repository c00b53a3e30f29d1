package mpi;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;

/** The primitive in which a datatype counts its sizes, and in whose arrays a {@link UserFunction} gets it. */
enum Base {
    BYTE(ValueLayout.JAVA_BYTE),
    CHAR(ValueLayout.JAVA_CHAR_UNALIGNED),
    SHORT(ValueLayout.JAVA_SHORT_UNALIGNED),
    BOOLEAN(ValueLayout.JAVA_BOOLEAN),
    INT(ValueLayout.JAVA_INT_UNALIGNED),
    LONG(ValueLayout.JAVA_LONG_UNALIGNED),
    FLOAT(ValueLayout.JAVA_FLOAT_UNALIGNED),
    DOUBLE(ValueLayout.JAVA_DOUBLE_UNALIGNED);

    final int size;

    @SuppressWarnings("ImmutableEnumChecker") // Layouts are immutable.
    private final ValueLayout layout;

    Base(ValueLayout layout) {
        this.layout = layout;
        this.size = (int) layout.byteSize();
    }

    /** Returns the memory as a new array, padded to at least {@code length}. */
    Object read(MemorySegment memory, int length) {
        int held = (int) (memory.byteSize() / size);
        Object array = Array.newInstance(layout.carrier(), Math.max(held, length));
        if (array instanceof boolean[] flags) {
            for (int i = 0; i < held; i++) {
                flags[i] = memory.get(ValueLayout.JAVA_BYTE, i) != 0;
            }
        } else {
            MemorySegment.copy(memory, layout, 0, array, 0, held);
        }
        return array;
    }

    /** Fills the memory from an array that {@link #read} made of it. */
    void write(Object array, MemorySegment memory) {
        int held = (int) (memory.byteSize() / size);
        if (array instanceof boolean[] flags) {
            for (int i = 0; i < held; i++) {
                memory.set(ValueLayout.JAVA_BOOLEAN, i, flags[i]);
            }
        } else {
            MemorySegment.copy(array, 0, memory, layout, 0, held);
        }
    }
}
