package io.gatun.mpi.raw;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.MpiAbi;
import io.gatun.loader.MpiLibrary;
import java.lang.foreign.MemorySegment;

/** The binary interface of the loaded MPI library. Initialising this class loads the library. */
public final class Abi {
    /** The value of a handle, wide integer or address in {@link mpi_h} that the library lacks. Never pass it to MPI. */
    public static final long ABSENT = Long.MIN_VALUE;

    /** The value of an {@code int} constant in {@link mpi_h} that the library lacks. */
    public static final int ABSENT_INT = Integer.MIN_VALUE;

    /** The width of {@code MPI_File} and of the {@code MPI_T} handles, which are pointers in every ABI. */
    public static final int POINTER_HANDLE_BYTES = Long.BYTES;

    /** Which ABI is loaded. */
    public static final MpiAbi KIND = Link.KIND;

    /** The width of every other handle. */
    public static final int HANDLE_BYTES = AbiTable.HANDLE_BYTES;

    /** The size of an {@code MPI_Status}, and so the stride of an array of them. It is not always a multiple of 8. */
    public static final int STATUS_BYTES = AbiTable.STATUS_BYTES;

    /** The offset in bytes of a status's {@code MPI_SOURCE}. */
    public static final int STATUS_SOURCE = AbiTable.STATUS_SOURCE;

    /** The offset in bytes of a status's {@code MPI_TAG}. */
    public static final int STATUS_TAG = AbiTable.STATUS_TAG;

    /** The offset in bytes of a status's {@code MPI_ERROR}. */
    public static final int STATUS_ERROR = AbiTable.STATUS_ERROR;

    /** Set before native code can have the first one, and never cleared. */
    static boolean callbacks;

    private Abi() {}

    /** Returns the loaded library. */
    public static MpiLibrary library() {
        return Link.MPI.info();
    }

    /** Returns whether the library has been given a Java function. */
    public static boolean hasCallbacks() {
        return callbacks;
    }

    /** Reads an element of a C array of handles. Not for {@code MPI_File} or the {@code MPI_T} handles. */
    public static long getHandle(MemorySegment handles, long index) {
        return HANDLE_BYTES == Integer.BYTES
                ? handles.getAtIndex(JAVA_INT, index)
                : handles.getAtIndex(JAVA_LONG, index);
    }

    /** Writes an element of a C array of handles. Not for {@code MPI_File} or the {@code MPI_T} handles. */
    public static void setHandle(MemorySegment handles, long index, long value) {
        if (HANDLE_BYTES == Integer.BYTES) {
            handles.setAtIndex(JAVA_INT, index, (int) value);
        } else {
            handles.setAtIndex(JAVA_LONG, index, value);
        }
    }

    /** Reads an element of a C array of {@code MPI_File} or of {@code MPI_T} handles. */
    public static long getPointerHandle(MemorySegment handles, long index) {
        return handles.getAtIndex(JAVA_LONG, index);
    }

    /** Whether the library has this function or constant of {@link mpi_h}. It searches each time, so keep the answer. */
    public static boolean has(String functionOrConstant) {
        for (int i = 0; i < functionOrConstant.length(); i++) {
            if (Character.isLowerCase(functionOrConstant.charAt(i))) {
                return Link.function(functionOrConstant) != null;
            }
        }
        return ConstantTable.has(functionOrConstant);
    }
}
