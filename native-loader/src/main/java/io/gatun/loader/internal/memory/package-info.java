/** Who owns memory: what keeps native code from touching memory that Java has moved or freed. */
@NullMarked
package io.gatun.loader.internal.memory;

import org.jspecify.annotations.NullMarked;
