package io.gatun.tests.compat.old;

import java.nio.IntBuffer;
import java.nio.file.Path;
import mpi.Datatype;
import mpi.File;
import mpi.FileView;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;

/** Parallel files. */
final class FileIo extends Chapter {
    private static final Datatype INT = MPI.INT;
    private static final int MODE = MPI.MODE_CREATE | MPI.MODE_RDWR;

    private final String name;
    private final File file;

    FileIo(Path folder) throws MPIException {
        name = folder.resolve("data").toString();
        file = new File(world, name, MODE);
    }

    @Override
    protected void run() throws MPIException {
        properties();
        atOffsets();
        ownPointer();
        sharedPointer();
        file.close();

        // Apart, since Open MPI 4.1 hangs in a collective write that follows it.
        File reserved = new File(MPI.COMM_SELF, name + rank, MODE | MPI.MODE_DELETE_ON_CLOSE);
        reserved.preallocate(64);
        check("preallocate", 64, reserved.getSize());
        reserved.close();

        File again = new File(world, name, MPI.MODE_RDONLY, new Info());
        check(
                "a read stops at the end",
                1,
                again.readAt(again.getSize() - 4, direct(0, 0), 2, INT).getCount(INT));
        again.close();
        world.barrier();
        if (rank == 0) {
            File.delete(name);
            fails("deleting twice", MPIException.class, () -> File.delete(name, MPI.INFO_NULL));
        }
        world.barrier();
        fails("a missing file", MPI.ERR_NO_SUCH_FILE, () -> new File(MPI.COMM_SELF, name, MPI.MODE_RDONLY));
    }

    private void properties() throws MPIException {
        file.setInfo(new Info());
        file.setErrhandler(file.getErrhandler());
        file.callErrhandler(MPI.ERR_IO);
        file.setSize(16);
        file.setAtomicity(false);
        check(
                "properties",
                all(16, MODE, RANKS, false, false, 1, 16),
                all(
                        file.getSize(),
                        file.getAMode(),
                        file.getGroup().getSize(),
                        file.getAtomicity(),
                        file.getInfo().isNull(),
                        file.getTypeExtent(INT),
                        file.getTypeExtent(MPI.DOUBLE_INT)));
        world.barrier();
    }

    /** Makes every rank's writes visible to all. */
    private void settle() throws MPIException {
        file.sync();
        world.barrier();
        file.sync();
    }

    private void atOffsets() throws MPIException {
        Datatype striped = Datatype.createResized(INT, 0, 4 * RANKS);
        striped.commit();
        file.setView(4L * rank, INT, striped, "native");
        FileView view = file.getView();
        check(
                "the view",
                all(4 * rank, true, true, "native", 32 + 4 * rank),
                all(
                        view.getDisp(),
                        view.getEType() == INT,
                        view.getFileType() == striped,
                        view.getDataRep(),
                        file.getByteOffset(2)));

        IntBuffer split = direct(4);
        check(
                "writeAt",
                ints(1, 1),
                ints(
                        file.writeAt(0, ints(rank), 1, INT).getCount(INT),
                        file.writeAtAll(1, ints(1), 1, INT).getCount(INT)));
        file.iWriteAt(2, direct(2), 1, INT).waitFor();
        file.iWriteAtAll(3, direct(3), 1, INT).waitFor();
        file.writeAtAllBegin(4, split, 1, INT);
        file.writeAtAllEnd(split);
        settle();

        IntBuffer got = MPI.newIntBuffer(5);
        file.readAt(0, got, 1, INT);
        file.readAtAll(1, MPI.slice(got, 1), 1, INT);
        file.iReadAt(2, MPI.slice(got, 2), 1, INT).waitFor();
        file.iReadAtAll(3, MPI.slice(got, 3), 1, INT).waitFor();
        IntBuffer last = MPI.slice(got, 4);
        file.readAtAllBegin(4, last, 1, INT);
        file.readAtAllEnd(last);
        check("readAt", ints(rank, 1, 2, 3, 4), got);
    }

    private void ownPointer() throws MPIException {
        file.setView(100 + 20L * rank, INT, INT, "native", MPI.INFO_NULL);
        int[] split = {rank};
        file.write(ints(5), 1, INT);
        file.writeAll(ints(6), 1, INT);
        file.iWrite(direct(7), 1, INT).waitFor();
        file.iWriteAll(direct(8), 1, INT).waitFor();
        file.writeAllBegin(split, 1, INT);
        check("write", all(1, 5), all(file.writeAllEnd(split).getCount(INT), file.getPosition()));
        settle();

        file.seek(-5, MPI.SEEK_CUR);
        IntBuffer got = MPI.newIntBuffer(4);
        int[] last = {-1};
        file.read(got, 1, INT);
        file.readAll(MPI.slice(got, 1), 1, INT);
        file.iRead(MPI.slice(got, 2), 1, INT).waitFor();
        file.iReadAll(MPI.slice(got, 3), 1, INT).waitFor();
        file.readAllBegin(last, 1, INT);
        check("read", all(1, ints(5, 6, 7, 8), split), all(file.readAllEnd(last).getCount(INT), array(got), last));
    }

    private void sharedPointer() throws MPIException {
        file.setView(200, INT, INT, "native");
        int[] split = {10 + rank};
        file.writeOrdered(ints(rank), 1, INT);
        file.writeOrderedBegin(split, 1, INT);
        file.writeOrderedEnd(split);
        world.barrier();
        file.writeShared(ints(9), 1, INT);
        file.iWriteShared(direct(9), 1, INT).waitFor();
        settle();
        check("the shared pointer", 16, file.getPositionShared());
        world.barrier();

        file.seekShared(0, MPI.SEEK_SET);
        int[] got = new int[3];
        IntBuffer second = MPI.slice(got, 1);
        IntBuffer last = direct(0);
        file.readOrdered(got, 1, INT);
        file.readOrderedBegin(second, 1, INT);
        file.readOrderedEnd(second);
        world.barrier();
        file.readShared(MPI.slice(got, 2), 1, INT);
        file.iReadShared(last, 1, INT).waitFor();
        check("shared reads", all(ints(rank, 10 + rank, 9), 9), all(got, last.get(0)));
        check("a view of the program's", 3, new FileView(3, INT, INT, "native").getDisp());
    }
}
