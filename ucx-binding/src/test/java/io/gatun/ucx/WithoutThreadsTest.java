package io.gatun.ucx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("ucx")
class WithoutThreadsTest {
    @Test
    void askingForThreadsThatUcxLacksThrowsWithTheFix(@TempDir Path folder) throws Exception {
        Path library = UcxReport.load().path();
        Path headers = library.getParent().resolveSibling("include");
        // The stand-in takes UCX's name, so the real library that it passes calls to needs another.
        Path real = folder.resolve("libucq.so.0");
        Files.writeString(
                real, Files.readString(library, ISO_8859_1).replace("libucp.so.0\0", "libucq.so.0\0"), ISO_8859_1);
        Path standIn = folder.resolve("libucp.so.0");
        List<String> compile = List.of(
                "cc",
                "-shared",
                "-fPIC",
                "-I" + headers,
                "src/test/c/without-threads.c",
                "-Wl,-soname,libucp.so.0,--no-as-needed",
                real.toString(),
                "-o",
                standIn.toString());
        boolean compiled = new ProcessBuilder(compile).inheritIO().start().waitFor() == 0;
        assumeTrue(compiled || System.getenv("GATUN_TEST_STRICT") != null, "needs a C compiler and UCX's headers");

        assertThat(CheckAtLoad.run(
                        List.of(
                                "env",
                                "GATUN_UCX_LIBRARY=" + standIn,
                                "LD_LIBRARY_PATH=" + folder + ":" + library.getParent()),
                        "multiple",
                        "thread-multiple",
                        "serialized"))
                .contains("ucx-no-thread-multiple", "serialized: ok")
                .containsPattern("(?m)^multiple: ThreadMode.MULTIPLE is not available .*--enable-mt")
                .containsPattern("(?m)^thread-multiple: .*--enable-mt");
    }
}
