package io.gatun.mpi;

/**
 * A message in an array or an object of its own.
 *
 * @param <A> an array of primitives or records, or the type of a {@link Codec}'s values
 * @param data the value, or exactly as many elements as were sent
 * @param status where it came from
 */
public record Received<A>(A data, Status status) {}
