/** Turns C headers into ABI tables, and ABI tables into Java. It runs only in the build. */
@NullMarked
package io.gatun.gen;

import org.jspecify.annotations.NullMarked;
