package io.gatun.tests.layers;

import static io.gatun.mpi.ThreadLevel.MULTIPLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.TaskPool;
import io.gatun.mpi.junit.MpiTest;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

class TaskPoolTest {
    record Square(int n) implements TaskPool.Task<Integer> {
        @Override
        public Integer call() throws IOException {
            if (n < 0) {
                throw new IOException("negative " + n);
            }
            return n * n;
        }
    }

    /** Says that it has started, and holds its worker until a file appears. */
    record Held(String folder) implements TaskPool.Task<Integer> {
        @Override
        public Integer call() throws IOException, InterruptedException {
            Files.createFile(Path.of(folder, "started"));
            await("released");
            return Mpi.current().world().rank();
        }

        void await(String file) throws InterruptedException {
            while (!Files.exists(Path.of(folder, file))) {
                Thread.sleep(1);
            }
        }

        void release() throws IOException {
            Files.createFile(Path.of(folder, "released"));
        }
    }

    static class Heavy extends Exception {
        @SuppressWarnings("UnusedVariable") // It is what cannot be serialized.
        private final Object cargo = new Object();
    }

    static class Mute extends Exception {
        @Override
        public String getMessage() {
            throw new IllegalStateException("no comment");
        }
    }

    static class Unwritable extends Exception {
        private void writeObject(ObjectOutputStream out) {
            throw new LinkageError("not to " + out);
        }
    }

    static class Unreadable extends Exception {
        private void readObject(ObjectInputStream in) {
            throw new LinkageError("not from " + in);
        }
    }

    @MpiTest(
            ranks = {1, 3},
            threadLevel = MULTIPLE)
    void whatCannotTravelFailsOnlyItsOwnFuture(Comm comm) {
        TaskPool.run(comm, pool -> {
            assertThatThrownBy(pool.submit(() -> {
                        throw new Mute();
                    })::get)
                    .hasMessageContaining("TaskPoolTest$Mute");
            assertThatThrownBy(pool.submit(() -> {
                        throw new Unwritable();
                    })::get)
                    .hasMessageContaining("TaskPoolTest$Unwritable");
            assertThatThrownBy(pool.submit(() -> {
                        throw new Unreadable();
                    })::get)
                    .hasMessageContaining("TaskPoolTest$Unreadable");
            assertThatThrownBy(pool.submit(Unwritable::new)::get).hasMessageContaining("not to");
            assertThatThrownBy(pool.submit(Unreadable::new)::get).hasMessageContaining("not from");
            assertThat(pool.submit(new Square(3)).get()).isEqualTo(9);
        });
    }

    @Tag("once")
    @MpiTest(
            ranks = {1, 3},
            threadLevel = MULTIPLE)
    void everyTaskRunsBeforeThePoolEnds(Comm comm) {
        List<CompletableFuture<Integer>> squares = new ArrayList<>();
        TaskPool.run(comm, pool -> {
            assertThat(pool.workers()).isEqualTo(Math.max(1, comm.size() - 1));
            IntStream.range(0, 100).forEach(n -> squares.add(pool.submit(() -> n * n)));
            assertThat(pool.submit((Runnable & Serializable) () -> {}).get()).isNull();
            assertThat(pool.submit(new Square(2))
                            .thenApply(n -> pool.submit(new Square(n)).join())
                            .get())
                    .isEqualTo(16);
        });
        assertThat(squares).hasSize(comm.rank() == 0 ? 100 : 0);
        for (int n = 0; n < squares.size(); n++) {
            assertThat(squares.get(n).resultNow()).isEqualTo(n * n);
        }
    }

    @MpiTest(ranks = 3, threadLevel = MULTIPLE)
    void aBusyWorkerGetsNoMoreTasks(Comm comm, @TempDir Path folder) {
        TaskPool.run(comm, pool -> {
            Held held = new Held(folder.toString());
            Future<Integer> busy = pool.submit(held);
            held.await("started");
            List<Integer> others =
                    IntStream.range(0, 20)
                            .mapToObj(
                                    _ -> pool.submit(() -> Mpi.current().world().rank()))
                            .toList()
                            .stream()
                            .map(CompletableFuture::join)
                            .toList();
            held.release();
            assertThat(others).containsOnly(3 - busy.get());
        });
    }

    @MpiTest(threadLevel = MULTIPLE)
    void whateverGoesWrongWithATaskIsInItsFuture(Comm comm) {
        TaskPool.run(comm, pool -> {
            assertThatThrownBy(pool.submit(new Square(-1))::get)
                    .cause()
                    .isInstanceOf(IOException.class)
                    .hasMessage("negative -1")
                    .hasStackTraceContaining("Square.call")
                    .hasStackTraceContaining("ran on rank 1");
            assertThatThrownBy(pool.submit(() -> {
                        throw new Heavy();
                    })::get)
                    .hasMessageContaining("TaskPoolTest$Heavy");
            assertThatThrownBy(pool.submit(Object::new)::get).hasMessageContaining("cannot send the task's result");
            URI stranger = URI.create("a:b");
            assertThatThrownBy(pool.submit(() -> stranger.getScheme())::get)
                    .hasMessageContainingAll("java.net.URI", "name it in TaskPool.run");
            assertThat(pool.submit(new Square(3)).get()).isEqualTo(9);
        });
        TaskPool.run(
                comm,
                pool -> assertThat(pool.submit(() -> URI.create("a:b")).get()).hasScheme("a"),
                URI.class);
    }

    @MpiTest(threadLevel = MULTIPLE)
    void aTaskThatCannotTravelIsRejectedAtOnce(Comm comm) {
        TaskPool.run(comm, pool -> {
            Callable<Integer> plain = () -> 1;
            Object local = new Object();
            assertThatThrownBy(() -> pool.submit(plain)).isInstanceOf(RejectedExecutionException.class);
            assertThatThrownBy(() -> pool.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
            assertThatThrownBy(() -> pool.submit(() -> local.hashCode()))
                    .isInstanceOf(RejectedExecutionException.class)
                    .hasMessageContaining("java.lang.Object does not implement Serializable");
        });
    }

    @MpiTest(threadLevel = MULTIPLE)
    void itKeepsTheContractOfAnExecutorService(Comm comm, @TempDir Path folder) {
        TaskPool.run(comm, pool -> {
            assertThat(pool.invokeAll(List.of(new Square(2), new Square(-2))))
                    .extracting(Future::state)
                    .containsExactly(Future.State.SUCCESS, Future.State.FAILED);
            assertThat(pool.invokeAny(List.of(new Square(-2), new Square(5)))).isEqualTo(25);
            assertThatThrownBy(() -> pool.invokeAny(List.of(new Square(-2)))).isInstanceOf(ExecutionException.class);

            Held held = new Held(folder.toString());
            Future<Integer> running = pool.submit(held);
            held.await("started");
            assertThat(pool.invokeAll(List.of(new Square(1)), 1, TimeUnit.MILLISECONDS))
                    .allMatch(Future::isCancelled);
            Future<Integer> queued = pool.submit(new Square(4));
            assertThat(pool.shutdownNow()).hasSize(1);
            assertThat(queued).isCancelled();
            assertThatThrownBy(() -> pool.submit(new Square(1))).hasMessageContaining("shut down");
            assertThat(pool.awaitTermination(1, TimeUnit.MILLISECONDS)).isFalse();
            held.release();
            assertThat(pool.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
            assertThat(running.resultNow()).isOne();
        });
    }

    @MpiTest
    void belowMultipleThePoolIsRefused(Comm comm) {
        assertThatThrownBy(() -> TaskPool.run(comm, _ -> {})).hasMessageContaining("MULTIPLE");
    }
}
