package io.gatun.bench.report;

/** What a benchmark's figure is. */
public enum Metric {
    /** Microseconds per operation. */
    LATENCY("us"),
    /** Millions of bytes per second. */
    BANDWIDTH("MB/s"),
    /** As {@link #BANDWIDTH}, shown with messages per second. */
    MESSAGE_RATE("MB/s"),
    /** Seconds. */
    TIME("s");

    private final String unit;

    Metric(String unit) {
        this.unit = unit;
    }

    public String unit() {
        return unit;
    }

    /** Returns the figure of an operation on {@code size} bytes. */
    double of(double nanos, long size) {
        return isRate() ? size * 1000.0 / nanos : nanos / (this == TIME ? 1e9 : 1e3);
    }

    /** Returns whether more is better. */
    public boolean isRate() {
        return this == BANDWIDTH || this == MESSAGE_RATE;
    }
}
