package io.gatun.mpi;

import io.gatun.loader.MemoryKind;

final class Devices {
    private Devices() {}

    static boolean isSupported(Call call, MemoryKind kind) {
        return kind == MemoryKind.HOST;
    }

    static void require(Call call, MemoryKind kind) {
        throw call.refuse(ErrorClass.BUFFER, "cannot take " + kind + " memory");
    }
}
