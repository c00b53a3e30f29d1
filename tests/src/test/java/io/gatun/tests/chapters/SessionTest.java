package io.gatun.tests.chapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gatun.mpi.Buf;
import io.gatun.mpi.Comm;
import io.gatun.mpi.ErrorClass;
import io.gatun.mpi.Group;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.MpiException;
import io.gatun.mpi.Op;
import io.gatun.mpi.Session;
import io.gatun.mpi.ThreadLevel;
import io.gatun.mpi.junit.MpiTest;
import io.gatun.tests.Job;
import io.gatun.tests.Skip;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SessionTest {
    @MpiTest(ranks = 4)
    void aSessionStandsBesideTheWorld(Mpi mpi, Comm comm) {
        if (!mpi.supports("MPI_Session_init")) {
            assertThatThrownBy(() -> Session.init(ThreadLevel.FUNNELED)).hasMessageContaining("MPI 4.0");
            return;
        }
        long handles = mpi.openHandles();
        Checks.refused(ErrorClass.OTHER, () -> Session.init(ThreadLevel.MULTIPLE));
        Session session = Session.init(ThreadLevel.FUNNELED);
        assertThat(session.psets()).contains(Session.WORLD, Session.SELF);
        assertEquals("4", session.psetInfo(Session.WORLD).get("mpi_size"));
        Checks.refused(ErrorClass.ARG, () -> session.group("mpi://NOBODY"));
        Group all = session.group(Session.WORLD);
        Comm own = all.createComm("io.gatun.test");
        assertEquals(comm.rank(), own.rank());
        assertEquals(6, own.allReduce(own.rank(), Op.SUM));
        Comm derived = own.dup();

        Group near = comm.rank() == 0 ? all.incl(0) : all.excl(0);
        try (Comm inter = near.createIntercomm(0, all.difference(near), 0, "io.gatun.inter", Map.of())) {
            assertEquals(comm.rank() == 0 ? 6 : 0, inter.allReduce(comm.rank(), Op.SUM));
        }

        session.finish();
        session.finish();
        Checks.refused(ErrorClass.COMM, derived::barrier);
        Checks.refused(ErrorClass.GROUP, () -> all.incl(0));
        Checks.refused(ErrorClass.SESSION, session::psets);
        assertEquals(4, comm.allReduce(1, Op.SUM));
        assertEquals(handles, mpi.openHandles());
    }

    @Test
    void aProgramNeedsNoWorld() {
        Skip.onRows("it has no sessions", "openmpi");
        assertThat(Job.ranks(2, Alone.class).run().succeeded()).contains("sum 3", "sum 3 again", "refused");
    }

    static final class Alone {
        public static void main(String[] args) {
            Session.init(ThreadLevel.FUNNELED).use(session -> {
                Comm comm = session.group(Session.WORLD).createComm("io.gatun.test");
                if (args.length > 0 && comm.rank() == 1) {
                    System.out.println("throwing");
                    throw new IllegalStateException("lost in a session");
                }
                System.out.println("sum " + comm.allReduce(comm.rank() + 1, Op.SUM));
                int[] value = {3};
                comm.sendRecvReplace(Buf.of(value), 1 - comm.rank(), 40_000, 1 - comm.rank(), 40_000);
                System.out.println("sum " + value[0] + " again");
            });
            try {
                Session.init(ThreadLevel.FUNNELED);
            } catch (MpiException _) {
                System.out.println("refused");
            }
        }
    }
}
