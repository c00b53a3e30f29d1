package io.gatun.mpi;

import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.MpiObject;

/** A public object, as the calls see it that take several kinds. */
record AnyObject(Object facade) implements MpiObject {
    @Override
    public Kind kind() {
        return switch (facade) {
            case Comm _ -> Kind.COMM;
            case Group _ -> Kind.GROUP;
            case Datatype _ -> Kind.TYPE;
            case Win _ -> Kind.WIN;
            case MpiFile _ -> Kind.FILE;
            default -> Kind.SESSION;
        };
    }

    @Override
    public long handle(Call call) {
        if (facade instanceof Comm comm) {
            // Apart, as a job's start comes here, and a switch on a type generates a class when first run.
            return comm.core.handle(call);
        }
        return switch (facade) {
            case Group group -> group.core.handle(call);
            case Datatype type -> type.core.handle(call);
            case Win win -> win.core.handle(call);
            case MpiFile file -> file.core.handle(call);
            default -> ((Session) facade).core.handle(call);
        };
    }

    @Override
    public boolean isNull() {
        return facade instanceof Comm comm && comm.isNull();
    }

    @Override
    public String toString() {
        return facade.toString();
    }
}
