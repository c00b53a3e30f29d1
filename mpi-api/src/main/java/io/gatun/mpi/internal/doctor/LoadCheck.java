package io.gatun.mpi.internal.doctor;

import io.gatun.loader.Finding;
import io.gatun.loader.LoadException;
import io.gatun.loader.internal.library.MpiLoader;
import io.gatun.loader.internal.library.SlowSettings;
import io.gatun.loader.internal.library.Warnings;
import io.gatun.loader.internal.placement.Hwloc;
import io.gatun.loader.internal.placement.Placement;
import io.gatun.loader.internal.placement.Ranges;
import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.Op;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.comm.MixedJob;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Looks for what would make this rank silently slow, right after MPI has started. A node with no RDMA card pays for a
 * look at the environment and two system calls.
 */
public final class LoadCheck {
    private LoadCheck() {}

    /** Tells of what can make init itself fail, with no better word than "I/O error". */
    public static void beforeInit() {
        Finding limit = Node.THIS.lockedMemoryFinding().orElse(null);
        if (limit != null) {
            Warnings.report(limit);
        }
    }

    public static List<Finding> run(Mpi mpi) {
        List<Finding> findings = new ArrayList<>(SlowSettings.in(System.getenv()));
        if (Node.THIS.hasActivePort()) {
            findings.addAll(network(mpi).findings());
        }
        for (Finding finding : findings) {
            Warnings.report(finding);
        }
        Placement requested = Placement.requested();
        if (requested != null && !MixedJob.inLaunch()) {
            Finding fault = verify(mpi, requested).orElse(null);
            if (fault != null) {
                findings.add(fault);
            }
        }
        return List.copyOf(findings);
    }

    public static Network network(Mpi mpi) {
        try (Call _ = Call.enter("require")) {
            return Network.of(MpiLoader.load(), Node.THIS, mpi.threadLevel() == ThreadLevel.MULTIPLE);
        }
    }

    public static void require(Mpi mpi, String... requirements) {
        Network network = network(mpi);
        List<String> unmet = new ArrayList<>();
        for (String requirement : requirements) {
            network.unmet(requirement).ifPresent(why -> unmet.add(requirement + ": " + why));
        }
        if (!unmet.isEmpty()) {
            throw new MpiException("require", ErrorClass.OTHER, "is not met for " + String.join("\nnor for ", unmet));
        }
    }

    static Finding noHwloc(LoadException cause, Finding.Severity severity) {
        return new Finding(
                "no-hwloc",
                severity,
                "The ranks' placement cannot be checked.",
                String.valueOf(cause.getMessage()).lines().findFirst().orElse(""),
                "apt install libhwloc15  # or dnf install hwloc-libs, or module load hwloc");
    }

    /** Stops the job, before any of the program runs, if the launcher ignored the request. It is collective. */
    private static Optional<Finding> verify(Mpi mpi, Placement requested) {
        Comm world = mpi.world();
        Optional<Finding> fault = Optional.empty();
        try (Comm host = StringExchange.splitByHost(world, mpi.processorName())) {
            List<List<String>> all =
                    StringExchange.allGather(host, List.of(Integer.toString(world.rank()), Ranges.affinity()));
            if (host.rank() == 0) {
                SortedMap<Integer, BitSet> ranks = new TreeMap<>();
                for (List<String> rank : all) {
                    ranks.put(Integer.parseInt(rank.get(0)), Ranges.parse(rank.get(1)));
                }
                try {
                    fault = requested.verify(Hwloc.topology(mpi.library().path()), ranks);
                } catch (LoadException e) {
                    fault = Optional.of(noHwloc(e, Finding.Severity.ERROR));
                }
            }
        }
        int teller = world.allReduce(fault.isPresent() ? world.rank() : world.size(), Op.MIN);
        if (teller < world.size() && !Warnings.isMuted()) {
            if (teller == world.rank()) {
                System.err.println(
                        "gatun: error: on " + mpi.processorName() + ": " + Warnings.text(fault.orElseThrow()));
            }
            world.barrier();
            mpi.finish();
            System.exit(1);
        }
        return fault;
    }
}
