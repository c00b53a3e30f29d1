/** What Gatun knows of the native libraries that it loads, and what it found wrong with them. */
@NullMarked
package io.gatun.loader;

import org.jspecify.annotations.NullMarked;
