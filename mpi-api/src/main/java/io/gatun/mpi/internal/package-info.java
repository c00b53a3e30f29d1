/** What only Gatun's own modules may use. It makes no promise. */
@NullMarked
package io.gatun.mpi.internal;

import org.jspecify.annotations.NullMarked;
