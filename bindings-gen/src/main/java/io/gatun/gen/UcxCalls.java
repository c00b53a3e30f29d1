package io.gatun.gen;

import java.util.stream.Collectors;

/** Writes UCX's functions and callback types. Each links in a holder class of its own, when it is first used. */
final class UcxCalls {
    private UcxCalls() {}

    /** Members of {@code ucp_h}. */
    static String function(Signature function) {
        return """

                private static final class %1$s$ {
                    static final FunctionDescriptor TYPE = %2$s;
                    static final MemorySegment SYMBOL = symbol("%1$s");
                    static final MethodHandle HANDLE = Linker.nativeLinker().downcallHandle(SYMBOL, TYPE);
                }

                public static FunctionDescriptor %1$s$descriptor() {
                    return %1$s$.TYPE;
                }

                public static MemorySegment %1$s$address() {
                    return %1$s$.SYMBOL;
                }

                public static MethodHandle %1$s$handle() {
                    return %1$s$.HANDLE;
                }

                public static %3$s %1$s(%4$s) {
                %5$s}
                """.formatted(
                        function.name(),
                        descriptor(function),
                        carrier(function.result()),
                        parameters(function),
                        call(function, function.name() + "$", function.each(Signature.Parameter::name)));
    }

    /** The members of a callback's class. */
    static String callback(Signature callback) {
        String comma = callback.parameters().isEmpty() ? "" : ", ";
        return """
                private static final FunctionDescriptor TYPE = %1$s;

                /** The callback in Java. An exception that escapes it kills the JVM. */
                public interface Function {
                    %2$s apply(%3$s);
                }

                public static FunctionDescriptor descriptor() {
                    return TYPE;
                }

                /** Makes a C function pointer, which is valid until the arena closes. */
                public static MemorySegment allocate(Function function, Arena arena) {
                    return ucp_h.upcall(Function.class, function, TYPE, arena);
                }

                private static final class Caller {
                    static final MethodHandle HANDLE = Linker.nativeLinker().downcallHandle(TYPE);
                }

                /** Calls a C function pointer of this type. */
                public static %2$s invoke(MemorySegment pointer%4$s%3$s) {
                %5$s}
                """.formatted(
                        descriptor(callback),
                        carrier(callback.result()),
                        parameters(callback),
                        comma,
                        call(callback, "Caller", "pointer" + comma + callback.each(Signature.Parameter::name)));
    }

    private static String call(Signature signature, String holder, String arguments) {
        String result = signature.result().equals("void") ? "" : "return (" + carrier(signature.result()) + ") ";
        return """
                    try {
                        %s%s.HANDLE.invokeExact(%s);
                    } catch (Throwable thrown) {
                        throw ucp_h.unchecked(thrown);
                    }
                """.formatted(result, holder, arguments);
    }

    private static String descriptor(Signature signature) {
        if (signature.variadic()) {
            throw new IllegalStateException("cannot bind the variadic " + signature.name());
        }
        String factory = signature.result().equals("void") ? "ofVoid" : "of";
        return signature.types().stream()
                .filter(type -> !type.equals("void"))
                .map(type -> new UcxType(type).layout())
                .collect(Collectors.joining(", ", "FunctionDescriptor." + factory + "(", ")"));
    }

    private static String parameters(Signature signature) {
        return signature.each(parameter -> carrier(parameter.type()) + " " + parameter.name());
    }

    private static String carrier(String type) {
        return new UcxType(type).carrier();
    }
}
