package io.gatun.ucx;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

/** For tests with no second process: a worker that is connected to itself, so sends end inside their own calls. */
@Tag("ucx")
abstract class OneJvm {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    UcxContext context;
    Worker worker;
    Endpoint self;

    @BeforeEach
    void open() {
        context = UcxContext.open();
        worker = context.newWorker();
        self = worker.connect(worker.address());
    }

    @AfterEach
    void close() {
        context.close();
    }

    void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            worker.progress();
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("the condition never came true");
            }
        }
    }
}
