package io.gatun.bench.harness;

import java.lang.foreign.Arena;

/**
 * What a kernel is made from.
 *
 * @param size the message, in bytes
 * @param arena closed once this size has been measured
 */
public record Setup(Job job, Api api, int size, Arena arena) {
    /** Returns the same with memory that C can use. */
    public Setup offHeap() {
        return new Setup(job, Api.BUFFER, size, arena);
    }
}
