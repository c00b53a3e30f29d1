package io.gatun.mpi;

import io.gatun.mpi.MpiFile.View;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Checks and arithmetic on a file's view. Libraries take a bad one, and then divide by zero or write elsewhere. */
final class FileViews {
    private static final Set<String> REPRESENTATIONS = Set.of("native", "internal", "external32");

    private FileViews() {}

    static void require(Call call, View view, boolean sequential) {
        if (sequential ? view.byteDisplacement() != MpiFile.DISPLACEMENT_CURRENT : view.byteDisplacement() < 0) {
            throw call.refuse(
                    ErrorClass.ARG, "needs a displacement of 0 or more, or DISPLACEMENT_CURRENT for a SEQUENTIAL file");
        }
        if (!REPRESENTATIONS.contains(view.representation())) {
            throw call.refuse(
                    ErrorClass.UNSUPPORTED_DATAREP,
                    "was given \"" + view.representation() + "\", but knows only native, internal and external32");
        }
        Datatype unit = view.elementaryType();
        Datatype pattern = view.fileType();
        if (unit.size() == 0 || pattern.size() % unit.size() != 0) {
            throw call.refuse(ErrorClass.TYPE, "needs a file type that is made of " + unit + ", but has " + pattern);
        }
        if (pattern.size() > 0 && (pattern.map.low() < 0 || pattern.extent() <= 0 || !ascends(pattern.map))) {
            throw call.refuse(ErrorClass.TYPE, "needs a file type whose displacements start at 0 or more, and ascend");
        }
    }

    private static boolean ascends(TypeMap map) {
        return switch (map) {
            case TypeMap.Run _ -> true;
            case TypeMap.Repeat repeat ->
                lastStart(repeat.each()) <= repeat.each().low() + repeat.stride() && ascends(repeat.each());
            case TypeMap.Parts all -> {
                List<TypeMap> parts = all.parts();
                yield parts.stream().allMatch(FileViews::ascends)
                        && IntStream.range(1, parts.size())
                                .allMatch(i -> lastStart(parts.get(i - 1))
                                        <= parts.get(i).low());
            }
        };
    }

    /** Blocks may overlap in a file that is only read, so it is their starts that must ascend. */
    private static long lastStart(TypeMap map) {
        return switch (map) {
            case TypeMap.Run run -> run.low();
            case TypeMap.Repeat repeat ->
                repeat.offset() + (repeat.count() - 1) * repeat.stride() + lastStart(repeat.each());
            case TypeMap.Parts all -> all.offset() + lastStart(all.parts().getLast());
        };
    }

    /** Throws unless {@code bytes} of payload from an offset have positions that a file can have. */
    static void requireOffset(Call call, View view, long offset, long bytes) {
        Datatype pattern = view.fileType();
        if (pattern.size() == 0 && bytes > 0) {
            throw call.refuse(ErrorClass.TYPE, "cannot reach any data: this rank's file type is empty");
        }
        double patterns = ((double) offset * view.elementaryType().size() + bytes) / Math.max(1, pattern.size());
        if (offset < 0 || patterns * pattern.extent() + Math.max(0, view.byteDisplacement()) >= 0x1p62) {
            throw call.refuse(ErrorClass.ARG, "would reach offset " + offset + ", which no file has");
        }
    }

    /** Returns the position in the file of a byte of a view's payload. */
    static long position(View view, long index) {
        Datatype pattern = view.fileType();
        return view.byteDisplacement()
                + index / pattern.size() * pattern.extent()
                + position(pattern.map, index % pattern.size());
    }

    private static long position(TypeMap map, long index) {
        return switch (map) {
            case TypeMap.Run run -> run.low() + index;
            case TypeMap.Repeat r ->
                r.offset()
                        + index / r.each().size() * r.stride()
                        + position(r.each(), index % r.each().size());
            case TypeMap.Parts all -> {
                long left = index;
                int part = 0;
                while (left >= all.parts().get(part).size()) {
                    left -= all.parts().get(part++).size();
                }
                yield all.offset() + position(all.parts().get(part), left);
            }
        };
    }

    /** Returns how many bytes of a view's payload lie before a position in the file. */
    static long bytesBefore(View view, long position) {
        Datatype pattern = view.fileType();
        return copiesBefore(pattern.map, Long.MAX_VALUE, pattern.extent(), position - view.byteDisplacement());
    }

    private static long copiesBefore(TypeMap each, long copies, long stride, long position) {
        if (each.size() == 0 || position <= each.low()) {
            return 0;
        }
        long whole = position < each.high()
                ? 0
                : stride == 0 ? copies : Math.min(copies, (position - each.high()) / stride + 1);
        return whole * each.size() + (whole == copies ? 0 : before(each, position - whole * stride));
    }

    private static long before(TypeMap map, long position) {
        return switch (map) {
            case TypeMap.Run run -> Math.clamp(position - run.low(), 0, run.size());
            case TypeMap.Repeat r -> copiesBefore(r.each(), r.count(), r.stride(), position - r.offset());
            case TypeMap.Parts all ->
                all.parts().stream()
                        .mapToLong(part -> before(part, position - all.offset()))
                        .sum();
        };
    }
}
