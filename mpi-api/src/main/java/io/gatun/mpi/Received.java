package io.gatun.mpi;

/**
 * A message in an array of its own.
 *
 * @param <A> a primitive array type
 * @param data the elements, exactly as many as were sent
 * @param status where they came from
 */
public record Received<A>(A data, Status status) {}
