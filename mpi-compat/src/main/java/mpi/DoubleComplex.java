package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one complex number in a buffer of {@link MPI#DOUBLE_COMPLEX}. An index counts complex numbers. */
public final class DoubleComplex {
    private final DoubleBuffer parts;
    private final int real;

    private DoubleComplex(DoubleBuffer parts, int real) {
        this.parts = parts;
        this.real = real;
    }

    /** Views the first number. */
    public static DoubleComplex get(DoubleBuffer buffer) {
        return get(buffer, 0);
    }

    /** Views one number. */
    public static DoubleComplex get(DoubleBuffer buffer, int index) {
        return new DoubleComplex(buffer, Math.multiplyExact(2, index));
    }

    /** Views the first number. */
    public static DoubleComplex get(double[] array) {
        return get(array, 0);
    }

    /** Views one number. */
    public static DoubleComplex get(double[] array, int index) {
        return get(DoubleBuffer.wrap(array), index);
    }

    /** Views the number at the buffer's position. */
    public static DoubleComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** Views one number, counting from the buffer's position. */
    public static DoubleComplex get(ByteBuffer buffer, int index) {
        return get(buffer.asDoubleBuffer(), index);
    }

    /** Returns the real part. */
    public double getReal() {
        return parts.get(real);
    }

    /** Returns the imaginary part. */
    public double getImag() {
        return parts.get(real + 1);
    }

    /** Sets the real part. */
    public void putReal(double value) {
        parts.put(real, value);
    }

    /** Sets the imaginary part. */
    public void putImag(double value) {
        parts.put(real + 1, value);
    }

    /** Returns a buffer that starts at this number. */
    public DoubleBuffer getBuffer() {
        return real == 0 ? parts : MPI.slice(parts, real);
    }
}
