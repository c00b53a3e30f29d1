package io.gatun.ucx;

import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * How to open a {@link UcxContext}. Start from {@link #defaults}.
 *
 * @param features what the context can do; all but {@link UcxFeature#ATOMIC} by default
 * @param settings UCX's variables without their {@code UCX_} prefix, on top of the environment's
 * @param peerErrors whether a dead peer is detected and reported; both ends of a connection must agree. On by default
 * @param linger how long a graceful close waits for a peer before it gives up; 5 s by default
 * @param tagSenderMask the bits of a tag that identify its sender, which hardware tag matching uses; 0 by default
 */
public record UcxOptions(
        Set<UcxFeature> features,
        Map<String, String> settings,
        boolean peerErrors,
        Duration linger,
        long tagSenderMask) {

    /** Copies the collections, and puts each setting's name in capitals, without {@code UCX_}. */
    public UcxOptions {
        if (features.isEmpty()) {
            throw new IllegalArgumentException("a context needs at least one UcxFeature");
        }
        if (linger.isNegative()) {
            throw new IllegalArgumentException("the linger time cannot be negative: " + linger);
        }
        features = Set.copyOf(features);
        Map<String, String> named = new LinkedHashMap<>();
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            String name = setting.getKey().strip().toUpperCase(Locale.ROOT);
            named.put(name.startsWith("UCX_") ? name.substring(4) : name, setting.getValue());
        }
        settings = Collections.unmodifiableMap(named);
    }

    /** {@return every feature but atomics, peer errors on, and the environment's settings} */
    public static UcxOptions defaults() {
        return new UcxOptions(
                EnumSet.complementOf(EnumSet.of(UcxFeature.ATOMIC)), Map.of(), true, Duration.ofSeconds(5), 0);
    }

    /** {@return these options with only the given features} */
    public UcxOptions withFeatures(UcxFeature... only) {
        return new UcxOptions(Set.copyOf(List.of(only)), settings, peerErrors, linger, tagSenderMask);
    }

    /** {@return these options with one more feature} */
    public UcxOptions with(UcxFeature feature) {
        Set<UcxFeature> more = EnumSet.copyOf(features);
        more.add(feature);
        return new UcxOptions(more, settings, peerErrors, linger, tagSenderMask);
    }

    /** {@return these options with one more setting, as in {@code with("TLS", "rc,sm")}} */
    public UcxOptions with(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(settings);
        more.remove(name);
        more.put(name, value);
        return new UcxOptions(features, more, peerErrors, linger, tagSenderMask);
    }

    /** {@return these options with peer errors on or off; with them off, a dead peer can hang or abort the process} */
    public UcxOptions withPeerErrors(boolean on) {
        return new UcxOptions(features, settings, on, linger, tagSenderMask);
    }

    /** {@return these options with another limit on a graceful close} */
    public UcxOptions withLinger(Duration limit) {
        return new UcxOptions(features, settings, peerErrors, limit, tagSenderMask);
    }

    /** {@return these options with another sender mask} */
    public UcxOptions withTagSenderMask(long mask) {
        return new UcxOptions(features, settings, peerErrors, linger, mask);
    }
}
