package io.gatun.ucx;

import static io.gatun.ucx.Worker.EXACT_TAG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CallbackTest extends OneJvm {
    private final List<String> calls = new ArrayList<>();

    /** With many others in flight, UCX calls into Java from inside the call that starts the receive. */
    @ParameterizedTest
    @ValueSource(ints = {0, 300})
    void anOperationThatEndsAtOnceCallsBackOnceAndOnlyFromProgress(int others) {
        for (int i = 0; i < others; i++) {
            worker.tagRecv(UcxBuffer.EMPTY, 99, EXACT_TAG);
        }
        self.tagSend(UcxBuffer.of(new byte[] {5}), 1).whenDone(_ -> calls.add("sent"));
        byte[] in = new byte[1];
        Operation receiving = worker.tagRecv(UcxBuffer.of(in), 1, EXACT_TAG).whenDone(_ -> calls.add("got " + in[0]));
        CompletableFuture<Operation> future = receiving.future();
        assertThat(calls).isEmpty();

        until(future::isDone);
        for (int i = 0; i < 3000; i++) {
            worker.progress();
        }
        assertThat(calls).containsExactly("sent", "got 5");
        assertThat(future).isCompletedWithValue(receiving);
    }

    @Test
    void aThrowComesOutOfProgressAndLosesNoOtherCallback() {
        AmType type = AmType.of(1);
        worker.onMessage(type, message -> fail("message " + message.length()));
        self.amSend(type, UcxBuffer.of(new byte[1]));
        self.amSend(type, UcxBuffer.of(new byte[2])).whenDone(_ -> fail("first"));
        self.flush().whenDone(_ -> fail("second"));

        List<String> thrown = new ArrayList<>();
        while (thrown.size() < 4) {
            assertThatThrownBy(() -> until(() -> false))
                    .isInstanceOf(ArithmeticException.class)
                    .satisfies(e -> thrown.add(e.getMessage()));
        }
        assertThat(thrown).containsExactlyInAnyOrder("message 1", "message 2", "first", "second");
        assertThat(self.flush().await(PATIENCE)).isTrue();
    }

    private static void fail(String message) {
        throw new ArithmeticException(message);
    }

    @Test
    void aStageOfAFutureCanMakeProgressItself() {
        byte[] in = new byte[1];
        CompletableFuture<Long> chained = self.flush().future().thenApply(_ -> {
            self.tagSendSync(UcxBuffer.of(new byte[] {9}), 7);
            return worker.tagRecv(UcxBuffer.of(in), 0, Worker.ANY_TAG).await().tag();
        });
        until(chained::isDone);
        assertThat(chained).isCompletedWithValue(7L);
        assertThat(in).containsExactly(9);
    }

    @Test
    void aLongChainOfCallbacksNeedsNoStackAndLetsProgressReturn() {
        int[] left = {100_000};
        Operation reused = worker.newOperation();
        self.flush(reused).await().whenDone(new Consumer<>() {
            @Override
            public void accept(Operation ended) {
                if (--left[0] > 0) {
                    self.streamSend(UcxBuffer.EMPTY, reused).whenDone(this);
                }
            }
        });
        worker.progress();
        assertThat(left[0]).isEqualTo(99_999);
        until(() -> left[0] == 0);
    }

    @Test
    void aHandlerCanCloseItsWorkerAndWhatIsOwedStillRuns() {
        AmType type = AmType.of(1);
        worker.onMessage(type, message -> {
            worker.close();
            assertThatThrownBy(message::header).hasMessageContaining("closed");
        });
        Operation waiting = worker.tagRecv(UcxBuffer.EMPTY, 1, EXACT_TAG)
                .whenDone(ended -> calls.add(ended.failure().reason().name()));
        self.amSend(type, UcxBuffer.of(new byte[8]));
        self.amSend(type, UcxBuffer.of(new byte[8]));

        assertThatThrownBy(waiting::await).isInstanceOf(UcxException.class);
        assertThat(calls).containsExactly("CANCELED");
        assertThat(waiting.future()).isCompletedExceptionally();
    }

    @Test
    void aReusedReceiveThatHasJustEndedCallsBackOnce() {
        try (var arena = context.arena()) {
            UcxBuffer buffer = UcxBuffer.of(arena.allocate(8));
            self.tagSend(buffer, 1);
            Operation reused =
                    worker.tagRecv(buffer, 1, EXACT_TAG, worker.newOperation()).await();
            reused.whenDone(ended -> calls.add("got " + ended.length()));
            for (int i = 0; i < 3000; i++) {
                worker.progress();
            }
            assertThat(calls).containsExactly("got 8");
        }
    }
}
