package io.gatun.tests.chapters;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.MpiFile;
import io.gatun.mpi.MpiFile.Whence;
import io.gatun.mpi.Status;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Every way to read and write. With the shared pointer, the ranks' parts go end to end from 0, whatever the offset. */
enum FileWay {
    AT,
    AT_ALL,
    I_AT,
    I_AT_ALL,
    AT_ALL_SPLIT,
    OWN,
    ALL,
    I_OWN,
    I_ALL,
    ALL_SPLIT,
    SHARED,
    I_SHARED,
    ORDERED,
    ORDERED_SPLIT;

    boolean sharesPointer() {
        return compareTo(SHARED) >= 0;
    }

    void write(Comm comm, MpiFile file, long offset, Buf buf) {
        inTurn(comm, file, offset, () -> {
            switch (this) {
                case AT -> file.writeAt(offset, buf);
                case AT_ALL -> file.writeAtAll(offset, buf);
                case I_AT -> file.iWriteAt(offset, buf).await();
                case I_AT_ALL -> file.iWriteAtAll(offset, buf).await();
                case AT_ALL_SPLIT -> {
                    file.writeAtAllBegin(offset, buf);
                    file.writeAtAllEnd();
                }
                case OWN -> file.write(buf);
                case ALL -> file.writeAll(buf);
                case I_OWN -> file.iWrite(buf).await();
                case I_ALL -> file.iWriteAll(buf).await();
                case ALL_SPLIT -> {
                    file.writeAllBegin(buf);
                    file.writeAllEnd();
                }
                case SHARED -> file.writeShared(buf);
                case I_SHARED -> file.iWriteShared(buf).await();
                case ORDERED -> file.writeOrdered(buf);
                case ORDERED_SPLIT -> {
                    file.writeOrderedBegin(buf);
                    file.writeOrderedEnd();
                }
            }
            return null;
        });
    }

    Status read(Comm comm, MpiFile file, long offset, Buf buf) {
        return inTurn(comm, file, offset, () -> switch (this) {
            case AT -> file.readAt(offset, buf);
            case AT_ALL -> file.readAtAll(offset, buf);
            case I_AT -> file.iReadAt(offset, buf).await();
            case I_AT_ALL -> file.iReadAtAll(offset, buf).await();
            case AT_ALL_SPLIT -> {
                file.readAtAllBegin(offset, buf);
                yield file.readAtAllEnd();
            }
            case OWN -> file.read(buf);
            case ALL -> file.readAll(buf);
            case I_OWN -> file.iRead(buf).await();
            case I_ALL -> file.iReadAll(buf).await();
            case ALL_SPLIT -> {
                file.readAllBegin(buf);
                yield file.readAllEnd();
            }
            case SHARED -> file.readShared(buf);
            case I_SHARED -> file.iReadShared(buf).await();
            case ORDERED -> file.readOrdered(buf);
            case ORDERED_SPLIT -> {
                file.readOrderedBegin(buf);
                yield file.readOrderedEnd();
            }
        });
    }

    private Status inTurn(Comm comm, MpiFile file, long offset, Supplier<Status> access) {
        if (sharesPointer()) {
            file.seekShared(0, Whence.SET);
        } else if (compareTo(OWN) >= 0) {
            file.seek(offset, Whence.SET);
        }
        if (this != SHARED && this != I_SHARED) {
            return access.get();
        }
        IntStream.range(0, comm.rank()).forEach(_ -> comm.barrier());
        try {
            return access.get();
        } finally {
            IntStream.range(comm.rank(), comm.size()).forEach(_ -> comm.barrier());
        }
    }
}
