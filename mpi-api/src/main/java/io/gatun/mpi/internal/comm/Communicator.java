package io.gatun.mpi.internal.comm;

import static io.gatun.mpi.raw.mpi_h.MPI_ANY_SOURCE;
import static io.gatun.mpi.raw.mpi_h.MPI_ANY_TAG;
import static io.gatun.mpi.raw.mpi_h.MPI_COMM_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_dup;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_f2c;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_free;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_fromint;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_get_attr;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_rank;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_remote_size;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_set_errhandler;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_size;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_split;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_test_inter;
import static io.gatun.mpi.raw.mpi_h.MPI_ERRORS_RETURN;
import static io.gatun.mpi.raw.mpi_h.MPI_PROC_NULL;
import static io.gatun.mpi.raw.mpi_h.MPI_ROOT;
import static io.gatun.mpi.raw.mpi_h.MPI_TAG_UB;
import static io.gatun.mpi.raw.mpi_h.MPI_UNDEFINED;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.call.JobGuard;
import io.gatun.mpi.internal.call.Observer;
import io.gatun.mpi.internal.call.OpenObjects;
import io.gatun.mpi.internal.call.Parking;
import io.gatun.mpi.internal.call.ThreadGate;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.frame.HandleCount;
import io.gatun.mpi.internal.frame.Memory;
import io.gatun.mpi.internal.frame.Ranks;
import io.gatun.mpi.internal.frame.SharedHandle;
import io.gatun.mpi.internal.frame.Subject;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.Form;
import io.gatun.mpi.raw.mpi_h;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A communicator, with the checks of ranks and tags against it. */
public final class Communicator extends SharedHandle implements AutoCloseable {
    public static final Communicator NULL = new Communicator(0, Mpi.UNDEFINED, 0, 0, false, false, false, null);

    private static final AtomicInteger NUMBERS = new AtomicInteger(Subject.SELF);

    /** The largest tag known to be valid. Every library takes 32767; a larger tag makes Gatun ask. */
    static int tagBound = 32767;

    /** How many open partitioned receives are ordinary ones to the library. */
    public final AtomicInteger plainPartitionReceives = new AtomicInteger();

    /** Valid in a call that has asked for {@link #handle(Call)}. */
    public final long handle;
    /** How many ranks a message can go to: those of the remote group, if there is one. */
    public final int peers;

    /** What the neighbourhood collectives have learnt of its topology. */
    public @Nullable Object neighbors;

    /** The world or the session that it comes from. */
    public OpenObjects owner = OpenObjects.WORLD;

    /** Whether a rank may not be Java, so that Gatun must add nothing to a call. It is the same on all that are. */
    public final boolean mixed;

    /** Whether all its ranks have taken part in one of Gatun's own exchanges. */
    volatile boolean answered;

    /** The highest rank that a message can go to now: see {@link #awaitCreation}. */
    private int lastReachable;

    /** The highest source that needs no other look. */
    private int lastPlainSource;

    /** Whether a call must hold it against other threads. */
    private final boolean contended;

    public final int rank;
    private final int size;
    private final boolean inter;
    private final boolean owned;
    private final long label;
    private final @Nullable Members members;

    private Communicator(
            long handle,
            int rank,
            int size,
            int peers,
            boolean inter,
            boolean owned,
            boolean mixed,
            @Nullable Members members) {
        this.handle = handle;
        this.members = members;
        this.label = size == 0 ? 0 : Subject.label(numberOf(handle), size);
        this.rank = rank;
        this.size = size;
        this.peers = peers;
        this.inter = inter;
        this.owned = owned;
        this.mixed = mixed;
        this.lastReachable = peers - 1;
        boolean concurrent = ThreadGate.level() == ThreadLevel.MULTIPLE;
        this.lastPlainSource = size == 1 && concurrent ? -1 : peers - 1;
        this.contended = owned && concurrent;
        this.answered = size == 1 && !inter;
        if (size == 0) {
            boolean _ = markClosed();
        }
    }

    private static int numberOf(long handle) {
        return handle == mpi_h.MPI_COMM_WORLD
                ? Subject.WORLD
                : handle == mpi_h.MPI_COMM_SELF ? Subject.SELF : NUMBERS.incrementAndGet();
    }

    /** Owns a communicator that Gatun has just made, and makes it return its errors. */
    public static Communicator adopt(Call call, long handle, OpenObjects owner, boolean mixed) {
        if (handle == MPI_COMM_NULL) {
            return NULL;
        }
        call.check(MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN));
        Communicator comm = describe(call, HandleCount.created(handle), true, mixed);
        comm.owner = owner;
        owner.add(comm, comm::close);
        return comm;
    }

    /** Adopts the communicator that a constructor, called on this one, wrote to {@code call.out}. */
    public Communicator derive(Call call, int code) {
        return derive(call, code, mixed);
    }

    /** As {@link #derive(Call, int)}, for one that has other ranks too. */
    public Communicator derive(Call call, int code, boolean mixed) {
        return adopt(call, call.handleResult(code), owner, mixed);
    }

    /** As {@link #derive}, after a call on all ranks that makes intercommunicators of an intercommunicator. */
    Communicator deriveAlike(Call call, int code) {
        Communicator made = derive(call, code);
        awaitCreation(call, made);
        return made;
    }

    /** Keeps this rank from using a new intercommunicator before all ranks of this one have it too. */
    void awaitCreation(Call call, Communicator made) {
        if (!inter || !Defect.NEW_INTERCOMM_LOSES_MESSAGES.isPresent()) {
            return;
        }
        if (mixed) {
            made.lastReachable = -1;
            made.lastPlainSource = -1;
        } else {
            try (LongWait _ = new LongWait(this, call.function())) {
                OwnCollectives.barrier(this);
            }
        }
    }

    /** Notes a barrier of the program's, which serves {@link #awaitCreation} where Gatun may add none. */
    public void passedBarrier() {
        lastReachable = peers - 1;
    }

    /** Returns the same ranks, for Gatun's own messages. Unlike a duplicate, it copies no attributes. Collective. */
    public Communicator internalCopy(Call call) {
        try (LongWait _ = new LongWait(this, call.function())) {
            return split(0, 0);
        }
    }

    /** Views a communicator that is not Gatun's to free. Its error handler stays as it is. */
    public static Communicator view(Call call, long handle) {
        return handle == MPI_COMM_NULL
                ? NULL
                : describe(call, handle, false, handle != mpi_h.MPI_COMM_WORLD || MixedJob.inWorld(call));
    }

    private static Communicator describe(Call call, long handle, boolean owned, boolean shown) {
        int rank = call.intResult(MPI_Comm_rank(handle, call.out));
        int size = call.intResult(MPI_Comm_size(handle, call.out));
        boolean inter = call.intResult(MPI_Comm_test_inter(handle, call.out)) != 0;
        int peers = inter ? call.intResult(MPI_Comm_remote_size(handle, call.out)) : size;
        boolean mixed = MixedJob.decide(shown) && (inter || size > 1);
        // The call that completes an iDup is on no communicator.
        boolean together = owned && !mixed && call.communicator != 0;
        return new Communicator(
                handle, rank, size, peers, inter, owned, mixed, Members.of(call, handle, peers, inter, together));
    }

    public static Communicator ofNativeHandle(long handle) {
        try (Call call = Call.enter("Comm.ofNativeHandle")) {
            if (handle == 0) {
                throw call.refuse(ErrorClass.COMM, "was given 0, which is no communicator in any library");
            }
            return view(call, Abi.HANDLE_BYTES == Integer.BYTES ? (int) handle : handle);
        }
    }

    public static Communicator ofFortranHandle(int handle) {
        try (Call _ = Call.enter("Comm.ofFortranHandle")) {
            return ofNativeHandle(
                    switch (Abi.KIND) {
                        case MPICH -> handle;
                        case STANDARD -> MPI_Comm_fromint(handle);
                        case OPEN_MPI -> MPI_Comm_f2c(handle);
                    });
        }
    }

    public int rank() {
        requireOpen("rank");
        return rank;
    }

    public int size() {
        requireOpen("size");
        return size;
    }

    public boolean isInter() {
        requireOpen("isInter");
        return inter;
    }

    public int remoteSize() {
        if (!isInter()) {
            throw new MpiException("remoteSize", ErrorClass.COMM, "needs an intercommunicator: use size()");
        }
        return peers;
    }

    public boolean isNull() {
        return size == 0;
    }

    public Communicator dup() {
        try (Call call = Call.enter("dup", Form.BLOCKING)) {
            CollectiveCheck.agree(call, this);
            return deriveAlike(call, MPI_Comm_dup(handle(call), call.out));
        }
    }

    public Communicator split(int color, int key) {
        try (Call call = Call.enter("split", Form.BLOCKING)) {
            if (color < 0 && color != Mpi.UNDEFINED) {
                throw call.refuse(ErrorClass.ARG, "needs a color of 0 or more, or Mpi.UNDEFINED, not " + color);
            }
            CollectiveCheck.agree(call, this);
            int nativeColor = color == Mpi.UNDEFINED ? MPI_UNDEFINED : color;
            return deriveAlike(call, MPI_Comm_split(handle(call), nativeColor, key, call.out));
        }
    }

    @Override
    public void close() {
        if (!owned || isClosed() || !ThreadGate.isOpen()) {
            return;
        }
        SendBuffer.detach(SendBuffer.Scope.COMM, _ -> handle);
        Call.close(this, "Comm.close");
    }

    @Override
    protected void retire() {
        forget();
    }

    /** Stops counting it as open. */
    public void forget() {
        HandleCount.freed();
        owner.remove(this);
    }

    @Override
    protected void dispose() {
        try (Call call = Call.enter("Comm.close")) {
            call.check(MPI_Comm_free(call.byReference(handle)));
        }
    }

    @Override
    public String toString() {
        return isNull() ? "Comm.NULL" : "Comm[rank " + rank + " of " + size + (isClosed() ? ", closed]" : "]");
    }

    public long handle(Call call) {
        if (isClosed() || (contended && !admits(call))) {
            throw closed(call.function());
        }
        note(call);
        return handle;
    }

    /** Notes that a call is on this communicator, or on something that was made on it. */
    @SuppressWarnings("ReferenceEquality") // Only to skip the store.
    public void note(Call call) {
        call.communicator = label;
        if ((Observer.CHECKS || Observer.PROFILES) && call.members != members) {
            call.members = members;
        }
    }

    public boolean isOwned() {
        return owned;
    }

    public long intraHandle(Call call) {
        if (inter) {
            throw call.refuse(
                    ErrorClass.COMM, "does not apply to an intercommunicator: intercommMerge makes one group");
        }
        return handle(call);
    }

    long interHandle(Call call) {
        if (!inter && !isClosed()) {
            throw call.refuse(ErrorClass.COMM, "needs an intercommunicator");
        }
        return handle(call);
    }

    /** Checks a rank that must be a real one. */
    public int member(Call call, int given) {
        if (given < 0 || given >= peers(call)) {
            throw call.refuse(ErrorClass.RANK, Ranks.noSuch("rank", given, peers(call)));
        }
        return given;
    }

    /** Returns how many ranks a collective has one block for. */
    public int peers(Call call) {
        long _ = handle(call);
        return peers;
    }

    private void requireOpen(String function) {
        if (isClosed()) {
            throw closed(function);
        }
    }

    private MpiException closed(String function) {
        return new MpiException(
                function,
                ErrorClass.COMM,
                isNull()
                        ? "was called on Comm.NULL: this rank is no member of that communicator, as isNull() tells"
                        : "was called on a communicator that is closed");
    }

    /** Checks a message's destination and tag, for a call that also asks for the handle. Returns the library's rank. */
    public int destination(Call call, int destination, int tag) {
        call.destination = destination;
        call.sendTag = tag;
        if ((destination | tag | (lastReachable - destination) | (tagBound - tag)) >= 0) {
            return destination;
        }
        int peer = peer(call, destination);
        int _ = checkedTag(call, tag);
        return peer;
    }

    private int peer(Call call, int destination) {
        if (destination >= 0 && destination <= lastReachable) {
            return destination;
        }
        if (destination == Mpi.PROC_NULL) {
            return MPI_PROC_NULL;
        }
        throw destination >= 0 && destination < peers(call)
                ? MixedJob.refuse(
                        call, "can lose the first messages on a new intercommunicator", "call barrier on it first")
                : call.refuse(ErrorClass.RANK, Ranks.noSuch("rank", destination, peers(call)));
    }

    /** As {@link #destination}, for a source, which may be the wildcard. */
    public int source(Call call, int source) {
        call.source = source;
        return (source | (lastPlainSource - source)) >= 0 ? source : anySource(call, source);
    }

    private int anySource(Call call, int source) {
        if (size == 1) {
            Parking.expectOwnMessage();
        }
        return source == Mpi.ANY_SOURCE ? MPI_ANY_SOURCE : peer(call, source);
    }

    /** As {@link #destination}, for the root of a collective. */
    public int root(Call call, int root) {
        call.root = root;
        return (root | (peers(call) - 1 - root)) >= 0 ? root : rootOfInter(call, root);
    }

    private int rootOfInter(Call call, int root) {
        if (inter && (root == Mpi.ROOT || root == Mpi.PROC_NULL)) {
            return root == Mpi.ROOT ? MPI_ROOT : MPI_PROC_NULL;
        }
        throw call.refuse(ErrorClass.ROOT, Ranks.noSuch("root", root, peers(call)));
    }

    /** Returns whether this rank is the one that a valid {@code root} names. */
    public boolean isRoot(int root) {
        return root == (inter ? Mpi.ROOT : rank);
    }

    /** Returns whether this rank has a block of its own in a collective with this valid {@code root}. */
    public boolean isLeaf(int root) {
        return root >= 0;
    }

    /** Checks a tag that is not the wildcard. */
    int checkedTag(Call call, int tag) {
        if (tag < 0 || (tag > tagBound && tag > askTagBound(call))) {
            throw call.refuse(
                    ErrorClass.TAG, "was given tag " + Ranks.nameOf(tag) + ", but tags are 0 to " + askTagBound(call));
        }
        return tag;
    }

    public int receiveTag(Call call, int tag) {
        call.receiveTag = tag;
        return (tag | (tagBound - tag)) >= 0 ? tag : tag == Mpi.ANY_TAG ? anyTag(call) : checkedTag(call, tag);
    }

    private int anyTag(Call call) {
        if (plainPartitionReceives.get() > 0) {
            throw call.refuse(
                    ErrorClass.TAG,
                    "cannot take Mpi.ANY_TAG beside a partitioned receive, whose message " + Abi.library()
                            + " would give it: name the tag, or use a duplicate communicator for one of them");
        }
        return MPI_ANY_TAG;
    }

    public int askTagBound(Call call) {
        // Only the world is sure to have the attribute, and a program that uses sessions has no world.
        long holder = JobGuard.hasWorld ? mpi_h.MPI_COMM_WORLD : handle(call);
        if (call.intResult(MPI_Comm_get_attr(holder, MPI_TAG_UB, call.out2, call.out)) != 0) {
            tagBound = Memory.ALL.get(JAVA_INT, call.longAt(call.out2));
        }
        return tagBound;
    }
}
