/**
 * UCX's UCP interface: tagged messages, streams, active messages and remote memory.
 *
 * <p>Open a {@link io.gatun.ucx.UcxContext}, make a {@link io.gatun.ucx.Worker} for each thread that communicates,
 * and connect {@link io.gatun.ucx.Endpoint}s. Every transfer takes a {@link io.gatun.ucx.UcxBuffer} and returns an
 * {@link io.gatun.ucx.Operation}. Nothing moves unless the workers at both ends make progress.
 */
@NullMarked
package io.gatun.ucx;

import org.jspecify.annotations.NullMarked;
