package io.gatun.tests.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.samples.UcxClient;
import io.gatun.samples.UcxServer;
import io.gatun.tests.Job;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("ucx")
class ClientServerTest {
    @Test
    void theSampleServerAnswersOneClientAfterAnotherAndAClientReportsItsAbsence() {
        String port;
        try (Job.Running server = Job.java(UcxServer.class, "127.0.0.1", "0").start()) {
            server.awaitOutput("\n");
            assertThat(server.output()).startsWith("listening on port ");
            port = server.output().replaceAll("\\D", "");
            for (int client = 0; client < 2; client++) {
                assertThat(Job.java(UcxClient.class, "127.0.0.1", port).run().succeeded())
                        .isEqualTo("9 messages came back intact\n");
            }
            server.awaitOutput("has left");
        }
        Job.Result alone = Job.java(UcxClient.class, "127.0.0.1", port).run();
        assertThat(alone.status()).isEqualTo(1);
        assertThat(alone.output()).contains("UcxException", "127.0.0.1:" + port);
    }
}
