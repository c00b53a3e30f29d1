/** The table and the chart of {@code docs/performance.md}, behind {@code scripts/performance}. */
@NullMarked
package io.gatun.bench.table;

import org.jspecify.annotations.NullMarked;
