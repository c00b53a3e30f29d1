package io.gatun.tests.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.PersistentRequest;
import io.gatun.mpi.Request;
import java.lang.foreign.Arena;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.function.Executable;

/** One combination of form, root, kind of buffer, type and count in a contract test. */
record Case(Form form, int root, int kind, Data.Type type, int count, Arena arena) {
    enum Form {
        BLOCKING,
        NONBLOCKING,
        PERSISTENT
    }

    /** Runs every form with every root and kind. Types and counts rotate, and each rank has another kind. */
    static void forEach(Comm comm, Consumer<Case> test) {
        Mpi mpi = Mpi.current();
        long handles = mpi.openHandles();
        int n = 0;
        for (Form form : Form.values()) {
            if (form == Form.PERSISTENT && !mpi.supports("MPI_Bcast_init")) {
                continue;
            }
            for (int root = 0; root < comm.size(); root++) {
                for (int kind = 0; kind < Data.Kind.values().length; kind++) {
                    Data.Type type = Data.Type.numeric(n++);
                    // The last is large enough to be pinned, and to leave the eager protocols.
                    int[] counts = {1, 0, 7, 2, (int) (9000 / type.datatype.size())};
                    try (Arena arena = mpi.arena()) {
                        test.accept(new Case(form, root, kind + comm.rank(), type, counts[n % counts.length], arena));
                    }
                }
            }
        }
        assertEquals(handles, mpi.openHandles(), "native handles");
    }

    Data send(int elements) {
        return new Data(Data.Kind.number(kind), type, elements, arena);
    }

    Data receive(int elements) {
        return new Data(Data.Kind.number(kind + root), type, elements, arena);
    }

    /** Runs an operation in this form. A persistent one is set up before its data exists, and is started twice. */
    void run(
            Runnable fill,
            Runnable blocking,
            Supplier<Request> nonblocking,
            Supplier<PersistentRequest> persistent,
            Runnable verify) {
        if (form == Form.PERSISTENT) {
            try (PersistentRequest request = persistent.get()) {
                for (int round = 0; round < 2; round++) {
                    fill.run();
                    request.start();
                    request.awaitNoStatus();
                    verify.run();
                }
            }
            return;
        }
        fill.run();
        if (form == Form.BLOCKING) {
            blocking.run();
        } else {
            nonblocking.get().awaitNoStatus();
        }
        verify.run();
    }

    /** A value that depends on all three, and is small enough for four of them to add up in a byte. */
    static long value(int from, int to, int index) {
        return (from * 11 + to * 5 + index) % 29;
    }

    static void assertRefused(ErrorClass expected, String words, Executable call) {
        MpiException e = assertThrows(MpiException.class, call);
        assertEquals(expected, e.errorClass(), e.getMessage());
        assertTrue(e.getMessage().contains(words), e.getMessage());
    }
}
