package io.gatun.bench.mpi;

import io.gatun.bench.harness.BenchException;
import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Ranks;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.FileMode;
import io.gatun.mpi.MpiFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Every rank writes its block of one file with a collective call, over and over. Nothing is synced while timing, so the
 * file system's cache takes what it can.
 */
public final class FileWrite extends Kernel {
    private final Path path;
    /** {@code MPI_File_sync}. */
    private Runnable fileSync = () -> {};

    public FileWrite(Setup setup) {
        super(setup, setup.size(), 0, Datatype.BYTE);
        Path folder = setup.job().shape().folder();
        long name = world.bcast(ThreadLocalRandom.current().nextLong(), 0);
        path = Ranks.together(world, () -> {
            if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
                throw new BenchException(
                        "Rank " + rank + " cannot write in " + folder + ". Give --dir a folder that all ranks share.");
            }
            return folder.resolve("gatun-bench-" + Long.toHexString(name) + ".tmp");
        });
    }

    @Override
    public int operations() {
        return world.size();
    }

    @Override
    public boolean sharesWithC() {
        return false;
    }

    @Override
    public Loop java() {
        MpiFile file = world.fileOpen(path, FileMode.CREATE, FileMode.EXCL, FileMode.RDWR, FileMode.DELETE_ON_CLOSE);
        atEnd(file::close);
        fileSync = file::sync;
        Buf out = send.buf();
        long offset = (long) rank * size;
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                file.writeAtAll(offset, out);
            }
        };
    }

    @Override
    public Loop c() {

        Loop loop = statefulMpiTwin(
                "file", arguments(setup.arena().allocateFrom(path.toString()).address()));
        Loop syncing = mpiTwin("file_sync");
        fileSync = () -> syncing.run(0);
        return loop;
    }

    /** Each rank reads the next one's block, and not through MPI. */
    @Override
    public boolean verify(int round) {
        fileSync.run();
        world.barrier();
        int next = (rank + 1) % world.size();
        byte[] block = new byte[size];
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            file.seek((long) next * size);
            file.readFully(block);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Arrays.equals(block, pattern(round, next, size));
    }
}
