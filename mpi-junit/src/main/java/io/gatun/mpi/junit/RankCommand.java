package io.gatun.mpi.junit;

import io.gatun.loader.MpiLauncher;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command line that starts the {@link Rank}s of a launch. */
final class RankCommand {
    private RankCommand() {}

    /** Writes the JVM's options to a file, where no launcher can misread them and no length limit applies. */
    static ProcessBuilder of(LaunchSpec spec, Class<?> testClass, Path socket, Path optionsFile)
            throws IOException, URISyntaxException {
        String chosen = spec.environment().get("GATUN_MPI_LIBRARY");
        MpiLauncher launcher =
                MpiLauncher.of(chosen == null ? MpiLauncher.findLibrary() : MpiLauncher.findLibrary(chosen));

        List<String> options = new ArrayList<>(List.of("-ea", "--enable-native-access=ALL-UNNAMED"));
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("gatun.")) {
                options.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        options.add(launcher.libraryOption());
        String forAll = System.getProperty("gatun.junit.jvmOptions", "");
        Pattern.compile("\\S+").matcher(forAll).results().forEach(option -> options.add(option.group()));
        options.addAll(spec.jvmOptions());
        options.addAll(List.of("-cp", classPath(testClass)));
        Files.write(
                optionsFile,
                options.stream().map(RankCommand::quoted).toList(),
                Charset.forName(System.getProperty("native.encoding")));

        List<String> rank = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + optionsFile,
                Rank.class.getName(),
                socket.toString(),
                spec.threadLevel().name());
        if (spec.debugRank() >= 0) {
            String agent =
                    "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:" + spec.debugPort();
            // Only the launcher's variable tells a process its rank before its JVM starts.
            String script = "[ \"${OMPI_COMM_WORLD_RANK:-$PMI_RANK}\" != " + spec.debugRank() + " ] || set -- " + agent
                    + " \"$@\"; exec \"$0\" \"$@\"";
            rank = Stream.concat(Stream.of("sh", "-c", script), rank.stream()).toList();
        }
        // The ranks stay on this machine even inside a batch job, and unbound, because launches share its cores.
        List<String> placement = launcher.kind() == MpiLauncher.Kind.OPEN_MPI
                ? List.of("--host", "localhost", "--oversubscribe", "--bind-to", "none")
                : List.of("-hosts", "localhost");
        ProcessBuilder builder = new ProcessBuilder(launcher.command(spec.ranks(), placement, rank));
        builder.environment().putIfAbsent("I_MPI_PIN", "off");
        builder.environment().putAll(spec.environment());
        return builder;
    }

    /** All that the test JVM can load, whether from its class path, its module path or a runner's own loader. */
    private static String classPath(Class<?> testClass) throws URISyntaxException {
        List<URL> urls = new ArrayList<>();
        for (ClassLoader loader = testClass.getClassLoader(); loader != null; loader = loader.getParent()) {
            if (loader instanceof URLClassLoader runner) {
                urls.addAll(List.of(runner.getURLs()));
            }
        }
        Set<String> entries = new LinkedHashSet<>();
        for (URL url : urls) {
            entries.add(Path.of(url.toURI()).toString());
        }
        for (int i = 0; System.getProperty("jdk.module.patch." + i) != null; i++) {
            String patch = System.getProperty("jdk.module.patch." + i);
            entries.add(patch.substring(patch.indexOf('=') + 1));
        }
        entries.add(System.getProperty("java.class.path", ""));
        for (var module : ModuleLayer.boot().configuration().modules()) {
            module.reference()
                    .location()
                    .filter(location -> "file".equals(location.getScheme()))
                    .ifPresent(location -> entries.add(Path.of(location).toString()));
        }
        CodeSource own = testClass.getProtectionDomain().getCodeSource();
        if (own != null && own.getLocation() != null) {
            entries.add(Path.of(own.getLocation().toURI()).toString());
        }
        entries.remove("");
        return String.join(File.pathSeparator, entries);
    }

    private static String quoted(String option) {
        return '"' + option.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }
}
