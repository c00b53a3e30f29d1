package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_BYTE;
import static io.gatun.mpi.raw.mpi_h.MPI_SUCCESS;
import static io.gatun.mpi.raw.mpi_h.MPI_Status_set_elements_x;

import io.gatun.loader.internal.memory.Lifetime;

/**
 * The reads and writes behind {@link FileAccess}. Libraries are honest about a full disk and about the end of a file
 * only in a blocking, independent access to one stretch of it. For any other, the offset is worked out first, so that
 * a write can reserve its space and a read can ask for no more than there is.
 */
final class Transfers {
    private Transfers() {}

    static Status now(MpiFile file, Transfer transfer, long offset, Buf buf) {
        try (Call call = Call.enter(transfer.operation, Form.BLOCKING)) {
            long at = place(call, file, transfer, offset, buf);
            long bytes = prepare(call, file, transfer, at, buf);
            Operand data = bind(call, file, transfer, buf, bytes);
            file.check(call, transfer.run(file.handle(call), at, data, call.status));
            Status status = review(call, file, transfer, buf, data, bytes);
            Request _ = call.finish(MPI_SUCCESS);
            return status;
        }
    }

    static Request start(MpiFile file, Transfer transfer, long offset, Buf buf) {
        if (transfer.isUnplaced()) {
            return Request.completed(now(file, transfer, offset, buf));
        }
        try (Call call = Call.enter(transfer.operation, Form.NONBLOCKING)) {
            if (buf.isNative()) {
                // Before the file pointer moves.
                Lifetime _ = buf.requireLifetime(call);
            }
            long at = place(call, file, transfer, offset, buf);
            long bytes = prepare(call, file, transfer, at, buf);
            Operand data = bind(call, file, transfer, buf, bytes);
            file.inFlight.incrementAndGet();
            call.defer(file.inFlight::decrementAndGet);
            file.check(call, transfer.start(file.handle(call), at, data, call.request));
            Request request = call.finish(MPI_SUCCESS, buf.type);
            request.review = done -> review(done, file, transfer, buf, data, bytes);
            return request;
        }
    }

    static void begin(MpiFile file, Transfer transfer, long offset, Buf buf) {
        file.split = new MpiFile.Split(transfer.operation, now(file, transfer, offset, buf));
    }

    static Status end(MpiFile file, Transfer transfer) {
        MpiFile.Split split = file.split;
        if (split == null || !split.operation().equals(transfer.operation)) {
            throw new MpiException(
                    transfer.operation + "End",
                    ErrorClass.REQUEST,
                    "was called without " + transfer.operation + "Begin");
        }
        file.split = null;
        return split.status();
    }

    /** Checks an access, moves its file pointer, and returns its offset. */
    private static long place(Call call, MpiFile file, Transfer transfer, long offset, Buf buf) {
        long _ = transfer.pointer == Transfer.Pointer.SHARED ? file.handle(call) : file.seekableHandle(call);
        file.requireMode(call, transfer.writes);
        buf.requireUsable(call, !transfer.writes);
        MpiFile.Split split = file.split;
        if (transfer.collective && split != null) {
            throw call.refuse(ErrorClass.REQUEST, "was called before " + split.operation() + "End");
        }
        Datatype unit = file.view().elementaryType();
        if (buf.payloadBytes() % unit.size() != 0) {
            throw call.refuse(ErrorClass.TYPE, "needs a whole number of the view's " + unit + ", but has " + buf);
        }
        if (isPortable(file)) {
            BigEndian.requireConvertible(call, buf.type.map);
        }
        long start = transfer.pointer == Transfer.Pointer.OWN ? file.pointer.get() : offset;
        FileViews.requireOffset(call, file.view(), start, buf.payloadBytes());
        if (transfer.collective) {
            CollectiveCheck.agree(call, file.comm);
        }
        long units = buf.payloadBytes() / unit.size();
        return switch (transfer.pointer) {
            case NONE -> offset;
            case OWN -> file.pointer.getAndAdd(units);
            // Without an order, other ranks may move the pointer on from here before this one's turn.
            case SHARED ->
                transfer.collective
                        ? file.claimInOrder(call, units)
                        : isOneStretch(file) ? 0 : file.sharedPointer(call);
        };
    }

    /** Returns how many bytes the access can move. */
    private static long prepare(Call call, MpiFile file, Transfer transfer, long offset, Buf buf) {
        long bytes = buf.payloadBytes();
        boolean blocking = call.form() == Form.BLOCKING;
        if (blocking && !transfer.collective && isOneStretch(file)) {
            return bytes;
        }
        long skipped = offset * file.view().elementaryType().size();
        if (!transfer.writes) {
            return file.readable(skipped, bytes);
        }
        if (transfer.collective && blocking) {
            file.space.reserveTogether(call, file.comm, file.view(), skipped, bytes);
        } else {
            file.space.reserve(call, file.view(), skipped, bytes);
        }
        return bytes;
    }

    private static boolean isPortable(MpiFile file) {
        return file.view().representation().equals("external32");
    }

    private static boolean isOneStretch(MpiFile file) {
        return file.view().fileType().isContiguous();
    }

    private static Operand bind(Call call, MpiFile file, Transfer transfer, Buf buf, long bytes) {
        long size = Math.max(1, buf.type.size());
        Operand data = bytes % size == 0 && !isPortable(file)
                ? call.operand()
                : call.operand().copied();
        data.bind(
                call,
                buf,
                transfer.writes ? Operand.Access.READ : Operand.Access.RECEIVE,
                Math.ceilDiv(bytes, size),
                1);
        if (transfer.writes && isPortable(file)) {
            BigEndian.swap(data.address, buf.type, buf.count, data.stride(buf));
        }
        if (data.count > Integer.MAX_VALUE) {
            // MPICH 4.0 has the large-count functions for files, but they abort on a large count.
            data.type = NativeTypes.temporaryRun(call, data.count, data.stride(buf), data.type);
            data.count = 1;
        }
        return data;
    }

    private static Status review(Call call, MpiFile file, Transfer transfer, Buf buf, Operand data, long asked) {
        long bytes = asked == 0 ? 0 : Math.min(asked, call.receivedBytes());
        if (transfer.writes && bytes != asked) {
            throw new MpiException(
                    transfer.operation,
                    ErrorClass.IO,
                    "wrote " + bytes + " of " + asked + " bytes to " + file.path()
                            + ": check that the disk is not full, and the quota");
        }
        if (!transfer.writes) {
            call.check(MPI_Status_set_elements_x(call.status, MPI_BYTE, bytes));
            if (bytes > 0 && isPortable(file)) {
                BigEndian.swap(data.address, buf.type, Math.ceilDiv(bytes, buf.type.size()), data.stride(buf));
            }
        }
        return new Status(Mpi.ANY_SOURCE, Mpi.ANY_TAG, bytes, buf.type, false);
    }
}
