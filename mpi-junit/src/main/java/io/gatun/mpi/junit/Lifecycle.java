package io.gatun.mpi.junit;

import static org.junit.platform.commons.support.HierarchyTraversalMode.BOTTOM_UP;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.platform.commons.support.AnnotationSupport;

/** Jupiter's order of calls around a test, on a rank. Booting the engine itself would double a rank's start-up. */
final class Lifecycle {
    private final Mpi mpi;

    /** The classes whose {@code @BeforeAll} methods have run, with the instance that they ran on. */
    private final Map<Class<?>, Object> entered = new HashMap<>();

    Lifecycle(Mpi mpi) {
        this.mpi = mpi;
    }

    /** Runs a test. A failure is given to {@code early} before the {@code @AfterEach} methods, which may hang. */
    void run(TestCall call, Consumer<Throwable> early) throws Throwable {
        Comm comm = mpi.world().dup();
        List<Object> instances = new ArrayList<>();
        for (Class<?> type : call.classes()) {
            Object instance = call.perClass().contains(type) ? entered.get(type) : null;
            instances.add(instance == null ? create(type, instances, call) : instance);
            setTempDirs(type, instances.getLast(), call);
        }
        List<Throwable> failures = new ArrayList<>();
        try {
            for (Object instance : instances) {
                callAll(BeforeEach.class, instance.getClass(), instance, comm);
            }
            invoke(call.findMethod(), instances.getLast(), comm, call.arguments());
        } catch (Throwable e) {
            failures.add(e);
            early.accept(e);
        }
        for (Object instance : instances.reversed()) {
            try {
                callAll(AfterEach.class, instance.getClass(), instance, comm);
            } catch (Throwable e) {
                failures.add(e);
                early.accept(e);
            }
        }
        comm.close();
        if (!failures.isEmpty()) {
            throw Failures.first(failures);
        }
    }

    void leave(Class<?> type) throws Throwable {
        Object instance = entered.remove(type);
        if (instance != null) {
            callAll(AfterAll.class, type, instance, mpi.world());
        }
    }

    /** Makes an instance. The class's {@code @BeforeAll} methods run before the first, or on it if it is the only one. */
    private Object create(Class<?> type, List<Object> outer, TestCall call) throws Throwable {
        boolean first = !entered.containsKey(type);
        boolean perClass = call.perClass().contains(type);
        if (first && !perClass) {
            setTempDirs(type, null, call);
            callAll(BeforeAll.class, type, null, mpi.world());
        }
        Constructor<?> constructor = type.getDeclaredConstructors()[0];
        Object[] arguments = outer.isEmpty() ? new Object[0] : new Object[] {outer.getLast()};
        if (constructor.getParameterCount() != arguments.length) {
            throw new ExtensionConfigurationException(
                    "a class with an @MpiTest needs one constructor, without parameters, but has " + constructor);
        }
        constructor.setAccessible(true);
        Object instance;
        try {
            instance = constructor.newInstance(arguments);
        } catch (InvocationTargetException e) {
            throw causeOf(e);
        }
        if (first && perClass) {
            setTempDirs(type, instance, call);
            callAll(BeforeAll.class, type, instance, mpi.world());
        }
        entered.putIfAbsent(type, instance);
        return instance;
    }

    private static void setTempDirs(Class<?> type, @Nullable Object instance, TestCall call)
            throws IllegalAccessException {
        for (Field field : TestCall.tempDirFields(type)) {
            TestCall.Value directory = call.tempDirs().get(field.toString());
            if (directory != null && (instance != null || Modifier.isStatic(field.getModifiers()))) {
                field.set(instance, directory.get());
            }
        }
    }

    private void callAll(Class<? extends Annotation> kind, Class<?> type, @Nullable Object instance, Comm comm)
            throws Throwable {
        boolean before = kind == BeforeAll.class || kind == BeforeEach.class;
        for (Method method : AnnotationSupport.findAnnotatedMethods(type, kind, before ? TOP_DOWN : BOTTOM_UP)) {
            invoke(method, instance, comm, List.of());
        }
    }

    private void invoke(Method method, @Nullable Object instance, Comm comm, List<TestCall.Value> resolved)
            throws Throwable {
        Class<?>[] types = method.getParameterTypes();
        @Nullable Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            if (TestCall.existsOnlyOnRanks(types[i])) {
                arguments[i] = types[i] == Comm.class ? comm : mpi;
            } else if (i < resolved.size()) {
                arguments[i] = resolved.get(i).get();
            } else {
                throw new ExtensionConfigurationException(method + " runs on the ranks, where it cannot be given a "
                        + types[i].getSimpleName() + "; for a temporary directory, use a @TempDir field");
            }
        }
        method.setAccessible(true);
        try {
            method.invoke(instance, arguments);
        } catch (InvocationTargetException e) {
            throw causeOf(e);
        }
    }

    private static Throwable causeOf(InvocationTargetException e) {
        return e.getCause() == null ? e : e.getCause();
    }
}
