package io.gatun.mpi;

import static io.gatun.mpi.raw.mpi_h.MPI_ERRORS_RETURN;
import static io.gatun.mpi.raw.mpi_h.MPI_File_close;
import static io.gatun.mpi.raw.mpi_h.MPI_File_delete;
import static io.gatun.mpi.raw.mpi_h.MPI_File_get_atomicity;
import static io.gatun.mpi.raw.mpi_h.MPI_File_get_group;
import static io.gatun.mpi.raw.mpi_h.MPI_File_get_info;
import static io.gatun.mpi.raw.mpi_h.MPI_File_get_position_shared;
import static io.gatun.mpi.raw.mpi_h.MPI_File_get_size;
import static io.gatun.mpi.raw.mpi_h.MPI_File_get_type_extent;
import static io.gatun.mpi.raw.mpi_h.MPI_File_open;
import static io.gatun.mpi.raw.mpi_h.MPI_File_seek_shared;
import static io.gatun.mpi.raw.mpi_h.MPI_File_set_atomicity;
import static io.gatun.mpi.raw.mpi_h.MPI_File_set_errhandler;
import static io.gatun.mpi.raw.mpi_h.MPI_File_set_info;
import static io.gatun.mpi.raw.mpi_h.MPI_File_set_size;
import static io.gatun.mpi.raw.mpi_h.MPI_File_set_view;
import static io.gatun.mpi.raw.mpi_h.MPI_File_sync;
import static io.gatun.mpi.raw.mpi_h.MPI_SEEK_SET;
import static io.gatun.mpi.raw.mpi_h.MPI_SUCCESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.mpi.raw.Abi;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file that the ranks of a communicator have open together. {@link ParallelIo} opens one, and {@link FileAccess}
 * reads and writes it. Offsets count the elementary type of this rank's {@link View}, which at first is the byte.
 *
 * <pre>{@code
 * world.fileOpen(path, FileMode.WRONLY, FileMode.CREATE)
 *         .use(file -> file.writeAtAll(world.rank() * 8L * part.length, Buf.of(part)));
 * }</pre>
 *
 * <p>It is not {@link AutoCloseable}, because closing it waits for the other ranks.
 */
public final class MpiFile implements FileAccess, ErrorHandling, NativeHandle {
    /** For {@link #setView} on a {@link FileMode#SEQUENTIAL} file: where the shared file pointer is. */
    public static final long DISPLACEMENT_CURRENT = Long.MIN_VALUE;

    private static final View BYTES = new View(0, Datatype.BYTE, Datatype.BYTE, "native");

    /** The ranks, for Gatun's own messages. */
    final Comm comm;
    /** The nonblocking accesses that have not been completed. */
    final AtomicInteger inFlight = new AtomicInteger();

    /** This rank's file pointer. It is kept here because every access needs its offset before it starts. */
    final AtomicLong pointer = new AtomicLong();

    final DiskSpace space;

    /** The split collective that has begun, and its result. */
    @Nullable
    Split split;

    private final long handle;
    private final Path path;
    private final Set<FileMode> modes;
    private View view = BYTES;
    private boolean open = true;
    /** A size that the file is known to have reached. */
    private volatile long reached;

    record Split(String operation, Status status) {}

    /**
     * The part of a file that a rank sees.
     *
     * @param byteDisplacement where it starts
     * @param elementaryType what offsets count
     * @param fileType a pattern of elementary types and holes, which repeats to the end of the file
     * @param representation {@code native}, {@code internal}, or the portable {@code external32}, which is big-endian
     */
    public record View(long byteDisplacement, Datatype elementaryType, Datatype fileType, String representation) {}

    /** What a seek counts from. */
    public enum Whence {
        /** The start of the view. */
        SET,
        /** The file pointer. */
        CUR,
        /** The end of the file. */
        END
    }

    private MpiFile(Comm comm, long handle, Path path, Set<FileMode> modes) {
        this.comm = comm;
        this.handle = Handles.created(handle);
        this.path = path;
        this.modes = modes;
        this.space = new DiskSpace(path);
        comm.owner.add(this, () -> open = false);
    }

    static MpiFile open(Comm comm, Path path, Map<String, String> info, FileMode[] given) {
        try (Call call = Call.enter("fileOpen", Form.BLOCKING)) {
            long parent = comm.intraHandle(call);
            Set<FileMode> modes = Set.copyOf(Arrays.asList(given));
            int bits = bits(call, modes);
            MemorySegment name = FilePaths.name(call, path);
            long hints = Infos.of(call, info);
            CollectiveCheck.agree(call, comm);
            FilePaths.requireOpenable(call, comm, path, modes);
            check(call, path, MPI_File_open(parent, name, bits, hints, call.out));
            long handle = Abi.getPointerHandle(call.out, 0);
            call.check(MPI_File_set_errhandler(handle, MPI_ERRORS_RETURN));
            MpiFile file = new MpiFile(comm.internalCopy(), handle, path, modes);
            if (modes.contains(FileMode.APPEND)) {
                // No rank may write before all have seen the size.
                file.pointer.set(file.comm.allReduce(file.size(), Op.MIN));
                file.moveShared(call, file.pointer.get());
            }
            return file;
        }
    }

    /** Deletes a file that no rank has open. It is not collective. */
    public static void delete(Path path) {
        delete(path, Map.of());
    }

    /** As {@link #delete(Path)}, with hints. */
    public static void delete(Path path, Map<String, String> info) {
        try (Call call = Call.enter("MpiFile.delete")) {
            FilePaths.requireDeletable(call, path);
            check(call, path, MPI_File_delete(FilePaths.name(call, path), Infos.of(call, info)));
        }
    }

    /** Runs the body and then closes the file. If either throws, the job is aborted: see {@link Scoped}. */
    public void use(Scoped<MpiFile> body) {
        try {
            body.run(this);
            close();
        } catch (Throwable e) {
            JobGuard.fail("the program threw while it used " + path, e);
        }
    }

    /** Closes the file. Collective. It does nothing a second time, or after MPI has finished. */
    public void close() {
        if (!open || !Gate.isOpen()) {
            return;
        }
        try (Call call = Call.enter("MpiFile.close", Form.BLOCKING)) {
            Abi.setPointerHandle(call.out, 0, idleHandle(call));
            open = false;
            comm.owner.remove(this);
            Handles.freed();
            int code = MPI_File_close(call.out);
            space.close();
            comm.close();
            check(call, code);
        }
    }

    /** Returns the path that was opened. */
    public Path path() {
        return path;
    }

    /** Returns the modes that it was opened with. */
    public Set<FileMode> modes() {
        return modes;
    }

    /** Returns the ranks that opened it, for the caller to close. */
    public Group group() {
        try (Call call = Call.enter("MpiFile.group")) {
            return Group.adopt(call, MPI_File_get_group(handle(call), call.out), comm.owner);
        }
    }

    /** Returns the size in bytes. */
    public long size() {
        try (Call call = Call.enter("MpiFile.size")) {
            return result(call, MPI_File_get_size(handle(call), call.out));
        }
    }

    /** Truncates or extends the file. Collective. */
    public void setSize(long bytes) {
        try (Call call = Call.enter("setSize", Form.BLOCKING)) {
            long idle = resizing(call, bytes);
            reached = 0;
            space.forget();
            check(call, MPI_File_set_size(idle, bytes));
        }
    }

    /** Extends the file to at least this size, and reserves its disk space where the file system can. Collective. */
    public void preallocate(long bytes) {
        try (Call call = Call.enter("preallocate", Form.BLOCKING)) {
            long idle = resizing(call, bytes);
            space.reserveTogether(call, comm, BYTES, 0, comm.rank() == 0 ? bytes : 0);
            // Open MPI's own function writes stray bytes, and past the size that it is given.
            if (comm.allReduce(size(), Op.MAX) < bytes) {
                check(call, MPI_File_set_size(idle, bytes));
            }
        }
    }

    /** Sends this rank's writes to the storage device, and makes others' visible here. Collective. */
    public void sync() {
        try (Call call = Call.enter("MpiFile.sync", Form.BLOCKING)) {
            long idle = idleHandle(call);
            // Libraries refuse it for a read-only file, though the standard does not.
            if (!modes.contains(FileMode.RDONLY)) {
                check(call, MPI_File_sync(idle));
            }
        }
    }

    /** Returns whether accesses are atomic. */
    public boolean isAtomic() {
        try (Call call = Call.enter("isAtomic")) {
            return call.intResult(MPI_File_get_atomicity(handle(call), call.out)) != 0;
        }
    }

    /** Says whether overlapping accesses by different ranks must appear to happen in turn. Collective. */
    public void setAtomic(boolean atomic) {
        try (Call call = Call.enter("setAtomic", Form.BLOCKING)) {
            check(call, MPI_File_set_atomicity(idleHandle(call), atomic ? 1 : 0));
        }
    }

    /** Returns the hints in effect. */
    public Map<String, String> info() {
        try (Call call = Call.enter("MpiFile.info")) {
            return Infos.take(call, MPI_File_get_info(handle(call), call.out));
        }
    }

    /** Changes some hints. Collective. */
    public void setInfo(Map<String, String> info) {
        try (Call call = Call.enter("MpiFile.setInfo", Form.BLOCKING)) {
            check(call, MPI_File_set_info(idleHandle(call), Infos.nonNull(call, info)));
        }
    }

    /** Returns this rank's view. Its types are the ones that were given, which their owner may have closed. */
    public View view() {
        return view;
    }

    /** Sets a view in the native representation, and moves the file pointers to its start. Collective. */
    public void setView(long byteDisplacement, Datatype elementaryType, Datatype fileType) {
        setView(new View(byteDisplacement, elementaryType, fileType, "native"), Map.of());
    }

    /** As {@link #setView(long, Datatype, Datatype)}, with any representation, and hints. */
    public void setView(View view, Map<String, String> info) {
        try (Call call = Call.enter("setView", Form.BLOCKING)) {
            long idle = idleHandle(call);
            FileViews.require(call, view, modes.contains(FileMode.SEQUENTIAL));
            long start = view.byteDisplacement;
            if (start == DISPLACEMENT_CURRENT) {
                start = comm.allReduce(byteOffset(settledSharedPointer(call)), Op.MAX);
            }
            check(
                    call,
                    MPI_File_set_view(
                            idle,
                            start,
                            view.elementaryType.handle(call),
                            view.fileType.handle(call),
                            call.allocateFrom(BYTES.representation),
                            Infos.of(call, info)));
            this.view = new View(start, view.elementaryType, view.fileType, view.representation);
            pointer.set(0);
        }
    }

    /** Returns the extent of a type in the file. */
    public long typeExtent(Datatype type) {
        try (Call call = Call.enter("typeExtent")) {
            return result(call, MPI_File_get_type_extent(handle(call), type.handle(call), call.out));
        }
    }

    /** Returns the position in bytes, from the start of the file, of an offset in the view. */
    public long byteOffset(long offset) {
        try (Call call = Call.enter("byteOffset")) {
            FileViews.requireOffset(call, view, offset, 1);
            return FileViews.position(view, offset * view.elementaryType.size());
        }
    }

    /** Returns this rank's file pointer. */
    public long position() {
        try (Call call = Call.enter("position")) {
            long _ = seekableHandle(call);
            return pointer.get();
        }
    }

    /** Moves this rank's file pointer. */
    public void seek(long offset, Whence whence) {
        try (Call call = Call.enter("seek")) {
            long _ = seekableHandle(call);
            pointer.set(resolve(call, offset, whence, pointer.get()));
        }
    }

    /** Returns the shared file pointer. */
    public long positionShared() {
        try (Call call = Call.enter("positionShared")) {
            return sharedPointer(call);
        }
    }

    /** Moves the shared file pointer. Collective, with the same arguments. */
    public void seekShared(long offset, Whence whence) {
        try (Call call = Call.enter("seekShared", Form.BLOCKING)) {
            long _ = seekableHandle(call);
            moveShared(call, comm.allReduce(resolve(call, offset, whence, settledSharedPointer(call)), Op.MAX));
        }
    }

    @Override
    public String toString() {
        return "MpiFile[" + path + (open ? "]" : ", closed]");
    }

    long handle(Call call) {
        if (!open) {
            throw call.refuse(ErrorClass.FILE, "was called on " + path + ", which is closed");
        }
        return handle;
    }

    long seekableHandle(Call call) {
        if (modes.contains(FileMode.SEQUENTIAL)) {
            throw call.refuse(ErrorClass.UNSUPPORTED_OPERATION, "does not apply to a file that is SEQUENTIAL");
        }
        return handle(call);
    }

    long sharedPointer(Call call) {
        return result(call, MPI_File_get_position_shared(handle(call), call.out));
    }

    /** Returns the shared pointer once every rank's earlier accesses have moved it. Collective. */
    private long settledSharedPointer(Call call) {
        comm.barrier();
        return comm.allReduce(comm.rank() == 0 ? sharedPointer(call) : 0, Op.MAX);
    }

    private void moveShared(Call call, long offset) {
        check(call, MPI_File_seek_shared(handle, offset, MPI_SEEK_SET));
    }

    /** Moves the shared pointer past every rank's units, and returns the offset of this one's. Collective. */
    long claimInOrder(Call call, long units) {
        long[] end = {units + settledSharedPointer(call) * (comm.rank() == 0 ? 1 : 0)};
        comm.scan(Buf.IN_PLACE, Buf.of(end), Op.SUM);
        moveShared(call, comm.allReduce(end[0], Op.MAX));
        return end[0] - units;
    }

    /** Returns how many of {@code bytes} of the view's payload, after the first {@code skipped}, the file has. */
    long readable(long skipped, long bytes) {
        // On a parallel file system, asking for the size can cost more than the read.
        if (bytes == 0 || FileViews.position(view, skipped + bytes - 1) < reached) {
            return bytes;
        }
        long size = size();
        reached = size;
        return Math.clamp(FileViews.bytesBefore(view, size) - skipped, 0, bytes);
    }

    void requireMode(Call call, boolean writes) {
        if (modes.contains(writes ? FileMode.RDONLY : FileMode.WRONLY)) {
            throw call.refuse(
                    writes ? ErrorClass.READ_ONLY : ErrorClass.ACCESS,
                    "was called on " + path + ", which is open " + (writes ? "RDONLY" : "WRONLY"));
        }
    }

    void check(Call call, int code) {
        check(call, path, code);
    }

    private static void check(Call call, Path path, int code) {
        if (code != MPI_SUCCESS) {
            throw Errors.of(call.function(), code, "failed on " + path);
        }
    }

    private long result(Call call, int code) {
        check(call, code);
        return call.out.get(JAVA_LONG, 0);
    }

    /** Libraries disagree on where the end of a view is, so every seek is absolute. */
    private long resolve(Call call, long offset, Whence whence, long current) {
        long to = offset
                + switch (whence) {
                    case SET -> 0;
                    case CUR -> current;
                    case END -> Math.ceilDiv(FileViews.bytesBefore(view, size()), view.elementaryType.size());
                };
        FileViews.requireOffset(call, view, to, 0);
        return to;
    }

    private long idleHandle(Call call) {
        if (inFlight.get() > 0 || split != null) {
            throw call.refuse(
                    ErrorClass.REQUEST, "was called while an access to " + path + " is pending: end it first");
        }
        long _ = handle(call);
        CollectiveCheck.agree(call, comm);
        return handle;
    }

    private long resizing(Call call, long bytes) {
        long _ = seekableHandle(call);
        requireMode(call, true);
        if (bytes < 0) {
            throw call.refuse(ErrorClass.ARG, "was given a negative size, " + bytes);
        }
        return idleHandle(call);
    }

    private static int bits(Call call, Set<FileMode> modes) {
        long directions = Stream.of(FileMode.RDONLY, FileMode.WRONLY, FileMode.RDWR)
                .filter(modes::contains)
                .count();
        boolean creates = modes.contains(FileMode.CREATE) || modes.contains(FileMode.EXCL);
        if (directions != 1
                || (creates && modes.contains(FileMode.RDONLY))
                || modes.containsAll(Set.of(FileMode.RDWR, FileMode.SEQUENTIAL))) {
            throw call.refuse(
                    ErrorClass.AMODE,
                    "was given " + new TreeSet<>(modes) + ", but needs one of RDONLY, WRONLY and RDWR; RDONLY cannot"
                            + " create, and RDWR cannot be SEQUENTIAL");
        }
        return modes.stream().mapToInt(FileMode::bit).sum();
    }
}
