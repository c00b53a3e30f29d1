package io.gatun.bench;

import java.io.PrintStream;
import java.util.function.LongSupplier;

/** Says how far a run is, whenever it has shown nothing else for a while. */
final class Progress {
    private static final long SILENCE_NANOS = 5_000_000_000L;

    private final PrintStream out;
    private final LongSupplier clock;
    private final int rows;
    private int done;
    private long lastShown;

    Progress(PrintStream out, LongSupplier clock, int rows) {
        this.out = out;
        this.clock = clock;
        this.rows = rows;
        lastShown = clock.getAsLong();
    }

    /** Notes that a fraction of the current row has been measured. */
    void at(String row, double fraction) {
        long now = clock.getAsLong();
        if (now - lastShown >= SILENCE_NANOS) {
            lastShown = now;
            out.println("# " + (int) (100 * (done + fraction) / rows) + "% done, at " + row);
        }
    }

    /** {@code shown} tells whether the user has seen the row appear. */
    void rowDone(boolean shown) {
        done++;
        if (shown) {
            lastShown = clock.getAsLong();
        }
    }
}
