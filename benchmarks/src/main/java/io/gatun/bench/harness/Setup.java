package io.gatun.bench.harness;

import io.gatun.ucx.UcxOptions;
import java.lang.foreign.Arena;

/**
 * What a kernel is made from.
 *
 * @param size the message, in bytes
 * @param arena closed once this size has been measured
 * @param ucx the options of the connection, for a kernel that uses UCX
 * @param registered whether remote memory is the program's own, and not allocated by UCX
 */
public record Setup(Job job, Api api, int size, Arena arena, UcxOptions ucx, boolean registered) {
    /** Returns the same with memory that C can use. */
    public Setup offHeap() {
        return new Setup(job, Api.BUFFER, size, arena, ucx, registered);
    }

    /** Collective the first time. */
    public UcxLink link() {
        return job.ucx(ucx);
    }
}
