/** The benchmark suite behind {@code gatun bench}: its catalog, its options and the program that each rank runs. */
@NullMarked
package io.gatun.bench;

import org.jspecify.annotations.NullMarked;
