package io.gatun.ucx;

import java.util.Locale;

/** A part of UCX that a build may leave out. */
public enum UcxComponent {
    /** The reliable RDMA transport, over verbs. */
    RC,
    /** The datagram RDMA transport, over verbs; rc needs it to connect. */
    UD,
    /** The dynamically connected transport of mlx5 cards, which saves memory in large jobs. */
    DC,
    /** The accelerated transports of mlx5 cards. */
    MLX5_DV,
    /** Transports for NVIDIA GPU memory. */
    CUDA,
    /** Transports for AMD GPU memory. */
    ROCM;

    /** {@return its name as a variant of Spack's ucx package, such as {@code mlx5_dv}} */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
