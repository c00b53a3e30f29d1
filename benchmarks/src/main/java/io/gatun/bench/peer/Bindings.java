package io.gatun.bench.peer;

import io.gatun.bench.harness.Kernel;
import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Setup;
import java.util.function.IntConsumer;

/** An implementation of package {@code mpi}, seen without naming any of its classes. */
public interface Bindings {
    void start(boolean multiple) throws Exception;

    /** Loads the native library, and does not start it. */
    String libraryVersion();

    /** {@code out} and {@code in} are byte arrays or direct buffers. */
    IntConsumer pingPong(Object out, Object in, int size, int rank);

    void finish() throws Exception;

    /** Returns the latency test on arrays or on direct buffers, as the setup has it. */
    default Kernel latency(Setup setup) {
        return new Kernel(setup) {
            @Override
            public int operations() {
                return 2;
            }

            @Override
            public Loop java() {
                IntConsumer loop = setup.api().usesArrays()
                        ? pingPong(send.bytes(), receive.bytes(), size, rank)
                        : pingPong(
                                send.segment().asByteBuffer(), receive.segment().asByteBuffer(), size, rank);
                return loop::accept;
            }
        };
    }
}
