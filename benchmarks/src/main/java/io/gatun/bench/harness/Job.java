package io.gatun.bench.harness;

import io.gatun.mpi.Mpi;
import io.gatun.ucx.UcxOptions;
import io.gatun.ucx.UcxReport;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the kernels of one launch share. */
public final class Job {
    /**
     * The user's choices that shape a kernel.
     *
     * @param window how many messages a bandwidth test keeps in flight
     * @param senders the threads of rank 0 in the multi-threaded test
     * @param receivers those of rank 1
     * @param folder where the file test writes
     */
    public record Shape(int window, int senders, int receivers, Path folder) {}

    private final Mpi mpi;
    private final Shape shape;
    private final @Nullable Cuda device;
    private @Nullable Twin mpiTwin;
    private @Nullable Twin ucxTwin;
    private final Map<UcxOptions, UcxLink> links = new LinkedHashMap<>();

    /** {@code device} holds this rank's buffers; without one the host does. */
    public Job(Mpi mpi, Shape shape, @Nullable Cuda device) {
        this.mpi = mpi;
        this.shape = shape;
        this.device = device;
    }

    public Mpi mpi() {
        return mpi;
    }

    public Shape shape() {
        return shape;
    }

    @Nullable
    Cuda device() {
        return device;
    }

    /** Collective the first time. */
    public Twin mpiTwin() {
        if (mpiTwin == null) {
            mpiTwin = Twin.load(
                    mpi.world(),
                    () -> Compiler.mpiLibrary(
                            mpi.library().path(), mpi.library().abi()));
        }
        return mpiTwin;
    }

    /** Collective the first time. */
    public Twin ucxTwin() {
        if (ucxTwin == null) {
            ucxTwin = Twin.load(
                    mpi.world(), () -> Compiler.ucxLibrary(UcxReport.load().path()));
        }
        return ucxTwin;
    }

    /** Collective the first time for each set of options. */
    public UcxLink ucx(UcxOptions options) {
        return links.computeIfAbsent(options, _ -> UcxLink.open(mpi.world(), options));
    }

    /** Collective. */
    public void end() {
        links.values().forEach(UcxLink::end);
    }
}
