package io.gatun.loader;

/**
 * Something about a library, a node or a job that costs speed or safety.
 *
 * @param id stable across releases, in lower case with hyphens, such as {@code ucx-no-rdma}
 * @param severity how much it matters
 * @param summary what is wrong, in one sentence
 * @param evidence what was seen
 * @param fix what to change: a Spack spec, configure flag, variable or launcher option
 */
public record Finding(String id, Severity severity, String summary, String evidence, String fix) {
    /** How much a finding matters. */
    public enum Severity {
        /** Worth knowing. It is not printed at load, and does not fail {@code gatun doctor}. */
        ADVICE,
        /** The job runs, but slower or less safely than it could. */
        WARNING,
        /** The job fails, or gives wrong results. */
        ERROR
    }
}
