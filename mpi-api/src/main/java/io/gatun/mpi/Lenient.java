package io.gatun.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.gatun.loader.MpiLibrary;
import io.gatun.mpi.internal.Leniency;
import io.gatun.mpi.raw.mpi_h;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Found by name, by {@link Leniency#get}. */
final class Lenient implements Leniency {
    @Override
    public MpiLibrary library() {
        return Lifecycle.library();
    }

    @Override
    public Mpi.Version version() {
        MpiLibrary _ = library();
        MemorySegment major = Arena.global().allocate(JAVA_INT);
        MemorySegment minor = Arena.global().allocate(JAVA_INT);
        Errors.check("version", mpi_h.MPI_Get_version(major, minor));
        return new Mpi.Version(major.get(JAVA_INT, 0), minor.get(JAVA_INT, 0));
    }

    @Override
    public ThreadLevel init(ThreadLevel level) {
        ThreadLevel granted = Lifecycle.init(level, true).threadLevel();
        Gate.relax();
        return granted;
    }

    @Override
    public Buf view(MemorySegment memory, Datatype type, long count) {
        return Buf.lenient(memory, type, count);
    }

    @Override
    public Buf view(Buf memory, Datatype type, long count) {
        return memory.lenientAs(type, count);
    }

    @Override
    public boolean trySend(Comm comm, MemorySegment memory, int count, Datatype type, int destination, int tag) {
        return fits(memory, count, type)
                && QuickPath.transfer(true, comm, null, 0, memory, null, count, type, destination, tag);
    }

    @Override
    public long tryRecv(Comm comm, MemorySegment memory, int count, Datatype type, int source, int tag) {
        return fits(memory, count, type)
                        && QuickPath.transfer(false, comm, null, 0, memory, null, count, type, source, tag)
                ? QuickPath.fewBytes()
                : -1;
    }

    private static boolean fits(MemorySegment memory, int count, Datatype type) {
        return type.isContiguous()
                && count > 0
                && type.size() <= Integer.MAX_VALUE
                && count * type.size() <= Math.min(memory.byteSize(), Integer.MAX_VALUE);
    }

    @Override
    public int lastSource() {
        return QuickPath.lastSource();
    }

    @Override
    public int lastTag() {
        return QuickPath.lastTag();
    }

    @Override
    public Buf keepingValues(Buf view) {
        view.keepsValues = true;
        return view;
    }
}
