package io.gatun.gen;

import java.util.Locale;
import java.util.Set;

/** A type in UCX's table, and how jextract's API spells it. */
record UcxType(String name) {
    private static final Set<String> SCALARS = Set.of("char", "short", "int", "long", "double", "pointer");

    boolean isScalar() {
        return SCALARS.contains(name);
    }

    boolean isArray() {
        return name.endsWith("]");
    }

    UcxType element() {
        return new UcxType(name.substring(0, name.indexOf('[')));
    }

    String length() {
        return name.substring(name.indexOf('[') + 1, name.length() - 1);
    }

    /** The Java type of a value. */
    String carrier() {
        return switch (name) {
            case "char" -> "byte";
            case "void", "short", "int", "long", "double" -> name;
            default -> "MemorySegment";
        };
    }

    /** An expression for the layout. */
    String layout() {
        if (isArray()) {
            return "MemoryLayout.sequenceLayout(" + length() + ", " + element().layout() + ")";
        }
        return isScalar() ? "ucp_h.C_" + name.toUpperCase(Locale.ROOT) : name + ".layout()";
    }

    /** The Java type of the layout. */
    String layoutClass() {
        if (!isScalar()) {
            return isArray() ? "SequenceLayout" : "GroupLayout";
        }
        return name.equals("pointer")
                ? "AddressLayout"
                : "ValueLayout.Of" + Character.toUpperCase(carrier().charAt(0))
                        + carrier().substring(1);
    }
}
