package io.gatun.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;

/**
 * What each rank's JVM runs.
 *
 * @param jvmOptions what its manifest asks of the JVM
 */
record Program(List<String> classPath, String mainClass, List<String> jvmOptions) {
    /** Returns one of the command's own main classes. */
    static Program own(Class<?> main) {
        return new Program(ClassPath.everything(), main.getName(), List.of());
    }

    /** Takes a class name, a source file or a jar. */
    static Program of(String name, List<String> classPath) throws IOException {
        if (!name.endsWith(".java") && !name.endsWith(".jar")) {
            return new Program(classPath, name, List.of());
        }
        Path file = Path.of(name).toAbsolutePath().normalize();
        if (!Files.isRegularFile(file)) {
            throw new UsageException("There is no file " + file + ".");
        }
        return ofJar(name.endsWith(".java") ? SourceJar.compile(file, classPath) : file, classPath);
    }

    /** {@code java -jar} would ignore the class path, and Gatun with it; so the manifest is read here. */
    private static Program ofJar(Path jar, List<String> classPath) throws IOException {
        Manifest manifest;
        try (JarFile file = new JarFile(jar.toFile())) {
            manifest = file.getManifest();
        } catch (ZipException e) {
            throw new UsageException(jar + " is not a jar: " + e.getMessage() + ".");
        }
        Attributes attributes = manifest == null ? new Attributes() : manifest.getMainAttributes();
        String main = attributes.getValue(Attributes.Name.MAIN_CLASS);
        if (main == null) {
            throw new UsageException(jar + " names no Main-Class. Name it yourself: gatun run -cp "
                    + Commands.quote(List.of(jar.toString())) + " your.Main");
        }
        List<String> options = new ArrayList<>();
        for (String kind : List.of("opens", "exports")) {
            String packages = attributes.getValue("Add-" + kind);
            for (String name : Commands.split(packages == null ? "" : packages)) {
                options.add("--add-" + kind + "=" + name + "=ALL-UNNAMED");
            }
        }
        List<String> entries = new ArrayList<>(List.of(jar.toString()));
        entries.addAll(classPath);
        return new Program(entries, main.strip(), options);
    }
}
