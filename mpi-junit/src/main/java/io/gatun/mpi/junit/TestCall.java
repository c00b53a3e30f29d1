package io.gatun.mpi.junit;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * One call of a test method, in a form that travels to the ranks.
 *
 * @param classes the test's class, after the classes that it is nested in
 * @param perClass those of them that keep one instance for all their tests
 * @param tempDirs the value of each {@code @TempDir} field, by the field's description
 */
record TestCall(
        List<Class<?>> classes,
        List<Class<?>> perClass,
        Class<?> declaringClass,
        String method,
        List<Class<?>> parameterTypes,
        List<Value> arguments,
        Map<String, Value> tempDirs)
        implements Serializable {

    /** A value that JUnit resolved in the test JVM. */
    record Value(@Nullable Serializable content, boolean isPath) implements Serializable {
        static Value of(@Nullable Object value, Object owner) {
            return switch (value) {
                case null -> new Value(null, false);
                case Path path -> new Value(path.toString(), true);
                case Serializable content -> new Value(content, false);
                default ->
                    throw new ExtensionConfigurationException(owner + " cannot be copied to the ranks: an @MpiTest"
                            + " takes a Comm, an Mpi, paths and serializable values");
            };
        }

        @Nullable
        Object get() {
            return isPath ? Path.of(String.valueOf(content)) : content;
        }
    }

    static boolean existsOnlyOnRanks(Class<?> type) {
        return type == Comm.class || type == Mpi.class;
    }

    static List<Field> tempDirFields(Class<?> type) {
        List<Field> fields = AnnotationSupport.findAnnotatedFields(type, TempDir.class);
        fields.forEach(field -> field.setAccessible(true));
        return fields;
    }

    static TestCall of(ExtensionContext context, Method method, List<? extends @Nullable Object> resolved)
            throws IllegalAccessException {
        List<Class<?>> classes = new ArrayList<>();
        Map<String, Value> tempDirs = new HashMap<>();
        for (Object instance : context.getRequiredTestInstances().getAllInstances()) {
            classes.add(instance.getClass());
            for (Field field : tempDirFields(instance.getClass())) {
                tempDirs.put(field.toString(), Value.of(field.get(instance), field));
            }
        }
        List<Class<?>> perClass = new ArrayList<>();
        for (ExtensionContext c = context; c != null; c = c.getParent().orElse(null)) {
            if (c.getTestInstanceLifecycle().orElse(null) == TestInstance.Lifecycle.PER_CLASS) {
                perClass.add(c.getRequiredTestClass());
            }
        }
        List<Value> arguments = new ArrayList<>();
        for (int i = 0; i < resolved.size(); i++) {
            arguments.add(Value.of(resolved.get(i), method.getParameters()[i]));
        }
        return new TestCall(
                classes,
                perClass,
                method.getDeclaringClass(),
                method.getName(),
                List.of(method.getParameterTypes()),
                arguments,
                tempDirs);
    }

    Method findMethod() throws NoSuchMethodException {
        return declaringClass.getDeclaredMethod(method, parameterTypes.toArray(Class<?>[]::new));
    }
}
