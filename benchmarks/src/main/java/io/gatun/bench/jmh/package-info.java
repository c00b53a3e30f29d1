/** The cost and the allocation of single calls, by JMH, in a job of one rank. */
@NullMarked
package io.gatun.bench.jmh;

import org.jspecify.annotations.NullMarked;
