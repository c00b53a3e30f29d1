package io.gatun.mpi;

/**
 * Reads and writes a file: at an offset, at this rank's file pointer, or at the pointer that all ranks share. The forms
 * with All or Ordered are collective, which lets the library merge the ranks' pieces into large accesses.
 *
 * <p>A read stops at the end of the file, and its status counts what it got. A write that does not write everything
 * throws. A split collective, and a nonblocking access at the shared pointer, does its work in the call that begins it.
 */
public sealed interface FileAccess permits MpiFile {
    /** Reads at an offset. */
    default Status readAt(long offset, Buf buf) {
        return Transfers.now((MpiFile) this, Transfer.READ_AT, offset, buf);
    }

    /** Starts {@link #readAt}. */
    default Request iReadAt(long offset, Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.READ_AT, offset, buf);
    }

    /** Reads at an offset. Collective. */
    default Status readAtAll(long offset, Buf buf) {
        return Transfers.now((MpiFile) this, Transfer.READ_AT_ALL, offset, buf);
    }

    /** Starts {@link #readAtAll}. */
    default Request iReadAtAll(long offset, Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.READ_AT_ALL, offset, buf);
    }

    /** Begins {@link #readAtAll}. */
    default void readAtAllBegin(long offset, Buf buf) {
        Transfers.begin((MpiFile) this, Transfer.READ_AT_ALL, offset, buf);
    }

    /** Ends {@link #readAtAllBegin}. */
    default Status readAtAllEnd() {
        return Transfers.end((MpiFile) this, Transfer.READ_AT_ALL);
    }

    /** Reads at this rank's file pointer, and advances it. */
    default Status read(Buf buf) {
        return Transfers.now((MpiFile) this, Transfer.READ, 0, buf);
    }

    /** Starts {@link #read}. */
    default Request iRead(Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.READ, 0, buf);
    }

    /** Reads at this rank's file pointer, and advances it. Collective. */
    default Status readAll(Buf buf) {
        return Transfers.now((MpiFile) this, Transfer.READ_ALL, 0, buf);
    }

    /** Starts {@link #readAll}. */
    default Request iReadAll(Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.READ_ALL, 0, buf);
    }

    /** Begins {@link #readAll}. */
    default void readAllBegin(Buf buf) {
        Transfers.begin((MpiFile) this, Transfer.READ_ALL, 0, buf);
    }

    /** Ends {@link #readAllBegin}. */
    default Status readAllEnd() {
        return Transfers.end((MpiFile) this, Transfer.READ_ALL);
    }

    /** Reads at the shared file pointer, and advances it. All ranks need the same view. */
    default Status readShared(Buf buf) {
        return Transfers.now((MpiFile) this, Transfer.READ_SHARED, 0, buf);
    }

    /** Starts {@link #readShared}. */
    default Request iReadShared(Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.READ_SHARED, 0, buf);
    }

    /** Reads at the shared file pointer, in rank order. Collective. */
    default Status readOrdered(Buf buf) {
        return Transfers.now((MpiFile) this, Transfer.READ_ORDERED, 0, buf);
    }

    /** Begins {@link #readOrdered}. */
    default void readOrderedBegin(Buf buf) {
        Transfers.begin((MpiFile) this, Transfer.READ_ORDERED, 0, buf);
    }

    /** Ends {@link #readOrderedBegin}. */
    default Status readOrderedEnd() {
        return Transfers.end((MpiFile) this, Transfer.READ_ORDERED);
    }

    /** Writes at an offset. */
    default void writeAt(long offset, Buf buf) {
        Transfers.now((MpiFile) this, Transfer.WRITE_AT, offset, buf);
    }

    /** Starts {@link #writeAt}. */
    default Request iWriteAt(long offset, Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.WRITE_AT, offset, buf);
    }

    /** Writes at an offset. Collective. */
    default void writeAtAll(long offset, Buf buf) {
        Transfers.now((MpiFile) this, Transfer.WRITE_AT_ALL, offset, buf);
    }

    /** Starts {@link #writeAtAll}. */
    default Request iWriteAtAll(long offset, Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.WRITE_AT_ALL, offset, buf);
    }

    /** Begins {@link #writeAtAll}. */
    default void writeAtAllBegin(long offset, Buf buf) {
        Transfers.begin((MpiFile) this, Transfer.WRITE_AT_ALL, offset, buf);
    }

    /** Ends {@link #writeAtAllBegin}. */
    default void writeAtAllEnd() {
        Transfers.end((MpiFile) this, Transfer.WRITE_AT_ALL);
    }

    /** Writes at this rank's file pointer, and advances it. */
    default void write(Buf buf) {
        Transfers.now((MpiFile) this, Transfer.WRITE, 0, buf);
    }

    /** Starts {@link #write}. */
    default Request iWrite(Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.WRITE, 0, buf);
    }

    /** Writes at this rank's file pointer, and advances it. Collective. */
    default void writeAll(Buf buf) {
        Transfers.now((MpiFile) this, Transfer.WRITE_ALL, 0, buf);
    }

    /** Starts {@link #writeAll}. */
    default Request iWriteAll(Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.WRITE_ALL, 0, buf);
    }

    /** Begins {@link #writeAll}. */
    default void writeAllBegin(Buf buf) {
        Transfers.begin((MpiFile) this, Transfer.WRITE_ALL, 0, buf);
    }

    /** Ends {@link #writeAllBegin}. */
    default void writeAllEnd() {
        Transfers.end((MpiFile) this, Transfer.WRITE_ALL);
    }

    /** Writes at the shared file pointer, and advances it. All ranks need the same view. */
    default void writeShared(Buf buf) {
        Transfers.now((MpiFile) this, Transfer.WRITE_SHARED, 0, buf);
    }

    /** Starts {@link #writeShared}. */
    default Request iWriteShared(Buf buf) {
        return Transfers.start((MpiFile) this, Transfer.WRITE_SHARED, 0, buf);
    }

    /** Writes at the shared file pointer, in rank order. Collective. */
    default void writeOrdered(Buf buf) {
        Transfers.now((MpiFile) this, Transfer.WRITE_ORDERED, 0, buf);
    }

    /** Begins {@link #writeOrdered}. */
    default void writeOrderedBegin(Buf buf) {
        Transfers.begin((MpiFile) this, Transfer.WRITE_ORDERED, 0, buf);
    }

    /** Ends {@link #writeOrderedBegin}. */
    default void writeOrderedEnd() {
        Transfers.end((MpiFile) this, Transfer.WRITE_ORDERED);
    }
}
