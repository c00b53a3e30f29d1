package io.gatun.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.tests.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script, and the forms in which {@code gatun run} takes a program. */
@Tag("once")
class ProgramFormsTest {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private Job inFolder(Job job) {
        return job.directory(folder)
                .env("XDG_CACHE_HOME", folder.resolve("cache").toString());
    }

    @Test
    void aSourceProgramOfSeveralFilesIsCompiledOnceAndItsDryRunCommandRuns() throws IOException {
        write("my src/demo/Words.java", "package demo; class Words { static final String SUM = \"sum \".intern(); }");
        write("my src/demo/Sum.java", """
                \uFEFFpackage demo;
                import io.gatun.mpi.*;
                record First() {}
                public class Sum {
                    public static void main(String[] args) {
                        Mpi.run(mpi -> System.out.println(Words.SUM + mpi.world().allReduce(1, Op.SUM) + args[0]));
                    }
                }
                """.replace("\n", "\r\n"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of(Cli.GATUN));

        String command = inFolder(
                        Job.command(link.toString(), "run", "--dry-run", "-n", "2", "my src/demo/Sum.java", " it's $x"))
                .run()
                .succeeded();
        Files.delete(folder.resolve("my src/demo/Sum.java"));

        assertThat(inFolder(Job.command("sh", "-c", command)).run().succeeded()).isEqualTo("sum 2 it's $x\n".repeat(2));
    }

    @Test
    void aSourceThatDoesNotCompileStartsNoRank() throws IOException {
        write("Bad.java", "void main() { int x = \"\"; }");

        Job.Result result = inFolder(Cli.gatun("run", "-n", "2", "Bad.java")).run();

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.output()).containsOnlyOnce("Bad.java:1: error").contains("does not compile");
    }

    @Test
    void aJarRunsWithGatunBesideItAndTheUsersJvmOptionsWin() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Probe.class.getName());
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Path.of(Cli.TEST_CLASSES).toUri().toString());
        new JarOutputStream(Files.newOutputStream(folder.resolve("app.jar")), manifest).close();

        Job job = Cli.gatun("run", "-J-XX:+UseSerialGC", "-J", "-XX:ActiveProcessorCount=5", "app.jar")
                .env("JAVA_TOOL_OPTIONS", "-XX:MaxRAMPercentage=10");

        assertThat(inFolder(job).run().succeeded()).contains("rank 0 of 1", "; Copy; heap 10%; 5 usable;");
    }

    @Test
    void theHeapIsInHugePagesUnlessTheUserSaysOtherwise() throws IOException {
        Files.writeString(folder.resolve("Options.java"), """
                void main() {
                    IO.println(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
                }
                """);
        String asked = "-XX:+UseTransparentHugePages";
        assertThat(inFolder(Cli.gatun("run", "Options.java")).run().succeeded()).contains(asked);
        Job declined = Cli.gatun("run", "Options.java").env("JAVA_TOOL_OPTIONS", "-XX:-UseTransparentHugePages");
        assertThat(inFolder(declined).run().succeeded())
                .contains("-XX:+UseG1GC")
                .doesNotContain(asked);
    }

    @Test
    void gatunsClassesComeFromTheArchiveUnlessTheProgramBringsItsOwn() throws IOException {
        Path own = Files.createDirectory(folder.resolve("own")).resolve("copy.jar");
        Files.copy(
                Path.of(Cli.gatun("classpath")
                        .run()
                        .succeeded()
                        .replaceAll("(?s).*?([^:]*gatun-mpi-\\d[^:]*).*", "$1")),
                own);
        String loaded = "(?m)io.gatun.mpi.Mpi source: ";

        assertThat(classesLoaded(Cli.TEST_CLASSES)).containsPattern(loaded + "shared objects file$");
        assertThat(classesLoaded(Cli.TEST_CLASSES + ":" + own.resolveSibling("*")))
                .containsPattern(loaded + "file:.*/own/copy.jar$");
    }

    private static String classesLoaded(String classPath) {
        return Cli.gatun("run", "-J-Xlog:class+load", "-cp", classPath, Probe.class.getName())
                .run()
                .succeeded();
    }

    @Test
    void aSourceWithAnAccentAndAHostFileFromWindowsWorkInTheCLocale() throws IOException {
        write("hosts", "\uFEFFlocalhost\r\n");
        write("Main.java", "void main(String[] args) { IO.println(args[0].length()); }");
        // The shell makes the name, as this JVM may be in the C locale itself.
        String script =
                "e=$(printf '\\303\\251'); mkdir $e; mv Main.java $e; exec \"$0\" run --hostfile hosts $e/Main.java $e";

        assertThat(inFolder(Job.command("sh", "-c", script, Cli.GATUN))
                        .env("LC_ALL", "C")
                        .run()
                        .succeeded())
                .isEqualTo("1\n");
        Job.command("sh", "-c", "rm -r ./*").directory(folder).run().succeeded();
    }

    @Test
    void aRanksShareFollowsSlurmsListOfTasks() {
        Job job = Job.command(Cli.GATUN + "-rank", "echo", "%:")
                .env("SLURM_STEP_TASKS_PER_NODE", "3(x2),5000,1")
                .env("SLURM_NODEID", "2");

        assertThat(job.run().succeeded()).matches("-XX:MaxRAMPercentage=0.010( -XX:ActiveProcessorCount=1)? :\n");
    }

    @Test
    void theClassPathHasTheLibrariesAndNotTheCommand() {
        assertThat(Cli.gatun("classpath").run().succeeded())
                .contains("native-loader", "ucx-binding", "mpi-api", "slf4j-api")
                .doesNotContain("picocli", "compat");
        assertThat(Cli.gatun("classpath", "--compat").run().succeeded()).contains("mpi-compat");
    }

    @Test
    void anOlderJdkIsPassedOverOrNamed() throws IOException {
        write("old/bin/java", "#!/bin/sh\nexit 99\n").toFile().setExecutable(true);
        write("old/release", "JAVA_VERSION=\"1.8.0_402\"\n");
        String old = folder.resolve("old").toString();

        assertThat(Cli.gatun("--version")
                        .env("JAVA_HOME", old)
                        .env("PATH", Path.of(Job.JAVA).getParent() + ":/usr/bin:/bin")
                        .run()
                        .succeeded())
                .startsWith("gatun ");

        // A copy of the script that looks for the system's JDKs where there are none.
        Path script = write("bin/gatun", Files.readString(Path.of(Cli.GATUN)).replace("/usr/lib/jvm", "/nonexistent"));
        Job.Result result = inFolder(Job.command("sh", script.toString(), "--version"))
                .env("JAVA_HOME", null)
                .env("PATH", old + "/bin:/usr/bin:/bin")
                .run();
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.output()).hasLineCount(1).contains("needs JDK 25", old + "/bin/java is Java 8", "JAVA_HOME");
    }
}
