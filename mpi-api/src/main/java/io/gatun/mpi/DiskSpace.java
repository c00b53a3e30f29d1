package io.gatun.mpi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.mpi.MpiFile.View;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/**
 * Reserves a write's disk blocks before the library starts it. On a full disk, collective and nonblocking writes
 * otherwise hang or report success. Reserving moves no data, and leaves the file's size as it is.
 */
final class DiskSpace {
    /** Stretches closer than this are reserved as one, since they share their disk blocks anyway. */
    private static final long GAP_BYTES = 4096;

    private static final int ENOSPC = 28;
    private static final int EDQUOT = 122;
    private static final int EFBIG = 27;

    private final Path path;

    // Guarded by this.
    private int descriptor = -1;
    private boolean canReserve = true;
    /** A stretch that is known to be reserved, so that writing it again costs no system call. */
    private long reservedFrom;

    private long reservedTo;

    DiskSpace(Path path) {
        this.path = path;
    }

    /** Reserves {@code bytes} of a view's payload, after the first {@code skipped}. */
    void reserve(Call call, View view, long skipped, long bytes) {
        judge(call, stretches(view, skipped, bytes));
    }

    /** As {@link #reserve}, and throws on every rank or on none. Collective. */
    void reserveTogether(Call call, Comm comm, View view, long skipped, long bytes) {
        long[] bounds = {Long.MIN_VALUE, 0};
        if (bytes > 0) {
            bounds[0] = -FileViews.position(view, skipped);
            bounds[1] = FileViews.position(view, skipped + bytes - 1) + 1;
        }
        comm.allReduce(Buf.IN_PLACE, Buf.of(bounds), Op.MAX);
        long total = comm.allReduce(bytes, Op.SUM);
        if (total == 0) {
            return;
        }
        // Usually the ranks' pieces fill one stretch. One call then does, and no ranks contend for the file's locks.
        boolean filled = total >= bounds[1] + bounds[0];
        int error = !filled ? stretches(view, skipped, bytes) : comm.rank() == 0 ? stretch(-bounds[0], bounds[1]) : 0;
        judge(call, comm.allReduce(error, Op.MAX));
    }

    /** After the file has been cut short. */
    synchronized void forget() {
        reservedTo = reservedFrom;
    }

    /** Only with the file, since closing any descriptor drops all of the process's locks on it. */
    synchronized void close() {
        if (descriptor >= 0) {
            Libc.close(descriptor);
            descriptor = -1;
        }
    }

    private void judge(Call call, int error) {
        if (error != 0) {
            throw call.refuse(
                    error == ENOSPC ? ErrorClass.NO_SPACE : error == EDQUOT ? ErrorClass.QUOTA : ErrorClass.IO,
                    "cannot write to " + path + ": "
                            + (error == ENOSPC
                                    ? "the disk is full"
                                    : error == EDQUOT ? "the quota is used up" : "the file would be too large"));
        }
    }

    private int stretches(View view, long skipped, long bytes) {
        long end = skipped + bytes;
        int error = 0;
        for (long done = skipped; done < end && error == 0; ) {
            long from = FileViews.position(view, done);
            long to;
            // Takes in whatever starts within a gap of the stretch so far, or all that is left if that has no holes.
            do {
                long start = FileViews.position(view, done);
                boolean solid = FileViews.position(view, end - 1) - start == end - 1 - done;
                done = solid ? end : Math.clamp(FileViews.bytesBefore(view, start + GAP_BYTES), done + 1, end);
                to = FileViews.position(view, done - 1) + 1;
            } while (done < end && FileViews.position(view, done) - to < GAP_BYTES);
            error = stretch(from, to);
        }
        return error;
    }

    /** Returns the errno that says why there is no room, or 0. */
    private synchronized int stretch(long from, long to) {
        if (to <= from || (from >= reservedFrom && to <= reservedTo)) {
            return 0;
        }
        if (canReserve) {
            descriptor = descriptor >= 0 ? descriptor : Libc.openForWriting(path);
            int error = Libc.allocate(descriptor, from, to - from);
            if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
                return error;
            }
            canReserve = error == 0;
        }
        // Some file systems cannot reserve. Their free space still tells of a full disk, though not of a quota.
        if (!canReserve && lacksRoom(from, to)) {
            return ENOSPC;
        }
        boolean adjoins = from <= reservedTo && to >= reservedFrom;
        reservedFrom = adjoins ? Math.min(from, reservedFrom) : from;
        reservedTo = adjoins ? Math.max(to, reservedTo) : to;
        return 0;
    }

    private boolean lacksRoom(long from, long to) {
        java.io.File file = path.toFile();
        return to - Math.max(from, file.length()) > file.getUsableSpace() && file.isFile() && file.getTotalSpace() > 0;
    }

    /** The JDK has no way to reserve blocks. */
    @SuppressWarnings("restricted") // The signatures are Linux's, on both platforms.
    private static final class Libc {
        private static final int O_WRONLY = 1;
        private static final int O_NONBLOCK = 0x800;
        private static final int O_CLOEXEC = 0x80000;
        private static final int FALLOC_FL_KEEP_SIZE = 1;
        private static final int EINTR = 4;

        private static final MethodHandle OPEN =
                link("open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT), Linker.Option.firstVariadicArg(2));
        private static final MethodHandle CLOSE = link("close", FunctionDescriptor.ofVoid(JAVA_INT));
        private static final MethodHandle FALLOCATE = link(
                "fallocate",
                FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG),
                Linker.Option.captureCallState("errno"));

        private static MethodHandle link(String name, FunctionDescriptor descriptor, Linker.Option... options) {
            Linker linker = Linker.nativeLinker();
            return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor, options);
        }

        static int openForWriting(Path path) {
            try (Arena arena = Arena.ofConfined()) {
                return (int) OPEN.invokeExact(arena.allocateFrom(path.toString()), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
            } catch (Throwable e) {
                throw new LinkageError("open", e);
            }
        }

        static int allocate(int descriptor, long from, long bytes) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment errno = arena.allocate(Linker.Option.captureStateLayout());
                while ((int) FALLOCATE.invokeExact(errno, descriptor, FALLOC_FL_KEEP_SIZE, from, bytes) != 0) {
                    if (errno.get(JAVA_INT, 0) != EINTR) {
                        return errno.get(JAVA_INT, 0);
                    }
                }
                return 0;
            } catch (Throwable e) {
                throw new LinkageError("fallocate", e);
            }
        }

        static void close(int descriptor) {
            try {
                CLOSE.invokeExact(descriptor);
            } catch (Throwable e) {
                throw new LinkageError("close", e);
            }
        }
    }
}
