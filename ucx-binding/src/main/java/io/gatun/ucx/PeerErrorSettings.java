package io.gatun.ucx;

import java.util.stream.Stream;

/** The settings that make a dead peer quick to notice and safe to outlive. The user's own come first. */
final class PeerErrorSettings {
    private PeerErrorSettings() {}

    /** @param hostOnly whether the context has neither an RDMA card nor a GPU */
    static UcxOptions addTo(
            UcxOptions options, UcxVersion version, boolean sharedMemory, boolean tcp, boolean hostOnly) {
        if (!options.peerErrors()) {
            return options;
        }
        UcxOptions result = add(add(options, "KEEPALIVE_INTERVAL", "1s"), "KEEPALIVE_NUM_EPS", "1024");
        if (sharedMemory) {
            result = add(result, "MM_ERROR_HANDLING", "y");
        }
        // The earlier protocols send large messages by any put that they find, even TCP's over loopback.
        if (sharedMemory && tcp && !version.isAtLeast(1, 16) && !isSet(options, "TCP_PUT_ENABLE")) {
            result = add(result, "PUT_ENABLE", "n");
        }
        return tcp && hostOnly ? addCopyingTcp(result, version) : result;
    }

    /**
     * UCX ends a zero-copy TCP send twice when the peer dies halfway through it, and a build with assertions then
     * aborts. Copying is as fast, once each segment is as long as the receiver's. The threshold holds for every
     * transport, and so would slow a card or a GPU.
     */
    private static UcxOptions addCopyingTcp(UcxOptions options, UcxVersion version) {
        UcxOptions result = add(options, "ZCOPY_THRESH", "inf");
        if (Stream.of("TX_SEG_SIZE", "RX_SEG_SIZE")
                .anyMatch(name -> isSet(options, name) || isSet(options, "TCP_" + name))) {
            return result;
        }
        // Before 1.17, a setting from code cannot name its transport.
        return result.with(version.isAtLeast(1, 17) ? "TCP_TX_SEG_SIZE" : "TX_SEG_SIZE", "64k");
    }

    private static UcxOptions add(UcxOptions options, String name, String value) {
        return isSet(options, name) ? options : options.with(name, value);
    }

    private static boolean isSet(UcxOptions options, String name) {
        return options.settings().containsKey(name) || System.getenv("UCX_" + name) != null;
    }
}
