package io.gatun.mpi.internal.memory;

import io.gatun.mpi.internal.frame.Frame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one operation needs until it ends: its operands, scratch memory and temporary handles. It can be reused. */
public final class Holdings {
    /** There is something besides the first two operands. */
    private static final int MORE = 1 << 30;

    /** What the engine keeps with these, if anything. */
    private @Nullable Object attachment;

    // The first two have fields, since a loop costs a call more than all its checks do.
    private final Operand first = new Operand(0);
    private final Operand second = new Operand(1);
    private Operand[] operands = {first, second};
    /** How many operands are in use, and {@link #MORE}. */
    private int state;

    private @Nullable List<Runnable> cleanups;
    private @Nullable Runnable verdict;

    /** Returns an unbound operand. */
    public Operand next() {
        Operand operand = state == 0 ? first : state == 1 ? second : another();
        operand.flags = 0;
        state++;
        return operand;
    }

    private int used() {
        return state & ~MORE;
    }

    private Operand another() {
        int used = used();
        if (used == operands.length) {
            Operand[] longer = Arrays.copyOf(operands, 2 * used);
            for (int i = used; i < longer.length; i++) {
                longer[i] = new Operand(Operand.NO_NOOK);
            }
            operands = longer;
        }
        state |= MORE;
        return operands[used];
    }

    public void defer(Runnable cleanup) {
        if (cleanups == null) {
            cleanups = new ArrayList<>();
        }
        cleanups.add(cleanup);
        state |= MORE;
    }

    /** Sets what runs after a successful operation's results are written back. It may throw. */
    public void afterStore(Runnable action) {
        verdict = action;
        state |= MORE;
    }

    public @Nullable Object attachment() {
        return attachment;
    }

    public void attach(Object value) {
        attachment = value;
        state |= MORE;
    }

    public boolean isEmpty() {
        return state == 0;
    }

    /** Returns whether {@link #store}, or what is attached, may look at the status. */
    public boolean readsStatus() {
        return state > 1 || (state == 1 && (first.flags & Loan.BY_STATUS) != 0);
    }

    /** Moves everything into a loan, if one can hold it, and returns whether it has. */
    public boolean moveInto(Loan loan) {
        if (state == 1 && first.isPlain()) {
            state = 0;
            loan.takeOver(first);
        }
        return state == 0;
    }

    /** Makes {@link #store} write nothing, for an operation that its owner has given up. */
    public void discardResults() {
        for (int i = 0; i < used(); i++) {
            operands[i].storingOnly(0);
        }
        verdict = null;
    }

    /** Copies what the operation reads into staging. */
    public void load() {
        for (int i = 0; i < used(); i++) {
            operands[i].load();
        }
    }

    /** Copies what the operation wrote out of staging. Only a receive looks at the call's status. */
    public void store(Frame call) {
        if (state > 2) {
            storeAll(call);
        } else if (state != 0) {
            first.store(call);
            if (state == 2) {
                second.store(call);
            }
        }
    }

    private void storeAll(Frame call) {
        for (int i = 0; i < used(); i++) {
            operands[i].store(call);
        }
        if (verdict != null) {
            verdict.run();
        }
    }

    /** Lets go of everything, once native code has. */
    public void release(Frame call) {
        int ending = state;
        if (ending > 2) {
            releaseAll(call);
        } else if (ending != 0) {
            state = 0;
            if (ending == 2) {
                second.release(call);
            }
            first.release(call);
        }
    }

    private void releaseAll(Frame call) {
        while (used() > 0) {
            state--;
            operands[used()].release(call);
        }
        verdict = null;
        attachment = null;
        while (cleanups != null && !cleanups.isEmpty()) {
            cleanups.removeLast().run();
        }
        state = 0;
    }
}
