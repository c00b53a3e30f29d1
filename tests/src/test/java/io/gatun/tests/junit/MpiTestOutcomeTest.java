package io.gatun.tests.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.TestExecutionResult.Status.ABORTED;
import static org.junit.platform.engine.TestExecutionResult.Status.SUCCESSFUL;

import io.gatun.mpi.Comm;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.opentest4j.AssertionFailedError;

/** Runs classes whose tests fail, hang and crash on purpose, and looks at what JUnit is told. */
@Tag("once")
class MpiTestOutcomeTest {
    private static Map<String, TestExecutionResult> results;
    private static List<ProcessHandle> leftBehind;

    @TestMethodOrder(MethodOrderer.MethodName.class)
    static class Troubled {
        @MpiTest
        void aFailsWhileTheOtherWaits(Comm comm) {
            assertEquals(0, comm.rank(), "only rank 0 is welcome");
            comm.barrier();
        }

        @MpiTest(timeoutSeconds = 2)
        void bHangs(Comm comm) throws InterruptedException {
            if (comm.rank() == 0) {
                comm.barrier();
            } else {
                Thread.sleep(Long.MAX_VALUE);
            }
        }

        @MpiTest
        void cSkipsWhileTheOtherWaits(Comm comm) {
            assumeTrue(comm.rank() == 0, "not on this rank");
            comm.barrier();
        }

        @MpiTest(ranks = 1)
        void dDies() {
            System.out.println("last words");
            Runtime.getRuntime().halt(7);
        }

        @MpiTest(ranks = 1)
        void eThrows() throws IOException {
            throw new IOException("no disk");
        }

        @MpiTest(ranks = 1)
        void fThrowsWhatCannotBeSerialized() {
            throw new Unserializable();
        }

        @MpiTest(ranks = 1, jvmOptions = "-XX:+NoSuchOption")
        void gCannotStart() {}

        @MpiTest
        void hSkips() {
            assumeTrue(false, "not today");
        }

        @MpiTest
        void iPasses(Comm comm) {
            System.setProperty("left.by.troubled", "yes");
            comm.barrier();
        }

        @MpiTest(ranks = 0)
        void jHasNoRanks() {}
    }

    static class Unserializable extends RuntimeException {
        @SuppressWarnings("UnusedVariable") // It is what cannot be serialized.
        private final Object cargo = new Object();

        Unserializable() {
            super("heavy");
        }
    }

    /** Runs after {@link Troubled}. */
    static class Untroubled {
        private static boolean onARank;

        @MpiTest
        void sharesTheLaunchOfAnotherClass() {
            onARank = true;
            assertThat(System.getProperty("left.by.troubled")).isNotNull();
        }

        @AfterAll
        static void afterAll() {
            assertThat(onARank).as("@AfterAll").isFalse();
        }
    }

    /** Leaves one launch idle, and another in a test that never ends. */
    @TestMethodOrder(MethodOrderer.MethodName.class)
    static class Endless {
        @MpiTest(ranks = 1)
        void first() {
            System.out.println("idle " + ProcessHandle.current().pid());
        }

        @MpiTest(ranks = 1, jvmOptions = "-Dbusy")
        void second() throws InterruptedException {
            System.out.println("busy");
            Thread.sleep(Long.MAX_VALUE);
        }

        public static void main(String[] args) {
            run(Endless.class);
        }
    }

    @BeforeAll
    static void runThem() {
        List<ProcessHandle> before = ProcessHandle.current().descendants().toList();
        results = run(Troubled.class, Untroubled.class);
        leftBehind = ProcessHandle.current()
                .descendants()
                .filter(process -> !before.contains(process))
                .toList();
    }

    private static Map<String, TestExecutionResult> run(Class<?>... classes) {
        Map<String, TestExecutionResult> results = new HashMap<>();
        var request = LauncherDiscoveryRequestBuilder.request()
                .selectors(Arrays.stream(classes)
                        .map(DiscoverySelectors::selectClass)
                        .toList())
                .build();
        LauncherFactory.create().execute(request, new TestExecutionListener() {
            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                switch (test.getSource().orElse(null)) {
                    case MethodSource method -> results.putIfAbsent(method.getMethodName(), result);
                    case ClassSource type -> results.put(type.getJavaClass().getSimpleName(), result);
                    case null, default -> {}
                }
            }
        });
        return results;
    }

    private static Throwable thrownBy(String test) {
        return results.get(test).getThrowable().orElseThrow();
    }

    @Test
    void aFailureOnOneRankIsThatAssertionWithItsRankAndStack() {
        var failure = (AssertionFailedError) thrownBy("aFailsWhileTheOtherWaits");
        assertThat(failure).hasMessageStartingWith("rank 1 of 2: only rank 0 is welcome");
        assertThat(failure.getActual().getStringRepresentation()).isEqualTo("1");
        assertThat(failure.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("aFailsWhileTheOtherWaits"));
    }

    @Test
    void aHangShowsTheStackOfEveryRank() {
        assertThat(thrownBy("bHangs").getMessage())
                .containsSubsequence(
                        "within 2 s", "rank 0 of 2", "barrier", "bHangs", "rank 1 of 2", "sleep", "bHangs");
    }

    @Test
    void aFailedAssumptionIsASkipWithItsMessage() {
        assertThat(results.get("hSkips").getStatus()).isEqualTo(ABORTED);
        assertThat(thrownBy("hSkips")).hasMessageContaining("not today");
        assertThat(results.get("cSkipsWhileTheOtherWaits").getStatus()).isEqualTo(ABORTED);
    }

    @Test
    void aRankThatDiesIsReportedWithTheOutput() {
        assertThat(thrownBy("dDies")).hasMessageContainingAll("exited during the test", "last words");
    }

    @Test
    void anExceptionKeepsItsTypeOrAtLeastItsName() {
        assertThat(thrownBy("eThrows"))
                .isInstanceOf(IOException.class)
                .hasMessage("no disk")
                .hasStackTraceContaining("thrown on rank 0 of 1");
        assertThat(thrownBy("fThrowsWhatCannotBeSerialized")).hasMessageContaining("Unserializable: heavy");
    }

    @Test
    void aLaunchThatCannotStartSaysWhy() {
        assertThat(thrownBy("gCannotStart")).hasMessageContainingAll("starting MPI", "NoSuchOption");
        assertThat(thrownBy("jHasNoRanks")).hasMessageContaining("at least 1");
    }

    @Test
    void laterTestsStillRunAndShareALaunch() {
        assertThat(results.get("iPasses").getStatus()).isEqualTo(SUCCESSFUL);
        assertThat(results.get("sharesTheLaunchOfAnotherClass").getStatus()).isEqualTo(SUCCESSFUL);
    }

    @Test
    void afterAllRunsOnTheRanks() {
        assertThat(thrownBy("Untroubled")).hasMessageContainingAll("of 2", "@AfterAll");
    }

    @Test
    void noProcessOutlivesTheRun() {
        assertThat(leftBehind).isEmpty();
    }

    @Test
    void idleRanksSleepAndAllDieWithAKilledTestJvm() throws Exception {
        try (Job.Running tests = Job.java(Endless.class).start()) {
            tests.awaitOutput("busy");
            String idle = tests.output().replaceAll("(?s).*idle (\\d+).*", "$1");
            ProcessHandle rank = ProcessHandle.of(Long.parseLong(idle)).orElseThrow();
            Duration before = rank.info().totalCpuDuration().orElseThrow();
            Thread.sleep(1000);
            assertThat(rank.info().totalCpuDuration().orElseThrow().minus(before))
                    .isLessThan(Duration.ofMillis(500));

            List<ProcessHandle> job = tests.process().descendants().toList();
            assertThat(tests.jvms()).hasSize(2);
            tests.process().destroyForcibly();
            long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
            while (job.stream().anyMatch(MpiTestOutcomeTest::runs) && System.nanoTime() < deadline) {
                Thread.sleep(20);
            }
            assertThat(job).noneMatch(MpiTestOutcomeTest::runs);
        }
    }

    /** An orphan stays a zombie where nothing reaps it, as in many containers. */
    private static boolean runs(ProcessHandle process) {
        try {
            return !Files.readString(Path.of("/proc/" + process.pid() + "/stat"))
                    .contains(") Z ");
        } catch (IOException gone) {
            return false;
        }
    }
}
