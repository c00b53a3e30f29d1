package io.gatun.mpi.internal.call;

import io.gatun.mpi.Request;
import io.gatun.mpi.Status;
import io.gatun.mpi.internal.memory.Holdings;
import io.gatun.mpi.internal.type.Type;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the chapters may do with a request, and users may not. */
public final class Requests {
    private Requests() {}

    /** Returns a request for an operation that has already completed. */
    public static Request completed(Status status) {
        return new Request(status);
    }

    public static long handleOf(Operation request) {
        return request.handle;
    }

    /** Keeps one of Gatun's own out of the report of a hang. */
    public static void unlist(Operation request) {
        request.unlist();
    }

    public static boolean isActive(Operation request) {
        return request.active;
    }

    /** Returns whether a call is waiting for it, or otherwise using it. */
    public static boolean isClaimed(Operation request) {
        return request.isClaimed();
    }

    /** Returns the type that it receives, if it is a receive. */
    public static @Nullable Type receivedBy(Operation request) {
        return request.receivedType();
    }

    public static String nameOf(Operation request) {
        return request.operation();
    }

    /** Sets what gives the status of an operation that is no message, before its results are written back. */
    public static void review(Operation request, Function<Call, Status> review) {
        if (request.holdings == null) {
            request.holdings = new Holdings();
        }
        RequestHooks.of(request.holdings).review = review;
    }
}
