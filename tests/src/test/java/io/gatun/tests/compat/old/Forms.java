package io.gatun.tests.compat.old;

import java.nio.Buffer;
import java.nio.IntBuffer;
import mpi.MPIException;
import mpi.Request;

/** A chapter that runs each collective three ways: on arrays, on direct buffers, and nonblocking. */
abstract class Forms extends Chapter {
    interface Blocking {
        void call(Object send, Object receive) throws MPIException;
    }

    interface Nonblocking {
        Request call(Buffer send, Buffer receive) throws MPIException;
    }

    Forms() throws MPIException {}

    /** Checks what the receive buffer holds afterwards. */
    final void each(String name, int[] send, int[] receive, int[] expected, Blocking blocking, Nonblocking nonblocking)
            throws MPIException {
        int[] array = receive.clone();
        blocking.call(send.clone(), array);
        IntBuffer direct = direct(receive);
        blocking.call(direct(send), direct);
        IntBuffer sent = direct(send);
        IntBuffer started = direct(receive);
        nonblocking.call(sent, started).waitFor();
        check(name, all(expected, expected, expected, send), all(array, array(direct), array(started), array(sent)));
    }
}
