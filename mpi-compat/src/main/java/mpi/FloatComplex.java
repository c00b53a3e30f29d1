package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one complex number in a buffer of {@link MPI#FLOAT_COMPLEX}. An index counts complex numbers. */
public final class FloatComplex {
    private final FloatBuffer parts;
    private final int real;

    private FloatComplex(FloatBuffer parts, int real) {
        this.parts = parts;
        this.real = real;
    }

    /** Views the first number. */
    public static FloatComplex get(FloatBuffer buffer) {
        return get(buffer, 0);
    }

    /** Views one number. */
    public static FloatComplex get(FloatBuffer buffer, int index) {
        return new FloatComplex(buffer, Math.multiplyExact(2, index));
    }

    /** Views the first number. */
    public static FloatComplex get(float[] array) {
        return get(array, 0);
    }

    /** Views one number. */
    public static FloatComplex get(float[] array, int index) {
        return get(FloatBuffer.wrap(array), index);
    }

    /** Views the number at the buffer's position. */
    public static FloatComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** Views one number, counting from the buffer's position. */
    public static FloatComplex get(ByteBuffer buffer, int index) {
        return get(buffer.asFloatBuffer(), index);
    }

    /** Returns the real part. */
    public float getReal() {
        return parts.get(real);
    }

    /** Returns the imaginary part. */
    public float getImag() {
        return parts.get(real + 1);
    }

    /** Sets the real part. */
    public void putReal(float value) {
        parts.put(real, value);
    }

    /** Sets the imaginary part. */
    public void putImag(float value) {
        parts.put(real + 1, value);
    }

    /** Returns a buffer that starts at this number. */
    public FloatBuffer getBuffer() {
        return real == 0 ? parts : MPI.slice(parts, real);
    }
}
