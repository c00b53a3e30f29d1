package io.gatun.tests.compat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class CompatApiTest {
    @Test
    void noMemberOfARealJarIsMissingOrDifferent() throws Exception {
        Set<String> ours = members(home(MPI.class), MPI.class.getClassLoader());
        for (Path jar : RealJars.orSkip()) {
            try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
                Set<String> missing = members(jar, loader);
                assertTrue(missing.size() > 700, jar + " has only " + missing.size() + " members");
                missing.removeAll(ours);
                assertEquals(Set.of(), missing, jar.toString());
            }
        }
    }

    @Test
    void theTestProgramsCallEveryPublicMethod() throws Exception {
        Set<String> called = new HashSet<>();
        try (Stream<Path> files = Files.walk(home(Protections.class).resolve("io/gatun/tests/compat"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                for (PoolEntry entry : ClassFile.of().parse(file).constantPool()) {
                    if (entry instanceof MemberRefEntry call) {
                        called.add(call.name().stringValue() + call.type().stringValue() + declarer(call));
                    }
                }
            }
        }
        Set<String> idle = new TreeSet<>();
        for (Class<?> type : publicClasses(home(MPI.class), MPI.class.getClassLoader())) {
            for (Method method : type.getDeclaredMethods()) {
                boolean callable =
                        Modifier.isPublic(method.getModifiers()) && !method.isBridge() && !type.isInterface();
                // The program overrides these, or the JDK calls them.
                boolean calledBack = Set.of("call", "toString", "hashCode").contains(method.getName());
                if (callable && !calledBack && !called.contains(signature(method) + type.getName())) {
                    idle.add(method.toString());
                }
            }
        }
        assertEquals(Set.of(), idle);
    }

    /** A class file names the class that a call goes through, which may only inherit the method. */
    private static String declarer(MemberRefEntry call) throws ClassNotFoundException {
        String owner = call.owner().asInternalName().replace('/', '.');
        return Arrays.stream(
                        Class.forName(owner, false, MPI.class.getClassLoader()).getMethods())
                .filter(method -> signature(method)
                        .equals(call.name().stringValue() + call.type().stringValue()))
                .map(method -> method.getDeclaringClass().getName())
                .findFirst()
                .orElse(owner);
    }

    private static String signature(Method method) {
        return method.getName()
                + MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                        .descriptorString();
    }

    private static Path home(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private static List<Class<?>> publicClasses(Path home, ClassLoader loader)
            throws IOException, ClassNotFoundException {
        List<Class<?>> classes = new ArrayList<>();
        try (FileSystem jar = Files.isDirectory(home) ? null : FileSystems.newFileSystem(home);
                Stream<Path> files = Files.list(jar == null ? home.resolve("mpi") : jar.getPath("mpi"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                Class<?> type =
                        Class.forName("mpi." + file.getFileName().toString().replace(".class", ""), false, loader);
                if (Modifier.isPublic(type.getModifiers())) {
                    classes.add(type);
                }
            }
        }
        return classes;
    }

    /** Describes all that a program can use: public members, and the protected ones of the classes that it extends. */
    private static Set<String> members(Path home, ClassLoader loader) throws IOException, ClassNotFoundException {
        Set<String> members = new TreeSet<>();
        for (Class<?> type : publicClasses(home, loader)) {
            members.add(type.toGenericString() + " extends " + type.getGenericSuperclass()
                    + Arrays.toString(type.getGenericInterfaces()));
            int visible = Modifier.PUBLIC | (Modifier.isAbstract(type.getModifiers()) ? Modifier.PROTECTED : 0);
            Stream.<Member[]>of(type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                    .flatMap(Arrays::stream)
                    .filter(member -> (member.getModifiers() & visible) != 0)
                    .map(CompatApiTest::describe)
                    .forEach(members::add);
        }
        return members;
    }

    /** A caller cannot tell whether a method is native or synchronized. */
    private static String describe(Member member) {
        return switch (member) {
            case Field field -> field.toGenericString();
            case Constructor<?> constructor -> constructor.toGenericString();
            default -> ((Method) member).toGenericString().replaceAll("\\b(native|synchronized) ", "");
        };
    }
}
