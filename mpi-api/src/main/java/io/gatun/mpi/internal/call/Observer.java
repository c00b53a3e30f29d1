package io.gatun.mpi.internal.call;

import io.gatun.mpi.Status;
import io.gatun.mpi.internal.frame.Subject;
import io.gatun.mpi.internal.memory.Buffer;
import io.gatun.mpi.internal.type.Type;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Follows the calls that communicate, test or wait. Each method runs inside the call, on its thread. */
public class Observer {
    /** Whether the program is to be checked. */
    public static final boolean CHECKS = Boolean.getBoolean("gatun.check");

    /** The operation of the calls that the check adds. */
    public static final String CHECK = "check";

    /** Whether it is to be profiled. */
    public static final boolean PROFILES = Boolean.getBoolean("gatun.profile");

    static final Observer[] NONE = {};

    /** A call keeps those that it began with. A thread may see a change late. */
    static Observer[] all = NONE;

    protected Observer() {}

    public final void attach() {
        synchronized (Observer.class) {
            if (!Arrays.asList(all).contains(this)) {
                Observer[] more = Arrays.copyOf(all, all.length + 1);
                more[all.length] = this;
                all = more;
                ThreadGate.mainCall.careful = true;
            }
        }
    }

    public final void detach() {
        synchronized (Observer.class) {
            all = Arrays.stream(all).filter(other -> !equals(other)).toArray(Observer[]::new);
        }
    }

    protected void begins(Call call) {}

    /** Before a message is given to the library. Returns whether it must not complete until it is being received. */
    protected boolean sends(Call call, Buffer message) {
        return false;
    }

    /** A collective is about to send so many bytes to each rank. */
    protected void spreads(Call call, IntToLongFunction bytes) {}

    /** A blocking receive or a probe, which has no type, has found a message. */
    protected void found(Call call, Status status, @Nullable Type type) {}

    protected void made(Call call, Operation request) {}

    /** Before a persistent request starts. */
    protected void restarts(Call call, Operation request) {}

    /** A request has completed or failed. */
    protected void ended(Call call, Operation request, Subject subject, Status status) {}

    /** A request's owner has given it up, and {@code successor} stands for it from now on. */
    protected void handedOver(Operation request, Operation successor) {}

    /** In a checked program, a wait has tested in vain, and no other thread can call MPI until it ends. */
    protected void idles(Call call) {}

    protected void ends(Call call) {}
}
