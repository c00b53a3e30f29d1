package io.gatun.mpi;

import io.gatun.loader.internal.memory.StagingPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one operation needs until it ends: its operands, scratch memory and temporary handles. */
final class Holdings {
    private Operand[] operands = {};
    private int used;
    private @Nullable List<StagingPool.Block> blocks;
    private @Nullable List<Runnable> cleanups;
    private @Nullable Runnable verdict;

    Operand next() {
        if (used == operands.length) {
            operands = Arrays.copyOf(operands, Math.max(1, 2 * used));
            for (int i = used; i < operands.length; i++) {
                operands[i] = new Operand();
            }
        }
        return operands[used++];
    }

    void keep(StagingPool.Block block) {
        if (blocks == null) {
            blocks = new ArrayList<>();
        }
        blocks.add(block);
    }

    void defer(Runnable cleanup) {
        if (cleanups == null) {
            cleanups = new ArrayList<>();
        }
        cleanups.add(cleanup);
    }

    /** Sets what runs after a successful operation's results are written back. It may throw. */
    void afterStore(Runnable action) {
        verdict = action;
    }

    /** Makes {@link #store} write nothing, for an operation that its owner has given up. */
    void discardResults() {
        for (int i = 0; i < used; i++) {
            operands[i].storingOnly(0);
        }
        verdict = null;
    }

    /** Copies what the operation reads into staging. */
    void load() {
        for (int i = 0; i < used; i++) {
            operands[i].load();
        }
    }

    /** Copies what the operation wrote out of staging. Only a receive looks at the call's status. */
    void store(Call call) {
        for (int i = 0; i < used; i++) {
            operands[i].store(call);
        }
        if (verdict != null) {
            verdict.run();
        }
    }

    /** Lets go of everything, once native code has. Call it inside a {@link Call}: a cleanup may free a handle. */
    void release() {
        while (used > 0) {
            operands[--used].release();
        }
        while (blocks != null && !blocks.isEmpty()) {
            blocks.removeLast().release();
        }
        while (cleanups != null && !cleanups.isEmpty()) {
            cleanups.removeLast().run();
        }
    }
}
