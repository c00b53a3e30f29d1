/** Short programs to copy. */
@NullMarked
package io.gatun.samples;

import org.jspecify.annotations.NullMarked;
