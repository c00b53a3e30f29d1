package io.gatun.loader.internal.memory;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;

/**
 * Overflows the stack early, where that is harmless. An overflow in an upcall ends the JVM, and one in a class's
 * initialiser makes the class unusable for good, be it Gatun's or one that the JDK needs to load or link.
 *
 * <p>It calls a generated method with thousands of local variables. Compiled, that has none, but HotSpot still touches
 * each page that the interpreter would need if the method were deoptimised.
 */
public final class StackRoom {
    /** More bytecodes than a compiler inlines. Inlined, the check would run whenever its caller does. */
    private static final int NOT_INLINED = 400;

    private static final LongUnaryOperator WIDE_FRAME =
            generate("io.gatun.loader.internal.memory.WideFrame", new Body(32 * 1024, NOT_INLINED));
    private static final LongUnaryOperator PAGE_FRAME =
            generate("io.gatun.loader.internal.memory.PageFrame", new Body(4096, 0));

    private StackRoom() {}

    /** Throws {@link StackOverflowError} unless this thread has room to load, link, or be called back. */
    public static void require() {
        long _ = WIDE_FRAME.applyAsLong(1);
    }

    /**
     * As {@link #require}, for the few frames that undo what the caller is about to begin. Inlined, this is one more
     * touch at the start of the caller.
     *
     * @param threadId any number but 0 that no compiler knows
     */
    public static void requireToUndo(long threadId) {
        long _ = PAGE_FRAME.applyAsLong(threadId);
    }

    /** It runs at start-up, so it has no lambdas. */
    private static LongUnaryOperator generate(String name, Body body) {
        byte[] bytes = ClassFile.of().build(ClassDesc.of(name), new Members(body));
        try {
            return (LongUnaryOperator)
                    MethodHandles.lookup().defineClass(bytes).getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot define a class", e);
        }
    }

    private record Members(Body body) implements Consumer<ClassBuilder> {
        @Override
        public void accept(ClassBuilder type) {
            type.withInterfaceSymbols(ClassDesc.of(LongUnaryOperator.class.getName()))
                    .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC, new Body(0, 0))
                    .withMethodBody("applyAsLong", MethodTypeDesc.of(CD_long, CD_long), ClassFile.ACC_PUBLIC, body);
        }
    }

    /** With no frame, it is the constructor's. */
    private record Body(int frameBytes, int padding) implements Consumer<CodeBuilder> {
        @Override
        public void accept(CodeBuilder code) {
            if (frameBytes == 0) {
                code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_();
                return;
            }
            for (int i = 0; i < padding; i++) {
                code.nop();
            }
            // The division might throw, which is what makes a compiler provide for the interpreter's frame.
            code.iconst_1().istore(frameBytes / Long.BYTES);
            code.lconst_1().lload(1).ldiv().pop2().lload(1).lreturn();
        }
    }
}
