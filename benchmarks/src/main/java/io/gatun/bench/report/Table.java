package io.gatun.bench.report;

import java.util.List;

/**
 * One benchmark's results.
 *
 * @param api as given to {@code -a}
 * @param detail what else shaped it, such as the window; may be empty
 * @param transport what carried the messages
 */
public record Table(
        String benchmark, String title, String api, String detail, String transport, Metric metric, List<Row> rows) {}
