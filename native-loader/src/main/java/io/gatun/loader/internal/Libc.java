package io.gatun.loader.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.loader.LoadException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The few C calls that loading needs.
 *
 * <p>Linking a new downcall shape costs milliseconds, so all share one: both platforms give each integer or
 * pointer a whole register or stack slot, and a function ignores those that it has no parameter for.
 */
@SuppressWarnings("restricted") // Calling C is this class's job.
public final class Libc {
    public static final int RTLD_LAZY = 1;
    public static final int RTLD_NOW = 2;
    public static final int RTLD_NOLOAD = 4;
    public static final int RTLD_GLOBAL = 0x100;
    public static final long RTLD_DEFAULT = 0;

    private static final int SIG_SETMASK = 2;
    private static final int SIGSET_BYTES = 128;

    private Libc() {}

    private static final class Linked {
        static final MethodHandle CALL = Linker.nativeLinker()
                .downcallHandle(FunctionDescriptor.of(
                        JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
        static final MemorySegment DLSYM = function("dlsym");
    }

    /** Refuses a platform, or a JVM's settings, under which no native call can be made. */
    public static void requireUsable() {
        Platform.current();
        try {
            MemorySegment _ = MemorySegment.NULL.reinterpret(0);
        } catch (IllegalCallerException e) {
            Module module = Libc.class.getModule();
            throw new LoadException("This JVM denies Gatun native access. Start java with --enable-native-access="
                    + (module.isNamed() ? "io.gatun.loader,io.gatun.ucx,io.gatun.mpi" : "ALL-UNNAMED"));
        }
    }

    /** Returns the handle that all these calls share: it takes a function and seven longs, and returns a long. */
    public static MethodHandle sharedHandle() {
        return Linked.CALL;
    }

    /** Finds a function of the C library itself, past any interposer. */
    public static MemorySegment function(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }

    /** Calls a function of at most three integers or pointers. Cast the result to {@code int} if C returns one. */
    public static long call(MemorySegment function, long a, long b, long c) {
        return call(function, a, b, c, 0, 0);
    }

    /** As the other, for a function of at most six, whose sixth is 0. */
    public static long call(MemorySegment function, long a, long b, long c, long d, long e) {
        try {
            return (long) Linked.CALL.invokeExact(function, a, b, c, d, e, 0L, 0L);
        } catch (RuntimeException | Error thrown) {
            throw thrown;
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    /** Returns the handle, or 0 with the dynamic linker's reason appended to {@code failure}. */
    public static long dlopen(String name, int flags, StringBuilder failure) {
        // Looked up first, because a lookup clears the pending error.
        MemorySegment dlerror = function("dlerror");
        try (Arena arena = Arena.ofConfined()) {
            long handle = call(function("dlopen"), arena.allocateFrom(name).address(), flags, 0);
            long error = handle == 0 ? call(dlerror, 0, 0, 0) : 0;
            if (error != 0) {
                failure.append(string(error));
            }
            return handle;
        }
    }

    public static long dlsym(long handle, String symbol) {
        try (Arena arena = Arena.ofConfined()) {
            return call(Linked.DLSYM, handle, arena.allocateFrom(symbol).address(), 0);
        }
    }

    /** Returns the file that an address was loaded from. */
    public static @Nullable Path fileOf(long address) {
        long name = dlInfo(address, 0);
        return name == 0 ? null : Path.of(string(name)).toAbsolutePath();
    }

    /** Returns where the file that holds an address is mapped, or 0. */
    public static long baseOf(long address) {
        return dlInfo(address, 1);
    }

    /** Returns a field of {@code Dl_info}, which begins with {@code dli_fname} and {@code dli_fbase}. */
    private static long dlInfo(long address, int field) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = arena.allocate(JAVA_LONG, 4);
            return (int) call(function("dladdr"), address, info.address(), 0) == 0
                    ? 0
                    : info.getAtIndex(JAVA_LONG, field);
        }
    }

    /** Sets a variable for native code. {@link System#getenv} and Java's child processes do not see it. */
    public static void setenv(String name, String value, boolean overwrite) {
        // The JDK copies the environment on first use; that copy must be the user's.
        String _ = System.getenv(name);
        try (Arena arena = Arena.ofConfined()) {
            long key = arena.allocateFrom(name).address();
            call(function("setenv"), key, arena.allocateFrom(value).address(), overwrite ? 1 : 0);
        }
    }

    /** Removes a variable for native code, as {@link #setenv} sets one. */
    public static void unsetenv(String name) {
        String _ = System.getenv(name);
        try (Arena arena = Arena.ofConfined()) {
            call(function("unsetenv"), arena.allocateFrom(name).address(), 0, 0);
        }
    }

    /**
     * Replaces this process with a command, and returns only if that fails. A launcher then gets signals and gives its
     * exit status at first hand, and no idle JVM stays on the node.
     */
    public static void exec(List<String> command) {
        System.out.flush();
        System.err.flush();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment argv = arena.allocate(JAVA_LONG, command.size() + 1L);
            for (int i = 0; i < command.size(); i++) {
                byte[] word = command.get(i).getBytes(commandEncoding());
                MemorySegment text = arena.allocate(word.length + 1L).copyFrom(MemorySegment.ofArray(word));
                argv.setAtIndex(JAVA_LONG, i, text.address());
            }
            // The JVM blocks SIGQUIT in its threads, and the mask would be inherited.
            call(
                    function("sigprocmask"),
                    SIG_SETMASK,
                    arena.allocate(SIGSET_BYTES).address(),
                    0);
            call(function("execvp"), argv.get(JAVA_LONG, 0), argv.address(), 0);
        }
    }

    /** Returns how this JVM decoded its own command line. */
    public static Charset commandEncoding() {
        return Charset.forName(System.getProperty("sun.jnu.encoding"), StandardCharsets.UTF_8);
    }

    /** Reads the C string at an address. */
    public static String string(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
    }
}
