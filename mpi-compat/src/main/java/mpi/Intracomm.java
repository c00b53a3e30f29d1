package mpi;

import io.gatun.mpi.Mpi;
import io.gatun.mpi.Program;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A communicator of one group. A constructor is collective, and gives a rank that it leaves out a null one. */
public class Intracomm extends Comm {
    Intracomm(Origin origin) {
        super(origin);
    }

    @Override
    public Intracomm clone() {
        return (Intracomm) super.clone();
    }

    @Override
    public Intracomm dup() throws MPIException {
        return new Intracomm(duplicate());
    }

    @Override
    public Intracomm iDup() throws MPIException {
        return new Intracomm(startDuplicate());
    }

    @Override
    public Intracomm dupWithInfo(Info info) throws MPIException {
        return new Intracomm(duplicate(info));
    }

    /** Returns the ranks with the same colour, ordered by key. {@link MPI#UNDEFINED} leaves a rank out. */
    public final Intracomm split(int colour, int key) throws MPIException {
        return new Intracomm(derive(() -> core().split(Ranks.color(colour), key)));
    }

    /** As {@link #split}, by {@link Comm#TYPE_SHARED} or {@link MPI#UNDEFINED}. */
    public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
        if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
            throw errors.raise(
                    new Refusal(MPI.ERR_ARG, "splitType takes Comm.TYPE_SHARED or MPI.UNDEFINED, not " + splitType));
        }
        return new Intracomm(
                derive(() -> core().splitShared(splitType == TYPE_SHARED ? key : Mpi.UNDEFINED, info.core())));
    }

    /** Returns the communicator of a group. */
    public final Intracomm create(Group group) throws MPIException {
        return new Intracomm(derive(() -> core().create(group.core())));
    }

    /** As {@link #create}, but only the group's members take part. */
    public final Intracomm createGroup(Group group, int tag) throws MPIException {
        return new Intracomm(derive(() -> core().createGroup(group.core(), tag)));
    }

    /** Returns a grid. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        return new CartComm(derive(() -> core().cartCreate(dims, Adjacency.first(dims.length, periods), reorder)));
    }

    /** Returns a graph. {@code index} has the running total of each node's edges. */
    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        return new GraphComm(derive(() -> core().graphCreate(Adjacency.byIndex(index, edges), reorder)));
    }

    /** Returns a weighted graph, of which any rank gives any edges. */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder)
            throws MPIException {
        return new GraphComm(derive(() -> core().distGraphCreate(
                        sources,
                        Adjacency.byDegree(sources.length, degrees, destinations),
                        Adjacency.byDegree(sources.length, degrees, weights),
                        info.core(),
                        reorder)));
    }

    /** The same, without weights. */
    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return new GraphComm(derive(() -> core().distGraphCreate(
                        sources,
                        Adjacency.byDegree(sources.length, degrees, destinations),
                        null,
                        info.core(),
                        reorder)));
    }

    /** Returns a weighted graph, of which each rank gives its own edges. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources, int[] sourceWeights, int[] destinations, int[] destWeights, Info info, boolean reorder)
            throws MPIException {
        return new GraphComm(derive(() -> core().distGraphCreateAdjacent(
                        sources,
                        Adjacency.first(sources.length, sourceWeights),
                        destinations,
                        Adjacency.first(destinations.length, destWeights),
                        info.core(),
                        reorder)));
    }

    /** The same, without weights. */
    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return new GraphComm(
                derive(() -> core().distGraphCreateAdjacent(sources, null, destinations, null, info.core(), reorder)));
    }

    /** Combines the data of ranks 0 to this one. */
    public final void scan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        errors.run(() -> Reductions.scan(core(), Form.BLOCKING, sendbuf, recvbuf, count, type, op));
    }

    /** Starts {@link #scan(Object, Object, int, Datatype, Op)}. */
    public final Request iScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return errors.start(
                sendbuf, recvbuf, () -> Reductions.scan(core(), Form.NONBLOCKING, sendbuf, recvbuf, count, type, op));
    }

    /** The same, in place. */
    public final void scan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        errors.run(() -> Reductions.scan(core(), Form.BLOCKING, null, buf, count, type, op));
    }

    /** Starts {@link #scan(Object, int, Datatype, Op)}. */
    public final Request iScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return errors.start(buf, null, () -> Reductions.scan(core(), Form.NONBLOCKING, null, buf, count, type, op));
    }

    /** Combines the data of the ranks below this one. */
    public final void exScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        errors.run(() -> Reductions.exScan(core(), Form.BLOCKING, sendbuf, recvbuf, count, type, op));
    }

    /** Starts {@link #exScan(Object, Object, int, Datatype, Op)}. */
    public final Request iExScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return errors.start(
                sendbuf, recvbuf, () -> Reductions.exScan(core(), Form.NONBLOCKING, sendbuf, recvbuf, count, type, op));
    }

    /** The same, in place. */
    public final void exScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        errors.run(() -> Reductions.exScan(core(), Form.BLOCKING, null, buf, count, type, op));
    }

    /** Starts {@link #exScan(Object, int, Datatype, Op)}. */
    public final Request iExScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return errors.start(buf, null, () -> Reductions.exScan(core(), Form.NONBLOCKING, null, buf, count, type, op));
    }

    /** Opens a port for {@link #accept(String, int)}, and returns its name. */
    public static String openPort() throws MPIException {
        return openPort(MPI.INFO_NULL);
    }

    /** The same, with hints. */
    public static String openPort(Info info) throws MPIException {
        return ErrorScope.global().get(() -> Core.running().openPort(info.core()));
    }

    /** Closes a port. */
    public static void closePort(String name) throws MPIException {
        ErrorScope.global().run(() -> Core.running().closePort(name));
    }

    /** Waits for a job to connect to the root's port. */
    public final Intercomm accept(@Nullable String port, int root) throws MPIException {
        return accept(port, MPI.INFO_NULL, root);
    }

    /** The same, with hints. */
    public final Intercomm accept(@Nullable String port, Info info, int root) throws MPIException {
        return new Intercomm(derive(() -> core().accept(Objects.toString(port, ""), root, info.core())));
    }

    /** Connects to the port that the root names. */
    public final Intercomm connect(@Nullable String port, int root) throws MPIException {
        return connect(port, MPI.INFO_NULL, root);
    }

    /** The same, with hints. */
    public final Intercomm connect(@Nullable String port, Info info, int root) throws MPIException {
        return new Intercomm(derive(() -> core().connect(Objects.toString(port, ""), root, info.core())));
    }

    /** Lets others find a port by the name of a service. */
    public static void publishName(String service, String port) throws MPIException {
        publishName(service, MPI.INFO_NULL, port);
    }

    /** The same, with hints. */
    public static void publishName(String service, Info info, String port) throws MPIException {
        ErrorScope.global().run(() -> Core.running().publishName(service, port, info.core()));
    }

    /** Withdraws a service. */
    public static void unpublishName(String service, String port) throws MPIException {
        unpublishName(service, MPI.INFO_NULL, port);
    }

    /** The same, with hints. */
    public static void unpublishName(String service, Info info, String port) throws MPIException {
        ErrorScope.global().run(() -> Core.running().unpublishName(service, port, info.core()));
    }

    /** Returns the port of a service. */
    public static String lookupName(String service) throws MPIException {
        return lookupName(service, MPI.INFO_NULL);
    }

    /** The same, with hints. */
    public static String lookupName(String service, Info info) throws MPIException {
        return ErrorScope.global().get(() -> Core.running().lookupName(service, info.core()));
    }

    /** Starts the root's program. It starts all the processes or fails, so each of the codes is {@link MPI#SUCCESS}. */
    public final Intercomm spawn(
            String command, String @Nullable [] argv, int maxprocs, Info info, int root, int @Nullable [] errcodes)
            throws MPIException {
        return spawnMultiple(
                new String[] {command},
                argv == null ? null : new String[][] {argv},
                new int[] {maxprocs},
                new Info[] {info},
                root,
                errcodes);
    }

    /** As {@link #spawn}, for several programs that share one world. */
    public final Intercomm spawnMultiple(
            String[] commands,
            String @Nullable [][] argv,
            int[] maxprocs,
            Info[] info,
            int root,
            int @Nullable [] errcodes)
            throws MPIException {
        Program[] programs = errors.get(() -> IntStream.range(0, core().rank() == root ? commands.length : 0)
                .mapToObj(i -> new Program(
                        maxprocs[i],
                        Stream.concat(
                                        Stream.of(commands[i]),
                                        argv == null ? Stream.<String>empty() : Arrays.stream(argv[i]))
                                .toList(),
                        info[i].core()))
                .toArray(Program[]::new));
        Intercomm children = new Intercomm(derive(() -> core().spawn(root, programs)));
        if (errcodes != null) {
            Arrays.fill(errcodes, 0, Math.min(errcodes.length, children.getRemoteSize()), MPI.SUCCESS);
        }
        return children;
    }
}
