package io.gatun.tests.chapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gatun.loader.MpiAbi;
import io.gatun.mpi.AttributeKey;
import io.gatun.mpi.Attributes;
import io.gatun.mpi.Buf;
import io.gatun.mpi.Buffering;
import io.gatun.mpi.Comm;
import io.gatun.mpi.Comparison;
import io.gatun.mpi.Datatype;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.ErrorHandling.Handler;
import io.gatun.mpi.GeneralizedRequest;
import io.gatun.mpi.Group;
import io.gatun.mpi.Group.Range;
import io.gatun.mpi.Hardware;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import io.gatun.mpi.Pending;
import io.gatun.mpi.Request;
import io.gatun.mpi.Status;
import io.gatun.mpi.Win;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.Skip;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

class CommunicatorTest extends Checks {
    @MpiTest(ranks = 4)
    void groupsAreOrderedSets(Comm comm) {
        try (Group all = comm.group();
                Group some = all.incl(3, 1);
                Group rest = all.excl(3, 1);
                Group stepped = all.rangeIncl(new Range(3, 0, -2));
                Group unstepped = all.rangeExcl(new Range(1, 3, 2));
                Group union = some.union(rest);
                Group common = all.intersection(some);
                Group difference = all.difference(some);
                Group none = some.intersection(rest)) {
            int u = Mpi.UNDEFINED;
            assertEquals(new int[] {u, 1, u, 0}[comm.rank()], some.rank());
            assertArrayEquals(new int[] {3, 1, 0, 2}, union.translateRanks(all, 0, 1, 2, 3));
            assertArrayEquals(new int[] {u, 0, Mpi.PROC_NULL}, all.translateRanks(some, 0, 3, Mpi.PROC_NULL));
            assertEquals(Comparison.IDENT, some.compare(stepped));
            assertEquals(Comparison.IDENT, rest.compare(unstepped));
            assertEquals(Comparison.IDENT, rest.compare(difference));
            assertEquals(Comparison.SIMILAR, some.compare(common));
            assertEquals(Comparison.UNEQUAL, some.compare(rest));
            assertSame(Group.EMPTY, none);
            assertSame(Group.EMPTY, all.incl());
            assertSame(Group.EMPTY, all.excl(0, 1, 2, 3));
            assertArrayEquals(new int[0], none.translateRanks(all));
            try (Group again = all.excl();
                    Group joined = none.union(all)) {
                assertEquals(Comparison.IDENT, again.compare(joined));
            }
            refused(ErrorClass.RANK, () -> all.incl(4));
            refused(ErrorClass.RANK, () -> all.excl(1, 1));
            refused(ErrorClass.ARG, () -> all.rangeIncl(new Range(0, 3, 0)));
            refused(ErrorClass.RANK, () -> all.rangeIncl(new Range(0, Integer.MAX_VALUE, 1)));
            some.close();
            refused(ErrorClass.GROUP, () -> all.union(some));
        }
    }

    @MpiTest(ranks = 4)
    void aGroupBecomesACommunicator(Comm comm) {
        try (Group all = comm.group();
                Group odd = all.incl(3, 1);
                Comm created = comm.create(odd);
                Comm alone = comm.createGroup(odd, 7);
                Comm nobody = comm.create(Group.EMPTY)) {
            assertTrue(nobody.isNull());
            assertEquals(comm.rank() % 2 == 0, created.isNull());
            assertEquals(created.isNull(), alone.isNull());
            if (!created.isNull()) {
                assertEquals(odd.rank(), created.rank());
                assertEquals(4, alone.allReduce(comm.rank(), Op.SUM));
                assertEquals(Comparison.CONGRUENT, created.compare(alone));
                assertEquals(Comparison.UNEQUAL, created.compare(comm));
                refused(ErrorClass.GROUP, () -> created.create(all));
            }
        }
    }

    @MpiTest(ranks = {1, 4})
    void duplicatesAreCongruentAndReturnErrors(Mpi mpi, Comm comm) {
        Map<String, String> hint = Map.of("mpi_assert_no_any_tag", "true");
        Pending<Comm> pending = comm.iDup();
        Request.awaitAll(pending.request());
        try (Comm later = pending.await();
                Comm hinted = comm.dup(hint);
                Comm plain = comm.dup(Map.of())) {
            for (Comm copy : List.of(later, hinted, plain)) {
                assertEquals(Comparison.CONGRUENT, copy.compare(comm));
                assertEquals(Comparison.IDENT, copy.compare(copy));
                assertEquals(Optional.of(Handler.RETURN), copy.errorHandler());
                assertEquals(comm.size(), copy.allReduce(1, Op.SUM));
            }
            plain.setInfo(hint);
            assertEquals("true", plain.info().getOrDefault("mpi_assert_no_any_tag", "true"));
            assertEquals("true", hinted.info().getOrDefault("mpi_assert_no_any_tag", "true"));
        }
        if (mpi.supports("MPI_Comm_idup_with_info")) {
            try (Comm hinted = comm.iDup(hint).await()) {
                assertEquals(comm.size(), hinted.allReduce(1, Op.SUM));
            }
        } else {
            assertThatThrownBy(() -> comm.iDup(hint)).hasMessageContaining("MPI 4.0");
        }
        refused(ErrorClass.INFO_KEY, () -> comm.dup(Map.of("k".repeat(300), "v")));
        refused(ErrorClass.INFO_VALUE, () -> comm.dup(Map.of("k", "v".repeat(2000))));
        refused(ErrorClass.INFO_VALUE, () -> comm.dup(Map.of("k", "")));
    }

    @MpiTest(ranks = 4)
    void ranksSplitByWhatTheyShare(Mpi mpi, Comm comm) {
        try (Comm node = comm.splitShared();
                Comm reversed = comm.splitShared(-comm.rank(), Map.of());
                Comm most = comm.splitShared(comm.rank() == 0 ? Mpi.UNDEFINED : 0, Map.of())) {
            assertEquals(Comparison.CONGRUENT, node.compare(comm));
            assertEquals(3 - comm.rank(), reversed.rank());
            assertEquals(comm.rank() == 0 ? 0 : 3, most.isNull() ? 0 : most.size());
        }
        for (Hardware part : Hardware.values()) {
            try (Comm near = comm.splitByHardware(part, 0)) {
                assertTrue(near.isNull() || near.allReduce(1, Op.SUM) == near.size());
            }
        }
        Skip.when(mpi.library().toString().startsWith("Open MPI 4"), "it has no guided or unguided split");
        try (Comm node = comm.splitByResource(0, Map.of("mpi_hw_resource_type", "mpi_shared_memory"));
                Comm finer = comm.splitByHardware(0)) {
            assertEquals(4, node.size());
            assertTrue(finer.isNull() || finer.size() < 4);
        }
    }

    @MpiTest(ranks = 4)
    void twoGroupsJoinAndMerge(Comm comm) {
        boolean many = comm.rank() > 0;
        try (Comm side = comm.split(many ? 1 : 0, 0);
                Comm inter = side.intercommCreate(0, side.rank() == 0 ? comm : Comm.NULL, many ? 0 : 1, 5);
                Comm merged = inter.intercommMerge(!many);
                Group remote = inter.remoteGroup();
                Group all = comm.group()) {
            assertArrayEquals(many ? new int[] {0} : from(1, 3), remote.translateRanks(all, from(0, remote.size())));
            assertEquals((comm.rank() + 3) % 4, merged.rank());
            refused(ErrorClass.COMM, comm::remoteGroup);
            refused(ErrorClass.COMM, () -> comm.intercommMerge(true));
            refused(ErrorClass.COMM, () -> inter.winAllocate(Datatype.INT, 1));
            refused(ErrorClass.COMM, inter::splitShared);
        }
    }

    @MpiTest
    void objectsHaveNamesAndAttributes(Mpi mpi, Comm comm) {
        assertEquals("MPI_COMM_WORLD", mpi.world().name());
        assertEquals("MPI_DOUBLE", Datatype.DOUBLE.name());
        List<String> deleted = new ArrayList<>();
        Win win = comm.winAllocate(Datatype.INT, 1);
        try (AttributeKey<String> key = AttributeKey.create(value -> Optional.of(value + "'"), deleted::add);
                AttributeKey<Integer> own = AttributeKey.create();
                Comm parent = comm.dup();
                Datatype type = Datatype.INT.contiguous(2)) {
            for (Attributes object : List.of(parent, type, win)) {
                object.setName("grille à 2");
                assertEquals("grille à 2", object.name());
                refused(ErrorClass.ARG, () -> object.setName("n".repeat(200)));
                assertEquals(Optional.empty(), object.getAttr(key));
                object.deleteAttr(key);
                object.setAttr(key, "a");
                object.setAttr(key, "b");
                object.deleteAttr(key);
                assertEquals(List.of("a", "b"), deleted);
                deleted.clear();
                object.setAttr(key, "c");
                object.setAttr(own, 1);
            }
            System.gc();
            try (Comm child = parent.dup();
                    Datatype copy = type.dup()) {
                assertEquals(Optional.of("c'"), child.getAttr(key));
                assertEquals(Optional.of("c'"), copy.getAttr(key));
                assertEquals(Optional.empty(), child.getAttr(own));
                assertEquals(Optional.of(1), parent.getAttr(own));
            }
            key.close();
            refused(ErrorClass.KEYVAL, () -> parent.getAttr(key));
        }
        win.free();
        assertThat(deleted).containsExactlyInAnyOrder("c'", "c'", "c", "c", "c");
    }

    @MpiTest
    void theLibraryDescribesTheJob(Mpi mpi) {
        assertEquals(0, mpi.appNum().orElse(0));
        assertTrue(mpi.universeSize().orElse(1) >= 1);
        assertEquals(Mpi.ANY_SOURCE, mpi.ioRank());
        assertEquals(Mpi.PROC_NULL, mpi.hostRank());
        String ranks = Integer.toString(mpi.world().size());
        assertEquals(ranks, mpi.launchInfo().getOrDefault("maxprocs", ranks));
        assertEquals(mpi.library().abi() == MpiAbi.STANDARD, mpi.abiVersion().isPresent());
        assertEquals(mpi.abiVersion().isPresent() ? "8" : null, mpi.abiInfo().get("mpi_aint_size"));
        assertTrue(mpi.parent().isNull());
        mpi.pcontrol(1);
        Skip.unlessSupported("MPI_Get_hw_resource_info");
        assertThat(mpi.hardwareInfo().values()).allMatch(value -> value.equals("true") || value.equals("false"));
    }

    @MpiTest
    void errorCodesCanBeAddedAndRaised(Mpi mpi, Comm comm) {
        int errorClass = mpi.addErrorClass();
        int code = mpi.addErrorCode(errorClass);
        mpi.addErrorString(code, "the solver diverged");
        assertEquals("the solver diverged", mpi.errorString(code));
        assertTrue(mpi.lastUsedErrorCode() >= errorClass);
        assertEquals(ErrorClass.UNKNOWN, mpi.errorClass(code));
        mpi.check("solve", 0);
        assertThat(refused(ErrorClass.UNKNOWN, () -> mpi.check("solve", code))).contains("solve", "diverged");
        assertThat(refused(ErrorClass.UNKNOWN, () -> comm.callErrorHandler(code)))
                .contains("diverged");
        comm.setErrorHandler(Handler.FATAL);
        assertEquals(Optional.of(Handler.FATAL), comm.errorHandler());
        comm.setErrorHandler(Handler.RETURN);
        Skip.unlessSupported("MPI_Remove_error_string");
        mpi.removeErrorString(code);
        assertEquals("", mpi.errorString(code));
        mpi.removeErrorCode(code);
        mpi.removeErrorClass(errorClass);
    }

    @MpiTest
    void aCommunicatorHasItsOwnSendBuffer(Mpi mpi, Comm comm) {
        if (!mpi.supports("MPI_Comm_attach_buffer")) {
            assertThatThrownBy(() -> comm.bufferAttach(8, 1)).hasMessageContaining("MPI 4.1");
            assertThatThrownBy(mpi::bufferAttachAutomatic).hasMessageContaining("MPI 4.1");
            return;
        }
        int length = 100_000;
        for (int round = 0; round < 4; round++) {
            try (Comm own = comm.dup()) {
                Buffering owner = round < 2 ? own : mpi;
                if (round % 2 == 0) {
                    owner.bufferAttach(4L * length, 1);
                } else {
                    owner.bufferAttachAutomatic();
                }
                refused(ErrorClass.BUFFER, () -> owner.bufferAttach(8, 1));
                own.bsend(Buf.of(from(comm.rank(), length)), next(comm), 0);
                Request flushing = owner.iBufferFlush();
                int[] got = new int[length];
                own.recv(Buf.of(got), previous(comm), 0);
                flushing.await();
                owner.bufferFlush();
                assertArrayEquals(from(previous(comm), length), got);
            }
            mpi.bufferDetach();
        }
    }

    @MpiTest
    void aGeneralizedRequestEndsAsTheProgramSays() {
        GeneralizedRequest work = GeneralizedRequest.start();
        assertFalse(work.request().test());
        Status status = new Status(1, 2, 24, Datatype.DOUBLE, false);
        work.complete(status);
        work.complete();
        assertEquals(0, Request.awaitAny(work.request(), Request.NULL));
        assertEquals(status, work.request().status());

        GeneralizedRequest cancelled = GeneralizedRequest.start(self -> self.complete(new Status(0, 0, 0, null, true)));
        cancelled.request().cancel();
        assertTrue(cancelled.request().await().cancelled());

        GeneralizedRequest failing = GeneralizedRequest.start();
        failing.fail(new IllegalStateException("lost"));
        assertThatThrownBy(failing.request()::await).hasMessage("lost");
    }
}
