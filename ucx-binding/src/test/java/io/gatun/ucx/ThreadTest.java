package io.gatun.ucx;

import static io.gatun.ucx.Worker.EXACT_TAG;
import static java.util.concurrent.Executors.callable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ThreadTest extends OneJvm {
    private static final Duration FOR_EVER = Duration.ofDays(1);

    private static <T> FutureTask<T> start(Callable<T> body) {
        FutureTask<T> task = new FutureTask<>(body);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    @Test
    void aSingleThreadedWorkerRefusesOtherThreadsButCanBeWokenByThem() throws Exception {
        Operation waiting = worker.tagRecv(UcxBuffer.EMPTY, 1, EXACT_TAG);
        List<Runnable> calls = List.of(
                worker::progress,
                worker::close,
                context::close,
                waiting::await,
                () -> self.tagSend(UcxBuffer.EMPTY, 1));
        for (Runnable call : calls) {
            assertThatThrownBy(start(callable(call))::get)
                    .cause()
                    .isInstanceOf(WrongThreadException.class)
                    .hasMessageContaining("SERIALIZED or MULTIPLE");
        }
        start(callable(worker::wake)).get();
        while (worker.progress(FOR_EVER) > 0) {
            assertThat(waiting.isDone()).isFalse();
        }
    }

    @Test
    void theContextClosesTheWorkerOfAThreadThatHasEnded() throws Exception {
        FutureTask<Worker> making = new FutureTask<>(context::newWorker);
        Thread.ofVirtual().start(making).join();
        context.close();
        assertThatThrownBy(making.get()::progress).hasMessage("the worker is closed");
        making.get().wake();
    }

    @Test
    void aSerializedWorkerTakesThreadsInTurnAndRefusesTwoAtOnce() throws Exception {
        Worker shared = context.newWorker(ThreadMode.SERIALIZED);
        Endpoint loop = start(() -> shared.connect(shared.address())).get();
        loop.flush()
                .whenDone(_ -> assertThatThrownBy(start(shared::progress)::get)
                        .cause()
                        .isInstanceOf(WrongThreadException.class)
                        .hasMessageContaining("another thread is using it"))
                .await();
        assertThat(start(() -> loop.flush().await(PATIENCE)).get()).isTrue();
    }

    @Test
    void threadsOfAMultiThreadedWorkerEachGetTheirOwnAnswers() throws Exception {
        Worker shared = context.newWorker(ThreadMode.MULTIPLE);
        assertThat(shared.threadMode()).isEqualTo(ThreadMode.MULTIPLE);
        Worker other = context.newWorker(ThreadMode.MULTIPLE);
        Endpoint there = shared.connect(other.address());
        Endpoint back = other.connect(shared.address());
        int rounds = 100;
        List<FutureTask<Integer>> tasks = new ArrayList<>();
        for (int thread = 0; thread < 6; thread++) {
            int tag = thread / 2;
            Endpoint mine = thread % 2 == 0 ? there : back;
            tasks.add(new FutureTask<>(() -> {
                int[] value = {0};
                UcxBuffer buffer = UcxBuffer.of(MemorySegment.ofArray(value));
                for (int round = 0; round < rounds; round++) {
                    value[0] += tag + 1;
                    mine.tagSend(buffer, tag).await();
                    mine.tagRecv(buffer, tag, EXACT_TAG).await();
                }
                return value[0] / (tag + 1);
            }));
            (thread < 2 ? Thread.ofVirtual() : Thread.ofPlatform()).start(tasks.getLast());
        }
        for (FutureTask<Integer> task : tasks) {
            assertThat(task.get()).isEqualTo(rounds);
        }
    }

    @Test
    void aContextClosesWorkersThatAreEachOthersPeersWithNoWaitAndNoLoss() {
        Operation sending;
        Operation receiving;
        try (UcxContext patient = UcxContext.open(UcxOptions.defaults().withLinger(FOR_EVER))) {
            Worker first = patient.newWorker();
            Worker second = patient.newWorker();
            receiving = second.tagRecv(UcxBuffer.of(new byte[1 << 20]), 1, EXACT_TAG);
            sending = first.connect(second.address()).tagSend(UcxBuffer.of(new byte[1 << 20]), 1);
        }
        assertThat(List.of(sending.length(), receiving.length())).containsOnly(1L << 20);
    }

    @Test
    void anIdleWorkerUsesNoProcessorAndWakesForAMessage() throws Exception {
        CompletableFuture<WorkerAddress> where = new CompletableFuture<>();
        AtomicLong idleNanos = new AtomicLong();
        FutureTask<Long> server = start(() -> {
            try (Worker own = context.newWorker()) {
                Operation receiving = own.tagRecv(UcxBuffer.EMPTY, 0, Worker.ANY_TAG);
                sleepFor(own, Duration.ofMillis(100));
                long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
                sleepFor(own, Duration.ofSeconds(1));
                idleNanos.set(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before);
                where.complete(own.address());
                while (!receiving.isDone()) {
                    own.progress(FOR_EVER);
                }
                return receiving.tag();
            }
        });
        Endpoint client = worker.connect(where.get());
        client.tagSend(UcxBuffer.EMPTY, 17);
        until(server::isDone);
        client.abort();
        assertThat(server.get()).isEqualTo(17);
        assertThat(Duration.ofNanos(idleNanos.get())).isLessThan(Duration.ofMillis(100));
    }

    private static void sleepFor(Worker worker, Duration time) {
        for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() < end; ) {
            worker.progress(Duration.ofNanos(end - System.nanoTime()));
        }
    }

    @Test
    void aCloseEndsTheSleepAndTheWaitOfOtherThreads() throws Exception {
        for (int round = 0; round < 20; round++) {
            Worker shared = context.newWorker(ThreadMode.MULTIPLE);
            Operation never = shared.tagRecv(UcxBuffer.EMPTY, 1, EXACT_TAG);
            CountDownLatch running = new CountDownLatch(2);
            FutureTask<Operation> waiting = start(() -> {
                running.countDown();
                return never.await();
            });
            FutureTask<Integer> sleeping = start(() -> {
                running.countDown();
                while (true) {
                    shared.progress(FOR_EVER);
                }
            });
            running.await();
            TimeUnit.MILLISECONDS.sleep(2L * round);
            shared.close();
            assertThatThrownBy(waiting::get).cause().hasMessageContaining("canceled");
            assertThatThrownBy(sleeping::get).cause().hasMessage("the worker is closed");
        }
    }

    @Test
    void anInterruptEndsAWaitAndLeavesTheOperationInFlight() {
        Operation receiving = worker.tagRecv(UcxBuffer.EMPTY, 1, EXACT_TAG);
        Thread.currentThread().interrupt();
        assertThatThrownBy(receiving::await).hasMessage("interrupted while waiting for a tagged receive");
        assertThat(Thread.interrupted()).isTrue();
        self.tagSend(UcxBuffer.EMPTY, 1);
        assertThat(receiving.await().tag()).isEqualTo(1);
    }
}
