package mpi;

import java.util.Arrays;
import java.util.function.Supplier;

/** An ordered set of processes. No method communicates. */
public final class Group implements Freeable {
    private final io.gatun.mpi.Group core;
    private boolean isNull;

    Group(io.gatun.mpi.Group core) {
        this.core = core;
    }

    private static Group make(Supplier<io.gatun.mpi.Group> constructor) throws MPIException {
        return new Group(ErrorScope.global().get(constructor));
    }

    io.gatun.mpi.Group core() {
        if (isNull) {
            throw new Refusal(MPI.ERR_GROUP, "the group has been freed");
        }
        return core;
    }

    static int number(io.gatun.mpi.Comparison comparison) {
        return switch (comparison) {
            case IDENT -> MPI.IDENT;
            case CONGRUENT -> MPI.CONGRUENT;
            case SIMILAR -> MPI.SIMILAR;
            case UNEQUAL -> MPI.UNEQUAL;
        };
    }

    /** Returns the number of members. */
    public int getSize() throws MPIException {
        return ErrorScope.global().get(this::core).size();
    }

    /** Returns this process's rank, or {@link MPI#UNDEFINED} if it is no member. */
    public int getRank() throws MPIException {
        return Ranks.back(ErrorScope.global().get(this::core).rank());
    }

    @Override
    public void free() throws MPIException {
        ErrorScope.global().run(() -> core().close());
        isNull = true;
    }

    /** Returns whether the group has been freed. */
    public boolean isNull() {
        return isNull;
    }

    /** Returns the ranks in the second group of some members of the first, or {@link MPI#UNDEFINED}. */
    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
        int[] given = Arrays.stream(ranks1).map(Ranks::destination).toArray();
        int[] found = ErrorScope.global().get(() -> group1.core().translateRanks(group2.core(), given));
        return Arrays.stream(found).map(Ranks::back).toArray();
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Group group1, Group group2) throws MPIException {
        return number(ErrorScope.global().get(() -> group1.core().compare(group2.core())));
    }

    /** Returns the members of the first, and then the others of the second. */
    public static Group union(Group group1, Group group2) throws MPIException {
        return make(() -> group1.core().union(group2.core()));
    }

    /** Returns the members of the first that are in the second. */
    public static Group intersection(Group group1, Group group2) throws MPIException {
        return make(() -> group1.core().intersection(group2.core()));
    }

    /** Returns the members of the first that are not in the second. */
    public static Group difference(Group group1, Group group2) throws MPIException {
        return make(() -> group1.core().difference(group2.core()));
    }

    /** Returns the members with these ranks, in this order. */
    public Group incl(int[] ranks) throws MPIException {
        return make(() -> core().incl(ranks));
    }

    /** Returns the members but those with these ranks. */
    public Group excl(int[] ranks) throws MPIException {
        return make(() -> core().excl(ranks));
    }

    /** As {@link #incl}, for ranges, each of a first rank, a last rank and a stride. */
    public Group rangeIncl(int[][] ranges) throws MPIException {
        return make(() -> core().rangeIncl(ranges(ranges)));
    }

    /** As {@link #excl}, for ranges. */
    public Group rangeExcl(int[][] ranges) throws MPIException {
        return make(() -> core().rangeExcl(ranges(ranges)));
    }

    private static io.gatun.mpi.Group.Range[] ranges(int[][] triples) {
        return Arrays.stream(triples)
                .map(triple -> new io.gatun.mpi.Group.Range(triple[0], triple[1], triple[2]))
                .toArray(io.gatun.mpi.Group.Range[]::new);
    }
}
