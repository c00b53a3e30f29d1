package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_File_iread;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iread_all;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iread_at;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iread_at_all;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iread_shared;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iwrite;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iwrite_all;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iwrite_at;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iwrite_at_all;
import static io.gatun.mpi.raw.mpi_h.MPI_File_iwrite_shared;
import static io.gatun.mpi.raw.mpi_h.MPI_File_read;
import static io.gatun.mpi.raw.mpi_h.MPI_File_read_all;
import static io.gatun.mpi.raw.mpi_h.MPI_File_read_at;
import static io.gatun.mpi.raw.mpi_h.MPI_File_read_at_all;
import static io.gatun.mpi.raw.mpi_h.MPI_File_read_ordered;
import static io.gatun.mpi.raw.mpi_h.MPI_File_read_shared;
import static io.gatun.mpi.raw.mpi_h.MPI_File_write;
import static io.gatun.mpi.raw.mpi_h.MPI_File_write_all;
import static io.gatun.mpi.raw.mpi_h.MPI_File_write_at;
import static io.gatun.mpi.raw.mpi_h.MPI_File_write_at_all;
import static io.gatun.mpi.raw.mpi_h.MPI_File_write_ordered;
import static io.gatun.mpi.raw.mpi_h.MPI_File_write_shared;

import java.lang.foreign.MemorySegment;

/** The ways to read or write a file, and the native function of each. */
enum Transfer {
    READ_AT("readAt", Pointer.NONE, false),
    READ_AT_ALL("readAtAll", Pointer.NONE, true),
    READ("read", Pointer.OWN, false),
    READ_ALL("readAll", Pointer.OWN, true),
    READ_SHARED("readShared", Pointer.SHARED, false),
    READ_ORDERED("readOrdered", Pointer.SHARED, true),
    WRITE_AT("writeAt", Pointer.NONE, false),
    WRITE_AT_ALL("writeAtAll", Pointer.NONE, true),
    WRITE("write", Pointer.OWN, false),
    WRITE_ALL("writeAll", Pointer.OWN, true),
    WRITE_SHARED("writeShared", Pointer.SHARED, false),
    WRITE_ORDERED("writeOrdered", Pointer.SHARED, true);

    /** Which file pointer says where. */
    enum Pointer {
        NONE,
        OWN,
        SHARED
    }

    final String operation;
    final Pointer pointer;
    final boolean collective;
    final boolean writes;

    Transfer(String operation, Pointer pointer, boolean collective) {
        this.operation = operation;
        this.pointer = pointer;
        this.collective = collective;
        this.writes = operation.startsWith("write");
    }

    int run(long file, long offset, Operand data, MemorySegment status) {
        return switch (this) {
            case READ_AT -> MPI_File_read_at(file, offset, data.address, data.count, data.type, status);
            case READ_AT_ALL -> MPI_File_read_at_all(file, offset, data.address, data.count, data.type, status);
            case READ -> MPI_File_read(file, data.address, data.count, data.type, status);
            case READ_ALL -> MPI_File_read_all(file, data.address, data.count, data.type, status);
            case READ_SHARED -> MPI_File_read_shared(file, data.address, data.count, data.type, status);
            case READ_ORDERED -> MPI_File_read_ordered(file, data.address, data.count, data.type, status);
            case WRITE_AT -> MPI_File_write_at(file, offset, data.address, data.count, data.type, status);
            case WRITE_AT_ALL -> MPI_File_write_at_all(file, offset, data.address, data.count, data.type, status);
            case WRITE -> MPI_File_write(file, data.address, data.count, data.type, status);
            case WRITE_ALL -> MPI_File_write_all(file, data.address, data.count, data.type, status);
            case WRITE_SHARED -> MPI_File_write_shared(file, data.address, data.count, data.type, status);
            case WRITE_ORDERED -> MPI_File_write_ordered(file, data.address, data.count, data.type, status);
        };
    }

    int start(long file, long offset, Operand data, MemorySegment request) {
        return switch (this) {
            case READ_AT -> MPI_File_iread_at(file, offset, data.address, data.count, data.type, request);
            case READ_AT_ALL -> MPI_File_iread_at_all(file, offset, data.address, data.count, data.type, request);
            case READ -> MPI_File_iread(file, data.address, data.count, data.type, request);
            case READ_ALL -> MPI_File_iread_all(file, data.address, data.count, data.type, request);
            case READ_SHARED -> MPI_File_iread_shared(file, data.address, data.count, data.type, request);
            case WRITE_AT -> MPI_File_iwrite_at(file, offset, data.address, data.count, data.type, request);
            case WRITE_AT_ALL -> MPI_File_iwrite_at_all(file, offset, data.address, data.count, data.type, request);
            case WRITE -> MPI_File_iwrite(file, data.address, data.count, data.type, request);
            case WRITE_ALL -> MPI_File_iwrite_all(file, data.address, data.count, data.type, request);
            case WRITE_SHARED -> MPI_File_iwrite_shared(file, data.address, data.count, data.type, request);
            case READ_ORDERED, WRITE_ORDERED -> throw new AssertionError("MPI has no nonblocking " + operation);
        };
    }
}
