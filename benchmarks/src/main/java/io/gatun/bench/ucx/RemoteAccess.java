package io.gatun.bench.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gatun.bench.harness.Loop;
import io.gatun.bench.harness.Ranks;
import io.gatun.bench.harness.Setup;
import io.gatun.ucx.AtomicOp;
import io.gatun.ucx.MemoryRegion;
import io.gatun.ucx.Operation;
import io.gatun.ucx.RegionKey;
import io.gatun.ucx.RemoteAtomics;
import io.gatun.ucx.RemoteMemory;
import io.gatun.ucx.UcxBuffer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;

/** Rank 0 works on rank 1's memory, while rank 1 makes progress in {@link #sync}. A put counts once it has been flushed. */
public final class RemoteAccess extends UcxKernel {
    /** What rank 0 does. */
    public enum Kind {
        PUT,
        GET,
        /** Fetches a long and adds one to it. */
        ATOMIC
    }

    private final Kind kind;
    private final MemorySegment exposed;
    private final RegionKey key;
    private final RemoteMemory remote;

    public RemoteAccess(Setup setup, Kind kind, boolean windowed) {
        super(setup, windowed);
        this.kind = kind;
        MemoryRegion region = setup.registered()
                ? link.context().register(UcxBuffer.of(setup.arena().allocate(size, Long.BYTES)))
                : link.context().allocate(size);
        exposed = region.segment().asSlice(0, size);
        key = RegionKey.fromBytes(Ranks.allGather(world, region.key().toBytes()).get(peer));
        remote = endpoint.open(key);
        atEnd(() -> {
            remote.close();
            sync();
            region.close();
        });
    }

    @Override
    public int operations() {
        return operations.length;
    }

    @Override
    public Loop java() {
        Loop origin = switch (kind) {
            case PUT -> put(worker.newOperation());
            case GET -> this::get;
            case ATOMIC -> add(remote.longs());
        };
        return whileTargetWaits(origin);
    }

    private Loop whileTargetWaits(Loop origin) {
        return rank == 0 ? origin : _ -> {};
    }

    private Loop put(Operation flushing) {
        return iterations -> {
            for (int i = 0; i < iterations; i++) {
                for (Operation operation : operations) {
                    remote.put(out, 0, operation);
                }
                endpoint.flush(flushing).await();
                awaitAll();
            }
        };
    }

    private void get(int iterations) {
        for (int i = 0; i < iterations; i++) {
            for (Operation operation : operations) {
                remote.get(in, 0, operation);
            }
            awaitAll();
        }
    }

    private Loop add(RemoteAtomics longs) {
        return iterations -> {
            long before = 0;
            for (int i = 0; i < iterations; i++) {
                before = longs.getAndUpdate(AtomicOp.ADD, 0, 1, operations[0])
                        .await()
                        .value();
            }
            receive.segment().set(JAVA_LONG, 0, before);
        };
    }

    @Override
    public Loop c() {
        MemorySegment arguments = ucxArguments(key.address(), remote.handle().address());
        return whileTargetWaits(twin(kind.name().toLowerCase(Locale.ROOT), arguments));
    }

    @Override
    public void prepare(int round) {
        super.prepare(round);
        exposed.copyFrom(MemorySegment.ofArray(kind == Kind.PUT ? new byte[size] : pattern(round, rank, size)));
    }

    @Override
    public boolean verify(int round) {
        if (rank == 0) {
            return kind == Kind.PUT || Arrays.equals(receive.read(), pattern(round, peer, size));
        }
        return switch (kind) {
            case PUT -> Arrays.equals(exposed.toArray(JAVA_BYTE), pattern(round, peer, size));
            case GET -> true;
            case ATOMIC -> exposed.get(JAVA_LONG, 0) == send.segment().get(JAVA_LONG, 0) + 1;
        };
    }
}
