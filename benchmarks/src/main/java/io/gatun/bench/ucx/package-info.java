/** The UCX benchmarks. Each has a twin in {@code ucx.c}. */
@NullMarked
package io.gatun.bench.ucx;

import org.jspecify.annotations.NullMarked;
