/** The {@code gatun} command. */
@NullMarked
package io.gatun.cli;

import org.jspecify.annotations.NullMarked;
