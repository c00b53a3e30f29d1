package io.gatun.ucx;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Where a {@link Worker} can be reached. It is a value: send its bytes to peers by any means. */
public final class WorkerAddress {
    /** Whether its worker may not be Gatun's. */
    final boolean foreign;

    private final byte[] packed;

    WorkerAddress(byte[] packed, boolean foreign) {
        this.foreign = foreign;
        this.packed = packed;
    }

    /**
     * {@return the address that {@link #toBytes} wrote at the start of these bytes}
     *
     * @throws IllegalArgumentException if they are cut short, damaged, or something else
     */
    public static WorkerAddress fromBytes(byte[] bytes) {
        return new WorkerAddress(Envelope.ADDRESS.open(bytes), false);
    }

    /** {@return the address from a C program's {@code ucp_address_t}, unchecked: wrong bytes can crash UCX} */
    public static WorkerAddress fromNative(byte[] packed) {
        return new WorkerAddress(packed.clone(), true);
    }

    /** {@return the address with its length and a checksum} */
    public byte[] toBytes() {
        return Envelope.ADDRESS.seal(packed);
    }

    /** {@return the bare {@code ucp_address_t}, for a peer that does not use Gatun} */
    public byte[] toNative() {
        return packed.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WorkerAddress address && Arrays.equals(packed, address.packed);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(packed);
    }

    @Override
    public String toString() {
        return "WorkerAddress[" + HexFormat.of().toHexDigits(Envelope.checksum(packed)) + "]";
    }
}
