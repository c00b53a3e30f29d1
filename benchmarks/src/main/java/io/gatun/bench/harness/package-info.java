/** Timing Java beside C in one job: memory, warm-up, alternating batches and the C twins' compiler. */
@NullMarked
package io.gatun.bench.harness;

import org.jspecify.annotations.NullMarked;
