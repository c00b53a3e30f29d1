package io.gatun.bench.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.Win;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Rank 0 puts into or gets from an allocated window of rank 1, in a passive epoch, and flushes after each operation or
 * each window of them. Rank 1 waits in the barrier that follows a batch.
 */
public final class OneSided extends Kernel {
    private final boolean puts;
    private final int inFlight;
    private MemorySegment exposed = MemorySegment.NULL;
    /** {@code MPI_Win_sync}, between this rank's own accesses to the window and the other's. */
    private Runnable windowSync = () -> {};

    public OneSided(Setup setup, boolean puts, boolean windowed) {
        super(setup);
        this.puts = puts;
        inFlight = windowed ? window : 1;
    }

    @Override
    public int operations() {
        return inFlight;
    }

    @Override
    public boolean sharesWithC() {
        return false;
    }

    @Override
    public Loop java() {
        Win win = world.winAllocate(Datatype.BYTE, size);
        atEnd(win::free);
        win.lockAll();
        atEnd(win::unlockAll);
        exposed = win.memory();
        windowSync = win::sync;
        if (rank != 0) {
            return _ -> {};
        }
        return puts ? put(win, send.buf()) : get(win, receive.buf());
    }

    private Loop put(Win win, Buf out) {
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                for (int k = 0; k < inFlight; k++) {
                    win.put(out, peer, 0);
                }
                win.flush(peer);
            }
        };
    }

    private Loop get(Win win, Buf in) {
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                for (int k = 0; k < inFlight; k++) {
                    win.get(in, peer, 0);
                }
                win.flush(peer);
            }
        };
    }

    @Override
    @SuppressWarnings("restricted") // The twin says where its window is.
    public Loop c() {
        MemorySegment arguments = arguments(0, inFlight, puts ? 1 : 0);
        Loop loop = statefulMpiTwin("window", arguments);
        exposed = MemorySegment.ofAddress(firstExtra(arguments)).reinterpret(size);
        Loop syncing = mpiTwin("window_sync");
        windowSync = () -> syncing.run(0);
        return rank == 0 ? loop : _ -> {};
    }

    @Override
    public void prepare(int round) {
        super.prepare(round);
        exposed.copyFrom(MemorySegment.ofArray(puts ? new byte[size] : pattern(round, rank, size)));
        windowSync.run();
    }

    @Override
    public boolean verify(int round) {
        windowSync.run();
        if (puts) {
            return rank == 0 || Arrays.equals(exposed.toArray(JAVA_BYTE), pattern(round, peer, size));
        }
        return rank != 0 || super.verify(round);
    }
}
