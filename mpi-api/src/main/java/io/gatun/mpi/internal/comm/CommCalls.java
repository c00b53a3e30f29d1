package io.gatun.mpi.internal.comm;

import static io.gatun.mpi.raw.mpi_h.MPI_COMM_TYPE_HW_GUIDED;
import static io.gatun.mpi.raw.mpi_h.MPI_COMM_TYPE_HW_UNGUIDED;
import static io.gatun.mpi.raw.mpi_h.MPI_COMM_TYPE_RESOURCE_GUIDED;
import static io.gatun.mpi.raw.mpi_h.MPI_COMM_TYPE_SHARED;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_compare;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_create;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_create_group;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_dup_with_info;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_get_info;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_group;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_idup;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_idup_with_info;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_remote_group;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_set_info;
import static io.gatun.mpi.raw.mpi_h.MPI_Comm_split_type;
import static io.gatun.mpi.raw.mpi_h.MPI_Intercomm_create;
import static io.gatun.mpi.raw.mpi_h.MPI_Intercomm_merge;
import static io.gatun.mpi.raw.mpi_h.MPI_UNDEFINED;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_CORE;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_HWTHREAD;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_L1CACHE;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_L2CACHE;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_L3CACHE;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_NUMA;
import static io.gatun.mpi.raw.mpi_h.OMPI_COMM_TYPE_SOCKET;

import io.gatun.loader.MpiAbi;
import io.gatun.mpi.Comparison;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Hardware;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Request;
import io.gatun.mpi.internal.call.Call;
import io.gatun.mpi.internal.defects.Defect;
import io.gatun.mpi.internal.frame.Errors;
import io.gatun.mpi.internal.frame.Infos;
import io.gatun.mpi.raw.Abi;
import io.gatun.mpi.raw.Form;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** Makes and compares communicators. */
public final class CommCalls {
    private CommCalls() {}

    public static ProcessGroup group(Communicator comm) {
        try (Call call = Call.enter("group")) {
            return ProcessGroup.adopt(call, MPI_Comm_group(comm.handle(call), call.out), comm.owner);
        }
    }

    public static ProcessGroup remoteGroup(Communicator comm) {
        try (Call call = Call.enter("remoteGroup")) {
            return ProcessGroup.adopt(call, MPI_Comm_remote_group(comm.interHandle(call), call.out), comm.owner);
        }
    }

    public static Comparison compare(Communicator comm, Communicator other) {
        try (Call call = Call.enter("compare")) {
            return ProcessGroup.comparison(
                    call.intResult(MPI_Comm_compare(comm.handle(call), other.handle(call), call.out)));
        }
    }

    public static Map<String, String> info(Communicator comm) {
        try (Call call = Call.enter("info")) {
            return Infos.take(call, MPI_Comm_get_info(comm.handle(call), call.out));
        }
    }

    public static void setInfo(Communicator comm, Map<String, String> info) {
        try (Call call = Call.enter("setInfo", Form.BLOCKING)) {
            long hints = Infos.nonNull(call, info);
            CollectiveCheck.agree(call, comm);
            call.check(MPI_Comm_set_info(comm.handle(call), hints));
        }
    }

    public static Communicator dup(Communicator comm, Map<String, String> info) {
        try (Call call = Call.enter("dup", Form.BLOCKING)) {
            long hints = Infos.nonNull(call, info);
            CollectiveCheck.agree(call, comm);
            return comm.deriveAlike(call, MPI_Comm_dup_with_info(comm.handle(call), hints, call.out));
        }
    }

    public static Request iDup(Communicator comm, Map<String, String> info, Consumer<Communicator> done) {
        try (Call call = Call.enter("dup", Form.NONBLOCKING)) {
            long handle = comm.handle(call);
            if (comm.isInter() && Defect.NEW_INTERCOMM_LOSES_MESSAGES.isPresent()) {
                throw call.refuse(
                        ErrorClass.UNSUPPORTED_OPERATION,
                        "cannot duplicate an intercommunicator, as " + Abi.library()
                                + " could lose its first messages: use dup");
            }
            long hints = Infos.of(call, info);
            MemorySegment made = call.keep(Long.BYTES);
            CollectiveCheck.agree(call, comm);
            int code = info.isEmpty()
                    ? MPI_Comm_idup(handle, made.address(), call.request)
                    : MPI_Comm_idup_with_info(handle, hints, made.address(), call.request);
            return call.finishWith(
                    code,
                    done,
                    completing -> Communicator.adopt(completing, Abi.getHandle(made, 0), comm.owner, comm.mixed));
        }
    }

    public static Communicator create(Communicator comm, ProcessGroup group) {
        try (Call call = Call.enter("create", Form.BLOCKING)) {
            long members = subgroup(comm, call, group);
            CollectiveCheck.agree(call, comm);
            return comm.deriveAlike(call, MPI_Comm_create(comm.handle(call), members, call.out));
        }
    }

    public static Communicator createGroup(Communicator comm, ProcessGroup group, int tag) {
        try (Call call = Call.enter("createGroup", Form.BLOCKING)) {
            long handle = comm.intraHandle(call);
            long members = subgroup(comm, call, group);
            int checked = comm.checkedTag(call, tag);
            return group.rank() == Mpi.UNDEFINED
                    ? Communicator.NULL
                    : comm.derive(call, MPI_Comm_create_group(handle, members, checked, call.out));
        }
    }

    public static Communicator splitShared(Communicator comm, int key, Map<String, String> info) {
        try (Call call = Call.enter("splitShared", Form.BLOCKING)) {
            return splitType(comm, call, MPI_COMM_TYPE_SHARED, key, info);
        }
    }

    public static Communicator splitByHardware(Communicator comm, Hardware part, int key) {
        try (Call call = Call.enter("splitByHardware", Form.BLOCKING)) {
            return Abi.KIND == MpiAbi.OPEN_MPI
                    ? splitType(comm, call, openMpiType(part), key, Map.of())
                    : splitType(
                            comm,
                            call,
                            MPI_COMM_TYPE_HW_GUIDED,
                            key,
                            Map.of("mpi_hw_resource_type", resourceType(part)));
        }
    }

    public static Communicator splitByHardware(Communicator comm, int key) {
        try (Call call = Call.enter("splitByHardware", Form.BLOCKING)) {
            return splitType(comm, call, MPI_COMM_TYPE_HW_UNGUIDED, key, Map.of());
        }
    }

    public static Communicator splitByResource(Communicator comm, int key, Map<String, String> info) {
        try (Call call = Call.enter("splitByResource", Form.BLOCKING)) {
            int type = info.containsKey("mpi_pset_name") ? MPI_COMM_TYPE_RESOURCE_GUIDED : MPI_COMM_TYPE_HW_GUIDED;
            return splitType(comm, call, type, key, info);
        }
    }

    public static Communicator intercommCreate(
            Communicator comm, int localLeader, Communicator bridge, int remoteLeader, int tag) {
        try (Call call = Call.enter("intercommCreate", Form.BLOCKING)) {
            long handle = comm.intraHandle(call);
            boolean leads = comm.root(call, localLeader) == comm.rank();
            long peer = leads ? bridge.handle(call) : handle;
            int remote = leads ? bridge.member(call, remoteLeader) : 0;
            int checked = leads ? bridge.checkedTag(call, tag) : Math.clamp(tag, 0, Communicator.tagBound);
            CollectiveCheck.agree(call, comm);
            boolean mixed = OwnCollectives.isMixedOr(call, comm, leads && bridge.mixed);
            Communicator made = comm.derive(
                    call, MPI_Intercomm_create(handle, localLeader, peer, remote, checked, call.out), mixed);
            made.awaitCreation(call, made);
            return made;
        }
    }

    public static Communicator intercommMerge(Communicator comm, boolean high) {
        try (Call call = Call.enter("intercommMerge", Form.BLOCKING)) {
            long handle = comm.interHandle(call);
            CollectiveCheck.agree(call, comm);
            return comm.derive(call, MPI_Intercomm_merge(handle, high ? 1 : 0, call.out));
        }
    }

    private static Communicator splitType(Communicator comm, Call call, int type, int key, Map<String, String> info) {
        long handle = comm.intraHandle(call);
        if (type == Abi.ABSENT_INT) {
            throw info.containsKey("mpi_pset_name")
                    ? Errors.lacking("MPI_COMM_TYPE_RESOURCE_GUIDED", "4.1")
                    : Errors.lacking("splitting by hardware resource", "4.0");
        }
        long hints = Infos.of(call, info);
        CollectiveCheck.agree(call, comm);
        int kind = key == Mpi.UNDEFINED ? MPI_UNDEFINED : type;
        return comm.derive(call, MPI_Comm_split_type(handle, kind, key, hints, call.out));
    }

    private static long subgroup(Communicator comm, Call call, ProcessGroup group) {
        try (ProcessGroup whole = group(comm)) {
            int[] _ = group.ranksIn(call, whole, "communicator");
            return group.handle(call);
        }
    }

    /** Returns Open MPI's own split type, which it had before the standard had any. */
    private static int openMpiType(Hardware part) {
        return switch (part) {
            case PACKAGE -> OMPI_COMM_TYPE_SOCKET;
            case NUMA -> OMPI_COMM_TYPE_NUMA;
            case L3CACHE -> OMPI_COMM_TYPE_L3CACHE;
            case L2CACHE -> OMPI_COMM_TYPE_L2CACHE;
            case L1CACHE -> OMPI_COMM_TYPE_L1CACHE;
            case CORE -> OMPI_COMM_TYPE_CORE;
            case HWTHREAD -> OMPI_COMM_TYPE_HWTHREAD;
        };
    }

    /** Returns the value of {@code mpi_hw_resource_type} in the MPICH family. */
    private static String resourceType(Hardware part) {
        return part == Hardware.NUMA ? "numanode" : part.name().toLowerCase(Locale.ROOT);
    }
}
