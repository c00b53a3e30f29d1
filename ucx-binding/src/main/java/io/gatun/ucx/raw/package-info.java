/**
 * UCX's C interface, unchecked, as jextract spells it. It follows UCX's headers and makes no promise of its own. Calling
 * a function that the loaded UCX lacks throws a {@link LinkageError}.
 */
@NullMarked
package io.gatun.ucx.raw;

import org.jspecify.annotations.NullMarked;
