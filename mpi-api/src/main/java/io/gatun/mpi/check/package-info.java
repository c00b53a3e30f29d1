/** What makes a job slow. Reading the machine is kept apart from judging it, so that each verdict is a pure function. */
@NullMarked
package io.gatun.mpi.check;

import org.jspecify.annotations.NullMarked;
