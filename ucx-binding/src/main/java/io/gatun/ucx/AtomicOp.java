package io.gatun.ucx;

import io.gatun.ucx.raw.ucp_h;

/** What an atomic operation does to a remote value with its operand. */
public enum AtomicOp {
    /** Adds the operand. */
    ADD,
    /** Keeps the bits that the operand has too. */
    AND,
    /** Sets the operand's bits. */
    OR,
    /** Flips the operand's bits. */
    XOR,
    /** Replaces the value with the operand. */
    SWAP;

    int nativeValue() {
        return switch (this) {
            case ADD -> ucp_h.UCP_ATOMIC_OP_ADD();
            case AND -> ucp_h.UCP_ATOMIC_OP_AND();
            case OR -> ucp_h.UCP_ATOMIC_OP_OR();
            case XOR -> ucp_h.UCP_ATOMIC_OP_XOR();
            case SWAP -> ucp_h.UCP_ATOMIC_OP_SWAP();
        };
    }
}
