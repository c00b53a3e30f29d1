package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_SUCCESS;

/** The reads and writes behind {@link FileAccess}. */
final class Transfers {
    private Transfers() {}

    static Status now(MpiFile file, Transfer transfer, long offset, Buf buf) {
        try (Call call = Call.enter(transfer.operation, Form.BLOCKING)) {
            Operand data = bind(call, file, transfer, offset, buf);
            file.check(call, transfer.run(file.handle(call), offset, data, call.status));
            Status status = review(call, file, transfer, buf);
            Request _ = call.finish(MPI_SUCCESS);
            return status;
        }
    }

    static Request start(MpiFile file, Transfer transfer, long offset, Buf buf) {
        try (Call call = Call.enter(transfer.operation, Form.NONBLOCKING)) {
            Operand data = bind(call, file, transfer, offset, buf);
            file.inFlight.incrementAndGet();
            call.defer(file.inFlight::decrementAndGet);
            file.check(call, transfer.start(file.handle(call), offset, data, call.request));
            Request request = call.finish(MPI_SUCCESS, buf.type);
            request.review = done -> review(done, file, transfer, buf);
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

    private static Operand bind(Call call, MpiFile file, Transfer transfer, long offset, Buf buf) {
        long _ = transfer.pointer == Transfer.Pointer.SHARED ? file.handle(call) : file.seekableHandle(call);
        file.requireMode(call, transfer.writes);
        MpiFile.Split split = file.split;
        if (transfer.collective && split != null) {
            throw call.refuse(ErrorClass.REQUEST, "was called before " + split.operation() + "End");
        }
        Datatype unit = file.view().elementaryType();
        if (buf.payloadBytes() % unit.size() != 0) {
            throw call.refuse(ErrorClass.TYPE, "needs a whole number of the view's " + unit + ", but has " + buf);
        }
        FileViews.requireOffset(call, file.view(), offset, buf.payloadBytes());
        Operand data = transfer.writes ? call.reads(buf) : call.receives(buf);
        if (transfer.collective) {
            CollectiveCheck.agree(call, file.comm);
        }
        return data;
    }

    private static Status review(Call call, MpiFile file, Transfer transfer, Buf buf) {
        long bytes = buf.payloadBytes() == 0 ? 0 : call.receivedBytes();
        if (transfer.writes && bytes != buf.payloadBytes()) {
            throw new MpiException(
                    transfer.operation,
                    ErrorClass.IO,
                    "wrote " + bytes + " of " + buf.payloadBytes() + " bytes to " + file.path()
                            + ": check that the disk is not full, and the quota");
        }
        return new Status(Mpi.ANY_SOURCE, Mpi.ANY_TAG, bytes, buf.type, false);
    }
}
