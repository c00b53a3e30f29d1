/** The latency test through other Java bindings. */
@NullMarked
package io.gatun.bench.peer;

import org.jspecify.annotations.NullMarked;
