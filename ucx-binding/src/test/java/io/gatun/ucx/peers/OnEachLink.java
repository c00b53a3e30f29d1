package io.gatun.ucx.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.gatun.ucx.UcxException;
import io.gatun.ucx.UcxException.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests between two JVMs, run on each chosen link. The JVMs serve every test class, and end when this one does. */
@Tag("ucx")
@ParameterizedClass(name = "{0}")
@MethodSource("links")
abstract class OnEachLink {
    /** By whether the two are on separate hosts. */
    private static final Map<Boolean, Pair> PAIRS = new HashMap<>();

    @Parameter
    Link link;

    Pair pair;

    static List<Link> links() {
        return Link.chosen();
    }

    @BeforeEach
    void findPair() throws Exception {
        if (!PAIRS.containsKey(link.isTcp())) {
            Pair made = new Pair(link.isTcp());
            PAIRS.put(link.isTcp(), made);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                try {
                    made.close();
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }));
        }
        pair = PAIRS.get(link.isTcp());
        pair.link = link;
    }

    static UcxException assertFails(Reason reason, ThrowingCallable call) {
        UcxException failure = catchThrowableOfType(UcxException.class, call);
        assertThat(failure).as("a failure for the reason %s", reason).isNotNull();
        assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
        return failure;
    }
}
