package io.gatun.mpi.junit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The launches of a test run. JUnit's stores end each class on the ranks, and end the launches with the run. */
final class Launches {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(Launches.class);

    private final Map<LaunchSpec, Launch> running = new HashMap<>();

    /** A launch that could not start would fail in the same way, and as slowly, for every later test. */
    private final Map<LaunchSpec, Throwable> unstartable = new HashMap<>();

    /** Runs a test on the ranks. Tests take turns, because the ranks of two would fight for the cores. */
    static void run(ExtensionContext context, LaunchSpec spec, TestCall call, Duration limit) throws Throwable {
        Launches launches = stored(context.getRoot(), Launches.class, Launches::new, it -> it::finish);
        synchronized (launches) {
            Launch launch = launches.launch(spec, context.getRequiredTestClass());
            for (ExtensionContext c = context; c != null; c = c.getParent().orElse(null)) {
                if (c.getTestMethod().isEmpty() && c.getTestClass().isPresent()) {
                    Class<?> type = c.getRequiredTestClass();
                    stored(c, List.of(launch, type), () -> launch, _ -> () -> launches.leave(launch, type, limit));
                }
            }
            launch.ask(new Message.Run(call), limit);
        }
    }

    private Launch launch(LaunchSpec spec, Class<?> testClass) throws Throwable {
        Throwable earlier = unstartable.get(spec);
        if (earlier != null) {
            throw new IllegalStateException("these ranks did not start for an earlier test", earlier);
        }
        Launch launch = running.get(spec);
        if (launch == null || !launch.isUsable()) {
            try {
                launch = Launch.start(spec, testClass);
            } catch (InterruptedException e) {
                throw e;
            } catch (Throwable e) {
                unstartable.put(spec, e);
                throw e;
            }
            running.put(spec, launch);
        }
        return launch;
    }

    private synchronized void leave(Launch launch, Class<?> type, Duration limit) throws Throwable {
        if (launch.isUsable()) {
            launch.ask(new Message.Leave(type), limit);
        }
    }

    private synchronized void finish() throws Throwable {
        List<Throwable> failures = new ArrayList<>();
        for (Launch launch : running.values()) {
            try {
                launch.finish();
            } catch (Throwable e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw Failures.first(failures);
        }
    }

    /** The value under a key in a context's store, which is made on first use and ended with the context. */
    @SuppressWarnings("unchecked") // each key has one type of value
    private static synchronized <T> T stored(
            ExtensionContext context, Object key, Supplier<T> make, Function<T, Ending> ending) {
        ExtensionContext.Store store = context.getStore(NAMESPACE);
        Stored<T> stored = (Stored<T>) store.get(key);
        if (stored == null) {
            T value = make.get();
            stored = new Stored<>(value, ending.apply(value));
            store.put(key, stored);
        }
        return stored.value();
    }

    private interface Ending {
        void run() throws Throwable;
    }

    @SuppressWarnings("deprecation") // JUnit before 5.13 closes only a CloseableResource
    private record Stored<T>(T value, Ending ending)
            implements ExtensionContext.Store.CloseableResource, AutoCloseable {
        @Override
        public void close() {
            try {
                ending.run();
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
