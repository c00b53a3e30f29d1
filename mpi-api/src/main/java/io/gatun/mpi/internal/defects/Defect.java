package io.gatun.mpi.internal.defects;

import static io.gatun.mpi.internal.defects.Vendor.INTEL;
import static io.gatun.mpi.internal.defects.Vendor.MPICH;
import static io.gatun.mpi.internal.defects.Vendor.MVAPICH;
import static io.gatun.mpi.internal.defects.Vendor.OPEN_MPI;
import static io.gatun.mpi.internal.defects.Vendor.UNKNOWN;

import io.gatun.mpi.raw.Abi;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/**
 * The table of the libraries' own bugs. It goes by vendor and version alone, so all ranks take the same way.
 *
 * <p>A defect stays listed for newer releases until one is seen to be free of it. One that gives wrong data is assumed
 * of an unknown vendor too, if its workaround is plain MPI.
 */
public enum Defect {
    // Datatypes and collectives.
    /**
     * A struct without gaps is walked member by member, hundreds of times slower than a copy, and a message to it fails
     * if one of its fragments ends inside a member.
     */
    WALKS_GAPLESS_STRUCTS(MPICH.all(), INTEL.all()),
    /** A type of many short pieces is walked several times slower than a loop copies them. */
    WALKS_PIECES_SLOWLY(MPICH.all(), INTEL.all()),
    /** A stride of -1 byte is read as "the type's extent", and runs forwards out of the buffer. */
    MISREADS_STRIDE_OF_MINUS_ONE(OPEN_MPI.all(), UNKNOWN.all()),
    /** The distance between complex numbers is rounded down to a multiple of their size. */
    ROUNDS_COMPLEX_STRIDES(OPEN_MPI.from("5")),
    /** Where a fragment of the data ends, values that are no multiple of their size apart are taken from the wrong place. */
    MISPACKS_UNALIGNED_VALUES(OPEN_MPI.from("5"), UNKNOWN.all()),
    /** On an intercommunicator, a nonblocking or persistent bcast from any root but 0 delivers the wrong data. */
    INTER_BCAST_MISPLACES(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** An {@code alltoallw} in place moves the wrong data, or fails. */
    ALLTOALLW_IN_PLACE_FAILS(OPEN_MPI.all(), MPICH.before("5"), INTEL.all(), UNKNOWN.all()),
    /** A nonblocking {@code alltoallv} in place with an empty block overwrites another block before it has left. */
    ALLTOALLV_IN_PLACE_OVERWRITES(OPEN_MPI.all(), UNKNOWN.all()),
    /** On an intercommunicator, a rank with no data skips a nonblocking bcast or reduce, and falls out of step. */
    SKIPS_EMPTY_COLLECTIVES(OPEN_MPI.all(), MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** Persistent gathers and scatters of equal blocks move the wrong data. */
    PERSISTENT_GATHER_MISPLACES(MPICH.before("5"), INTEL.all(), UNKNOWN.all()),
    /** On one rank, an {@code allgatherv} puts the block at the start of the buffer, whatever its displacement. */
    LONE_GATHER_IGNORES_DISPLACEMENT(MPICH.before("5"), UNKNOWN.all()),
    /** A large {@code allgatherv} is cut up by the extent of the receive type, so ranks must not differ in that. */
    GATHER_CUTS_BY_EXTENT(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** A large reduce in place crashes at any root but 0. */
    REDUCE_IN_PLACE_CRASHES(MPICH.before("5"), INTEL.all(), UNKNOWN.all()),
    /** The minimum and maximum of unsigned integers are taken as if they were signed. */
    COMPARES_AS_SIGNED(MPICH.before("5"), UNKNOWN.all()),
    /** Vector code saturates sums of 8 and 16 bits, while the scalar code, for the tail, wraps them. */
    SATURATES_SUMS(OPEN_MPI.all(), UNKNOWN.all()),

    // Topologies.
    /** {@code MPI_Dist_graph_create} never returns on a rank that gives one of its own edges. */
    OWN_EDGE_HANGS(MVAPICH.all()),
    /** A neighbourhood collective does nothing, or fails, unless a side with no neighbours has the other's count. */
    NEIGHBORS_NEED_BOTH_COUNTS(OPEN_MPI.all(), UNKNOWN.all()),
    /** Several blocks for one neighbour may arrive in each other's places. Which calls do so is tried at run time. */
    MISPLACES_REPEATED_NEIGHBORS(OPEN_MPI.all(), MPICH.all(), INTEL.all(), UNKNOWN.all()),

    // Messages.
    /** On one node, the kernel copies a message without gaps, which is slow for data that has just been written. */
    COPIES_FRESH_DATA_SLOWLY(OPEN_MPI.all()),
    /** {@code MPI_Waitall} never returns if one of its requests failed before the call. */
    WAIT_ALL_HANGS(OPEN_MPI.before("5")),
    /** On a communicator of one rank, a wait never sees the message that another thread sends meanwhile. */
    WAIT_MISSES_OWN_MESSAGE(MPICH.before("5")),
    /** Started again, a persistent buffered send of a large message reads the copy that it has freed. */
    RESENDS_FROM_FREED_BUFFER(OPEN_MPI.all(), UNKNOWN.all()),
    /** On one node, a message is lost if it reaches a rank that is still making its intercommunicator. */
    NEW_INTERCOMM_LOSES_MESSAGES(INTEL.all()),
    /** A partitioned message waits until every rank of the world has made one. */
    PARTITIONS_NEED_THE_WORLD(OPEN_MPI.from("5")),

    // Windows.
    /** Over UCX, the request of a put or get with gaps on either side completes before the data has moved. */
    ACCESS_REQUEST_ENDS_EARLY(MPICH.all(), UNKNOWN.all()),
    /** Waiting for an access's request crashes if the library has used its memory for a persistent collective. */
    ACCESS_REQUEST_CRASHES(INTEL.all()),
    /** Over UCX, a put that completes at once makes a local flush forget the accesses before it. */
    LOCAL_FLUSH_FORGETS(MPICH.all(), UNKNOWN.all()),
    /**
     * No bug, and so only of the releases whose source has been read: on shared memory an access is done when its call
     * returns, a put or get is one copy, and a flush is a memory barrier.
     */
    SHARED_ACCESS_IS_A_COPY(OPEN_MPI.before("6")),
    /** A flush of all targets leaves out those that were locked one by one. */
    FLUSH_ALL_SKIPS_LOCKS(OPEN_MPI.all(), UNKNOWN.all()),
    /** Outside shared memory, an accumulation takes a pair's size for its extent. */
    ACCUMULATES_PAIRS_UNPADDED(OPEN_MPI.all(), INTEL.all(), UNKNOWN.all()),
    /** Outside shared memory, a fetch of padded pairs is wrong after its first packet, of some 16 KiB. */
    FETCHES_PAIRS_ACROSS_PACKETS(MPICH.all()),
    /** Its rdma component's atomics on ints and longs skip logical operations, and compare unsigned as signed. */
    ATOMICS_MISCOMPUTE(OPEN_MPI.all()),
    /** Those atomics get bitwise operations on longs wrong. */
    ATOMICS_MISCOMPUTE_BITS(OPEN_MPI.from("5")),
    /** Those atomics fetch from the wrong address, unless the call has predefined types and at most 4 KiB. */
    ATOMICS_MISFETCH(OPEN_MPI.before("5")),
    /** Those atomics add a complex of floats as if it were a long. */
    ATOMICS_TAKE_COMPLEX(OPEN_MPI.before("5")),
    /** Data of mixed types is misplaced at the target once a packet ends inside one of its values. */
    MISPLACES_ACROSS_PACKETS(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** Past 64 KiB, a local copy from spaced elements that have no gaps inside them loses the end of the last. */
    LOCAL_COPY_LOSES_TAIL(OPEN_MPI.all(), UNKNOWN.all()),
    /** The start of each part of a window is rounded down to 16 bytes, which puts data at the wrong address. */
    ROUNDS_WINDOWS(MPICH.before("5")),
    /** Over UCX, finalize aborts if a window has not been freed. */
    OPEN_WINDOW_ABORTS(MPICH.before("5")),
    /** Among the ranks of one node, a compare-and-swap crashes unless the window is a shared one. */
    SWAP_CRASHES(OPEN_MPI.before("5")),

    // Files.
    /** A write through a view puts back the holes that it read, under a lock that a write without holes ignores. */
    SIEVING_LOSES_WRITES(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** A collective write puts back the holes that it read, with no lock. */
    TWO_PHASE_LOSES_WRITES(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** The writers of one collective write put back each other's stretches as they were, unless sieving is off. */
    AGGREGATORS_LOSE_WRITES(OPEN_MPI.all()),
    /** A write through a view that fails keeps its lock, for which the other ranks then wait. */
    FAILED_WRITE_KEEPS_LOCK(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** On a full disk, collective and nonblocking writes hang or claim success. */
    HIDES_FULL_DISK(OPEN_MPI.all(), MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** A collective read ends at the end of the piece that starts last, though another rank's may reach further. */
    OVERLAPPING_READS_END_EARLY(OPEN_MPI.before("4.1.5"), UNKNOWN.all()),
    /** A read through a view claims a full count past the end of the file, even if it is blocking and independent. */
    VIEW_READS_PAST_END(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** A nonblocking read that reaches past the end of the file tries again for ever. */
    NONBLOCKING_READ_PAST_END_HANGS(OPEN_MPI.all(), UNKNOWN.all()),
    /** A nonblocking collective access takes a step only when it is tested: one hangs, and two mix their data up. */
    NONBLOCKING_COLLECTIVES_MISMATCH(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** A split collective is a nonblocking independent access, so it merges nothing, and has the defects of one. */
    SPLITS_AS_NONBLOCKING(OPEN_MPI.all(), UNKNOWN.all()),
    /** Preallocating reads and writes at the first rank's pointer, through its view, and so leaves stray bytes. */
    PREALLOCATES_STRAY_BYTES(OPEN_MPI.all(), UNKNOWN.all()),
    /** The shared pointer is kept under the file's name, so that two files, or two handles of one, can share it. */
    POINTER_GOES_BY_NAME(OPEN_MPI.all(), UNKNOWN.all()),
    /** The shared pointer's hidden file is named for the second in which the file was opened, so handles share it. */
    POINTER_GOES_BY_TIME(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** If the hidden file of the shared pointer cannot be written, moving the pointer aborts the job. */
    POINTER_FAILURE_ABORTS(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** In a sequential file, asking for the shared pointer fails, or claims success and gives nothing. */
    HIDES_SEQUENTIAL_POINTER(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** Atomic mode changes nothing. */
    IGNORES_ATOMIC_MODE(OPEN_MPI.before("5")),
    /** A read counts a file type's elementary types in an int, and so goes to the wrong place or divides by zero. */
    COUNTS_VIEW_IN_INT(MPICH.before("5"), INTEL.all()),
    /** What comes before a colon in a path is read as the kind of file system. */
    COLON_NAMES_FILE_SYSTEM(MPICH.all(), INTEL.all()),
    /** A file's path is added to in a buffer of 256 bytes, which it overruns. */
    OVERRUNS_PATHS(OPEN_MPI.before("5.0.10")),

    // Jobs.
    /** Every poll calls {@code sched_yield}, which takes several times as long as a small message. No setting stops it. */
    YIELDS_AT_EVERY_POLL(MPICH.from("5")),
    /** Finalize hangs or crashes while communicators to other jobs are open. */
    CONNECTED_FINALIZE_HANGS(OPEN_MPI.all()),
    /** Finalize waits for ever for a rank that has died. */
    FINALIZE_AWAITS_THE_DEAD(OPEN_MPI.from("5")),
    /** Once it is told to end, the launcher passes on nothing more that the ranks print. */
    LAUNCHER_DROPS_LAST_WORDS(OPEN_MPI.from("5")),
    /** The launcher's protocol loses a spawned program's arguments if they are empty or long, or hold a space. */
    SPAWN_MANGLES_ARGUMENTS(MPICH.all(), INTEL.all(), UNKNOWN.all()),
    /** Disconnecting a communicator never returns if a receive on it used a matched probe. */
    DISCONNECT_HANGS(INTEL.all());

    @SuppressWarnings("ImmutableEnumChecker") // It is never written or handed out.
    private final Releases[] affected;

    Defect(Releases... affected) {
        this.affected = affected;
    }

    /** Returns the defects of a library, given its vendor and version as the loader reports them. */
    static Set<Defect> of(String vendor, String version) {
        Set<Defect> defects = EnumSet.noneOf(Defect.class);
        for (Defect defect : values()) {
            if (Releases.include(defect.affected, vendor, version)) {
                defects.add(defect);
            }
        }
        return defects;
    }

    /** Returns the variables that step around it, to be set before MPI starts unless the user has. */
    public Map<String, String> environment() {
        return this == AGGREGATORS_LOSE_WRITES ? Map.of("OMPI_MCA_fbtl_posix_write_datasieving", "0") : Map.of();
    }

    /** Returns whether the loaded library has it. */
    public boolean isPresent() {
        return Loaded.DEFECTS.contains(this);
    }

    private static final class Loaded {
        static final Set<Defect> DEFECTS =
                of(Abi.library().vendor(), Abi.library().version());
    }
}
