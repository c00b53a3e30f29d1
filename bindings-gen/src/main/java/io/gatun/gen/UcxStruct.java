package io.gatun.gen;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A struct or union in UCX's table, which writes the members of its class. */
record UcxStruct(String name, boolean union, long bytes, List<Field> fields) {
    record Field(String name, long offset, long bytes, UcxType type) {}

    String members() {
        return fields.stream().map(UcxStruct::fieldLayout).collect(Collectors.joining())
                + """
                private static final GroupLayout LAYOUT = %s;

                public static GroupLayout layout() {
                    return LAYOUT;
                }

                public static long sizeof() {
                    return %d;
                }

                public static MemorySegment allocate(SegmentAllocator allocator) {
                    return allocator.allocate(LAYOUT);
                }

                public static MemorySegment allocateArray(long count, SegmentAllocator allocator) {
                    return allocator.allocate(LAYOUT, count);
                }

                /** The part of an array that starts at this element. */
                public static MemorySegment asSlice(MemorySegment array, long index) {
                    return array.asSlice(index * sizeof());
                }

                public static MemorySegment reinterpret(MemorySegment pointer, Arena arena, Consumer<MemorySegment> cleanup) {
                    return pointer.reinterpret(sizeof(), arena, cleanup);
                }

                public static MemorySegment reinterpret(
                        MemorySegment pointer, long count, Arena arena, Consumer<MemorySegment> cleanup) {
                    return pointer.reinterpret(count * sizeof(), arena, cleanup);
                }
                """.formatted(layout(), bytes)
                + fields.stream().map(UcxStruct::accessors).collect(Collectors.joining());
    }

    /** The fields in order, with padding wherever the table leaves a gap. */
    private String layout() {
        List<String> members = new ArrayList<>();
        long end = 0;
        for (Field field : fields) {
            if (field.offset() > end) {
                members.add("MemoryLayout.paddingLayout(" + (field.offset() - end) + ")");
            }
            members.add(field.name() + "$LAYOUT");
            end = Math.max(end, field.offset() + field.bytes());
        }
        if (bytes > end) {
            members.add("MemoryLayout.paddingLayout(" + (union ? bytes : bytes - end) + ")");
        }
        return "MemoryLayout.%sLayout(\n        %s).withName(\"%s\")"
                .formatted(union ? "union" : "struct", String.join(",\n        ", members), name);
    }

    private static String fieldLayout(Field field) {
        return "private static final %s %s$LAYOUT = %s.withName(\"%2$s\");\n"
                .formatted(
                        field.type().layoutClass(), field.name(), field.type().layout());
    }

    private static String accessors(Field field) {
        UcxType type = field.type();
        String layout = field.name() + "$LAYOUT";
        String get = type.isScalar()
                ? "struct.get(%s, %d)".formatted(layout, field.offset())
                : "struct.asSlice(%d, %s.byteSize())".formatted(field.offset(), layout);
        String set = type.isScalar()
                ? "struct.set(%s, %d, value)".formatted(layout, field.offset())
                : "MemorySegment.copy(value, 0, struct, %d, %s.byteSize())".formatted(field.offset(), layout);
        String accessors = """

                public static %2$s %1$s$layout() {
                    return %1$s$LAYOUT;
                }

                public static long %1$s$offset() {
                    return %3$d;
                }

                public static %4$s %1$s(MemorySegment struct) {
                    return %5$s;
                }

                public static void %1$s(MemorySegment struct, %4$s value) {
                    %6$s;
                }
                """.formatted(field.name(), type.layoutClass(), field.offset(), type.carrier(), get, set);
        return type.isArray() ? accessors + elementAccessors(field) : accessors;
    }

    private static String elementAccessors(Field field) {
        UcxType element = field.type().element();
        if (!element.isScalar()) {
            throw new IllegalStateException("cannot bind " + field.name() + ", an array of " + element.name());
        }
        return """

                public static long[] %1$s$dimensions() {
                    return new long[] {%2$s};
                }

                public static %3$s %1$s(MemorySegment struct, long index) {
                    return %1$s(struct).getAtIndex(%4$s, index);
                }

                public static void %1$s(MemorySegment struct, long index, %3$s value) {
                    %1$s(struct).setAtIndex(%4$s, index, value);
                }
                """.formatted(field.name(), field.type().length(), element.carrier(), element.layout());
    }
}
