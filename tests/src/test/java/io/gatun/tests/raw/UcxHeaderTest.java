package io.gatun.tests.raw;

import static org.assertj.core.api.Assertions.assertThat;

import io.gatun.ucx.raw.ucp_h;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the raw UCX classes, from whichever generator, with what C makes of the real headers. */
@Tag("once")
class UcxHeaderTest {
    /** The constants that name a release. */
    private static final Set<String> PER_RELEASE = Set.of("UCP_API_MINOR", "UCP_API_VERSION");

    @TempDir
    Path work;

    @ParameterizedTest
    @ValueSource(strings = {CHeader.NATIVE, CHeader.AARCH64})
    void everySizeOffsetAndConstantIsThatOfTheNewestUcx(String compiler) throws Exception {
        List<String> claims = claims("==");
        CHeader.Verdict verdict = newest().judge(compiler, claims);

        assertThat(claims).hasSizeGreaterThan(800);
        assertThat(verdict.wrong()).isEmpty();
        assertThat(verdict.unknown()).isEmpty();
    }

    /** A struct grows only at its end, and its field mask says which fields are in use. */
    @ParameterizedTest
    @ValueSource(strings = {CHeader.NATIVE, CHeader.AARCH64})
    void whatTheSystemsOlderUcxHasIsInTheSamePlace(String compiler) throws Exception {
        List<String> claims = claims("<=");
        CHeader.Verdict verdict = header(Path.of("/usr/include")).judge(compiler, claims);

        assertThat(verdict.wrong().stream().map(claim -> claim.replaceAll("^\\(long\\) \\((\\w+)\\).*", "$1")))
                .isSubsetOf(PER_RELEASE);
        assertThat(verdict.unknown()).hasSizeLessThan(claims.size() / 4);
    }

    @Test
    void aFalseClaimAndAnUnknownNameAreToldApart() throws Exception {
        CHeader.Verdict verdict =
                newest().judge(CHeader.NATIVE, List.of("UCS_OK == 0", "UCS_OK == 1", "UCS_FINE == 0"));

        assertThat(verdict.wrong()).containsExactly("UCS_OK == 1");
        assertThat(verdict.unknown()).containsExactly("UCS_FINE == 0");
    }

    private CHeader newest() throws Exception {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache");
        return header(Path.of(cache, "gatun/openmpi5/include"));
    }

    private CHeader header(Path include) throws Exception {
        return new CHeader(work, include, "ucp/api/ucp.h", CHeader.resource("ucx/umbrella.h"));
    }

    private static List<String> claims(String sizeRelation) throws Exception {
        List<String> claims = new ArrayList<>();
        for (String line : CHeader.resource("ucx/symbols.txt").lines().toList()) {
            String name = line.substring(line.indexOf(' ') + 1);
            if (line.startsWith("constant ")) {
                Object value = ucp_h.class.getMethod(name).invoke(null);
                long bits = value instanceof MemorySegment pointer ? pointer.address() : ((Number) value).longValue();
                claims.add("(long) (%s) == %dL".formatted(name, bits));
            } else if (line.startsWith("struct ") || line.startsWith("typedef ")) {
                type(line.startsWith("struct ") ? line : name, name, sizeRelation, claims);
            }
        }
        return claims;
    }

    private static void type(String cType, String name, String sizeRelation, List<String> claims) throws Exception {
        Class<?> type = Class.forName(ucp_h.class.getModule(), "io.gatun.ucx.raw." + name);
        if (type == null) {
            MemoryLayout layout = (MemoryLayout) ucp_h.class.getField(name).get(null);
            claims.add("sizeof(%s) == %d".formatted(cType, layout.byteSize()));
        } else if (List.of(type.getMethods()).stream()
                .anyMatch(method -> method.getName().equals("sizeof"))) {
            struct(cType, type, sizeRelation, claims);
        }
    }

    private static void struct(String cType, Class<?> type, String sizeRelation, List<String> claims) throws Exception {
        GroupLayout layout = (GroupLayout) type.getMethod("layout").invoke(null);
        assertThat(type.getMethod("sizeof").invoke(null)).isEqualTo(layout.byteSize());
        claims.add("sizeof(%s) %s %d".formatted(cType, sizeRelation, layout.byteSize()));
        claims.add("__alignof__(*(%s *) 0) == %d".formatted(cType, layout.byteAlignment()));
        for (MemoryLayout member : layout.memberLayouts()) {
            if (member.name().isEmpty()) {
                continue;
            }
            String field = member.name().get();
            String access = "((%s *) 0)->%s".formatted(cType, field);
            long offset = layout.byteOffset(MemoryLayout.PathElement.groupElement(field));
            assertThat(type.getMethod(field + "$offset").invoke(null)).isEqualTo(offset);
            claims.add("offsetof(%s, %s) == %d".formatted(cType, field, offset));
            claims.add("sizeof(%s) == %d".formatted(access, member.byteSize()));
            for (Class<?> nested : type.getClasses()) {
                if (member instanceof GroupLayout && nested.getSimpleName().equals(field)) {
                    struct("__typeof__(" + access + ")", nested, sizeRelation, claims);
                }
            }
        }
    }
}
