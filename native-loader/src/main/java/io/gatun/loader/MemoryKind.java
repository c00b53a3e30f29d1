package io.gatun.loader;

/** Where a buffer lives. Java reads and writes only {@link #HOST} memory. */
public enum MemoryKind {
    /** Main memory. */
    HOST,
    /** Memory of an NVIDIA GPU, from {@code cudaMalloc}. */
    CUDA,
    /** CUDA's unified memory, from {@code cudaMallocManaged}. */
    CUDA_MANAGED,
    /** Memory of an AMD GPU, from {@code hipMalloc}. */
    ROCM,
    /** ROCm's unified memory, from {@code hipMallocManaged}. */
    ROCM_MANAGED
}
