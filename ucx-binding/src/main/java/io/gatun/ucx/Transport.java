package io.gatun.ucx;

/**
 * A UCX transport on one device.
 *
 * @param name such as {@code rc_mlx5}, {@code tcp} or {@code sysv}
 * @param device such as {@code mlx5_0:1}, {@code eth0} or {@code memory}
 */
public record Transport(String name, String device) {
    /** {@return whether this transport drives an RDMA card} */
    public boolean isRdma() {
        return name.endsWith("_verbs") || name.endsWith("_mlx5") || name.equals("srd");
    }

    /** {@return whether this transport carries messages through shared memory} */
    public boolean isSharedMemory() {
        return name.equals("sysv") || name.equals("posix") || name.equals("xpmem");
    }

    @Override
    public String toString() {
        return name + "/" + device;
    }
}
