package io.gatun.mpi.internal.memory;

import io.gatun.mpi.internal.frame.Frame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one operation needs until it ends: a loan, and for an unusual one its operands' own memory, scratch memory and
 * temporary handles. It can be reused.
 */
public final class Holdings extends Loan {
    /** What the engine keeps with these, if anything. */
    private @Nullable Object attachment;

    // The first two have fields, which need no check of an index.
    private final Operand first = new Operand(this);
    private final Operand second = new Operand(this);
    private Operand[] operands = {first, second};
    private int used;

    private @Nullable List<Runnable> cleanups;
    private @Nullable Runnable verdict;

    /** Begins an operation, on holdings that are {@linkplain #isEmpty empty}. */
    public void begin() {
        flags = 0;
        used = 0;
    }

    /** Returns an unbound operand. */
    public Operand next() {
        int index = used;
        Operand operand = index == 0 ? first : index == 1 ? second : another();
        operand.flags = 0;
        used = index + 1;
        return operand;
    }

    private Operand another() {
        if (used == operands.length) {
            Operand[] longer = Arrays.copyOf(operands, 2 * used);
            for (int i = used; i < longer.length; i++) {
                longer[i] = new Operand(this);
            }
            operands = longer;
        }
        return operands[used];
    }

    /** Returns 0 for the first operand, 1 for the second, and otherwise -1. */
    @SuppressWarnings("ReferenceEquality") // An operand has no other equality.
    int indexOf(Operand operand) {
        return operand == first ? 0 : operand == second ? 1 : -1;
    }

    public void defer(Runnable cleanup) {
        if (cleanups == null) {
            cleanups = new ArrayList<>();
        }
        cleanups.add(cleanup);
        flags |= MORE;
    }

    /** Sets what runs after a successful operation's results are written back. It may throw. */
    public void afterStore(Runnable action) {
        verdict = action;
        flags |= MORE;
    }

    public @Nullable Object attachment() {
        return attachment;
    }

    public void attach(Object value) {
        attachment = value;
        flags |= MORE;
    }

    public boolean isEmpty() {
        return flags == 0;
    }

    /** Returns whether {@link #store}, or what is attached, may look at the status. */
    public boolean readsStatus() {
        return (flags & (MORE | BY_STATUS)) != 0;
    }

    /** Moves everything into another loan, if one can hold it, and returns whether it has. */
    public boolean moveInto(Loan loan) {
        if ((flags & MORE) != 0) {
            return false;
        }
        loan.takeOver(this);
        return true;
    }

    /** Makes {@link #store} write nothing, for an operation that its owner has given up. */
    public void discardResults() {
        discardResult();
        for (int i = 0; i < used; i++) {
            operands[i].storingOnly(0);
        }
        verdict = null;
    }

    /** Copies what a persistent operation reads into staging. */
    public void load() {
        for (int i = 0; (flags & MORE) != 0 && i < used; i++) {
            operands[i].load();
        }
    }

    /** Copies what the operation wrote out of staging. Only a receive looks at the call's status. */
    public void store(Frame call) {
        if ((flags & (STORES | MORE)) != 0) {
            storeAll(call);
        }
    }

    private void storeAll(Frame call) {
        copyBack((flags & BY_STATUS) == 0 ? 0 : call.receivedBytes());
        if ((flags & MORE) != 0) {
            storeMore(call);
        }
    }

    private void storeMore(Frame call) {
        for (int i = 0; i < used; i++) {
            operands[i].store(call);
        }
        if (verdict != null) {
            verdict.run();
        }
    }

    /** Lets go of everything, once native code has. */
    public void release(Frame call) {
        if ((flags & MORE) != 0) {
            releaseMore(call);
        } else {
            end(call);
        }
    }

    private void releaseMore(Frame call) {
        while (used > 0) {
            operands[--used].release(call);
        }
        end(call);
        // Until the cleanups have run, any of which may throw.
        flags = MORE;
        verdict = null;
        attachment = null;
        while (cleanups != null && !cleanups.isEmpty()) {
            cleanups.removeLast().run();
        }
        flags = 0;
    }
}
