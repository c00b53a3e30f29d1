/** Results, and their forms: OSU's columns, CSV, JSON and a chart. */
@NullMarked
package io.gatun.bench.report;

import org.jspecify.annotations.NullMarked;
