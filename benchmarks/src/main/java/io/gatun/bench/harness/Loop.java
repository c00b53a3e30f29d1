package io.gatun.bench.harness;

/** The code that is timed. Every rank calls it with the same count. */
@FunctionalInterface
public interface Loop {
    void run(int iterations);
}
