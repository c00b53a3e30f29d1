package io.gatun.samples;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.FileMode;
import io.gatun.mpi.MpiFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * A {@link Plate} in one file, which all ranks write and read together, and which says nothing of how many they were.
 *
 * <p>The file has four longs (the letters {@code GATUNHT\n}, the format's version, n and the steps taken), and then the n
 * by n doubles in row order, all little-endian.
 */
public final class Checkpoint {
    private static final long MAGIC = 0x0a54484e55544147L;
    private static final long VERSION = 1;
    private static final long HEADER_BYTES = 4 * Long.BYTES;

    private Checkpoint() {}

    /** Writes beside the file and then renames, so that a kill at any moment leaves a whole checkpoint. Collective. */
    public static void save(Plate plate, Path path) throws IOException {
        Path part = path.resolveSibling(path.getFileName() + ".part");
        boolean first = plate.grid.rank() == 0;
        if (first) {
            Files.deleteIfExists(part);
        }
        plate.grid.barrier();
        plate.grid.fileOpen(part, FileMode.CREATE, FileMode.WRONLY).use(file -> {
            if (first) {
                file.writeAt(0, Buf.of(new long[] {MAGIC, VERSION, plate.n, plate.steps}));
            }
            viewPoints(file, plate);
            file.writeAll(plate.points());
            file.sync();
        });
        plate.grid.barrier();
        if (first) {
            requireWhole(plate, part, Files.size(part));
            Files.move(part, path, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Reads a checkpoint of a plate of the same size. Collective. */
    public static void restore(Plate plate, Path path) throws IOException {
        long[] header = new long[4];
        long[] bytes = new long[1];
        plate.grid.fileOpen(path, FileMode.RDONLY).use(file -> {
            bytes[0] = file.size();
            file.readAt(0, Buf.of(header));
        });
        if (header[0] != MAGIC) {
            throw new IOException(path + " is not a heat checkpoint: move it away");
        }
        if (header[1] != VERSION) {
            throw new IOException(path + " has format " + header[1] + ", and this program reads only " + VERSION);
        }
        if (header[2] != plate.n) {
            throw new IOException(
                    path + " has " + header[2] + " points a side, not " + plate.n + ": use another folder");
        }
        requireWhole(plate, path, bytes[0]);
        plate.grid.fileOpen(path, FileMode.RDONLY).use(file -> {
            viewPoints(file, plate);
            file.readAll(plate.points());
        });
        plate.steps = header[3];
    }

    private static void viewPoints(MpiFile file, Plate plate) {
        try (Datatype place = plate.placeOf(plate.grid.rank())) {
            file.setView(HEADER_BYTES, Datatype.DOUBLE, place);
        }
    }

    private static void requireWhole(Plate plate, Path path, long bytes) throws IOException {
        long expected = HEADER_BYTES + (long) plate.n * plate.n * Double.BYTES;
        if (bytes != expected) {
            throw new IOException(path + " is damaged: it has " + bytes + " bytes, not " + expected);
        }
    }
}
