package mpi;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a new {@link Comm} is made of.
 *
 * @param core asked at first use, since the world exists before MPI starts, and a duplicate before its request ends
 * @param request the operation that makes it, if that is nonblocking
 */
record Origin(Supplier<io.gatun.mpi.Comm> core, @Nullable Request request, ErrorScope errors, Attributes attributes) {
    static Origin predefined(boolean world) {
        return new Origin(
                () -> world ? Core.running().world() : Core.running().self(),
                null,
                world ? ErrorScope.WORLD : ErrorScope.SELF,
                new Attributes(Attributes.Kind.COMM));
    }

    /** A new communicator inherits its parent's error handler. */
    static Origin of(io.gatun.mpi.Comm core, ErrorScope parent) {
        return new Origin(() -> core, null, new ErrorScope(parent.handler), new Attributes(Attributes.Kind.COMM));
    }

    Origin with(Attributes copied) {
        return new Origin(core, request, errors, copied);
    }
}
