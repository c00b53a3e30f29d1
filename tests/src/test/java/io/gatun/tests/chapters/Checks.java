package io.gatun.tests.chapters;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** A base for tests on ranks: it fails any that leaves a native handle open. */
abstract class Checks {
    private long handles;

    @BeforeEach
    void countHandles(Mpi mpi) {
        handles = mpi.openHandles();
    }

    @AfterEach
    void noHandleLeaks(Mpi mpi) {
        assertEquals(handles, mpi.openHandles(), "open handles");
    }

    /** Checks that a call throws this class of error, and returns the message. */
    static String refused(ErrorClass expected, Executable call) {
        MpiException thrown = assertThrows(MpiException.class, call);
        assertEquals(expected, thrown.errorClass(), thrown.getMessage());
        return thrown.getMessage();
    }

    static int next(Comm comm) {
        return (comm.rank() + 1) % comm.size();
    }

    static int previous(Comm comm) {
        return Math.floorMod(comm.rank() - 1, comm.size());
    }

    /** Returns {@code length} ints from {@code first} up. */
    static int[] from(int first, int length) {
        return IntStream.range(first, first + length).toArray();
    }

    static int[] filled(int length, int value) {
        int[] values = new int[length];
        Arrays.fill(values, value);
        return values;
    }
}
