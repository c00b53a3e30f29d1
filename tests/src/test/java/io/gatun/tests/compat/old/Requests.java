package io.gatun.tests.compat.old;

import java.nio.IntBuffer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** Nonblocking and persistent operations. Tags order the completions, so that every run gives the same output. */
final class Requests extends Chapter {
    private final IntBuffer got = direct(0, 0, 0, 0);

    Requests() throws MPIException {}

    @Override
    protected void run() throws MPIException {
        single();
        anyAndSome();
        every();
        modes();
        givingUp();
    }

    private Request expect(int tag) throws MPIException {
        return world.iRecv(MPI.slice(got, tag), 1, MPI.INT, rank, tag);
    }

    private void deliver(int tag) throws MPIException {
        world.send(ints(10 + tag), 1, MPI.INT, rank, tag);
    }

    /** Returns once the operation has completed, and leaves it to be reported. */
    private static Status peek(Request request) throws MPIException {
        Status status = request.getStatus();
        while (status == null) {
            status = request.getStatus();
        }
        return status;
    }

    private void single() throws MPIException {
        Request request = expect(1);
        check(
                "in flight",
                all(false, null, null, false),
                all(request.test(), request.testStatus(), request.getStatus(), request.isNull()));
        deliver(1);
        check(
                "getStatus leaves it",
                all(all(rank, 1, 1), false),
                all(envelope(peek(request), MPI.INT), request.isNull()));
        check(
                "waitStatus ends it",
                all(all(rank, 1, 1), true),
                all(envelope(request.waitStatus(), MPI.INT), request.isNull()));
        check(
                "a null request",
                all(all(MPI.ANY_SOURCE, MPI.ANY_TAG, 0), true, true),
                all(envelope(request.testStatus(), MPI.INT), MPI.REQUEST_NULL.isNull(), MPI.REQUEST_NULL.test()));
    }

    private void anyAndSome() throws MPIException {
        Request[] requests = {expect(0), MPI.REQUEST_NULL, expect(2), expect(3)};
        check(
                "none yet",
                all(MPI.UNDEFINED, null, ints(), 0),
                all(
                        Request.testAny(requests),
                        Request.testAnyStatus(requests),
                        Request.testSome(requests),
                        Request.testSomeStatus(requests).length));
        deliver(2);
        check("waitAny", 2, Request.waitAny(requests));
        deliver(3);
        peek(requests[3]);
        Status status = Request.waitAnyStatus(requests);
        check("waitAnyStatus", ints(3, 3), ints(status.getIndex(), status.getTag()));
        deliver(0);
        check("waitSome", ints(0), Request.waitSome(requests));
        check(
                "none left",
                all(MPI.UNDEFINED, MPI.UNDEFINED, null, null, null),
                all(
                        Request.waitAny(requests),
                        Request.testAnyStatus(requests).getIndex(),
                        Request.waitSome(requests),
                        Request.testSome(requests),
                        Request.waitSomeStatus(requests)));
        requests[1] = expect(1);
        deliver(1);
        check("waitSomeStatus", 1, Request.waitSomeStatus(requests)[0].getIndex());
        check("received", ints(10, 11, 12, 13), got);
    }

    private void every() throws MPIException {
        Request[] requests = {expect(0), expect(1)};
        deliver(0);
        peek(requests[0]);
        check(
                "not all",
                all(false, null, false),
                all(Request.testAll(requests), Request.testAllStatus(requests), requests[0].isNull()));
        deliver(1);
        Status[] statuses = Request.waitAllStatus(requests);
        check(
                "all",
                all(0, 1, MPI.SUCCESS, true, true),
                all(
                        statuses[0].getTag(),
                        statuses[1].getTag(),
                        statuses[1].getError(),
                        requests[0].isNull(),
                        Request.testAll(requests)));

        Request[] tooSmall = {world.iRecv(got, 1, MPI.INT, previous, 5)};
        world.send(ints(1, 2), 2, MPI.INT, next, 5);
        fails("one of many fails", MPI.ERR_IN_STATUS, () -> Request.waitAllStatus(tooSmall));
    }

    private void modes() throws MPIException {
        MPI.attachBuffer(new byte[1000]);
        IntBuffer value = direct(0);
        Prequest[] receives = new Prequest[4];
        for (int i = 0; i < 4; i++) {
            receives[i] = world.recvInit(MPI.slice(got, i), 1, MPI.INT, previous, i);
        }
        Prequest[] sends = {
            world.sendInit(value, 1, MPI.INT, next, 0),
            world.bSendInit(value, 1, MPI.INT, next, 1),
            world.sSendInit(value, 1, MPI.INT, next, 2),
            world.rSendInit(value, 1, MPI.INT, next, 3)
        };
        check("inactive", all(false, MPI.UNDEFINED), all(sends[0].isNull(), Request.waitAny(sends)));
        for (int round = 1; round <= 3; round++) {
            value.put(0, round);
            Prequest.startAll(receives);
            world.barrier();
            if (round < 3) {
                for (Prequest send : sends) {
                    send.start();
                }
                Request.waitAll(sends);
            } else {
                Request.waitAll(new Request[] {
                    world.iSend(value, 1, MPI.INT, next, 0),
                    world.ibSend(value, 1, MPI.INT, next, 1),
                    world.isSend(value, 1, MPI.INT, next, 2),
                    world.irSend(value, 1, MPI.INT, next, 3)
                });
            }
            check(
                    "round " + round,
                    all(3, ints(round, round, round, round)),
                    all(Request.waitAllStatus(receives)[3].getTag(), array(got)));
        }
        for (int i = 0; i < 4; i++) {
            sends[i].free();
            receives[i].free();
        }
        check("freed", true, sends[0].isNull());
        MPI.detachBuffer();
    }

    private void givingUp() throws MPIException {
        Request never = world.iRecv(got, 1, MPI.INT, previous, 77);
        never.cancel();
        check("a cancelled receive", true, never.waitStatus().isCancelled());

        IntBuffer unwatched = direct(0);
        world.iRecv(unwatched, 1, MPI.INT, previous, 20).free();
        Request send = world.isSend(direct(rank), 1, MPI.INT, next, 20);
        send.cancel();
        check("a send is not cancelled", false, send.waitStatus().isCancelled());
        world.iSend(direct(rank), 1, MPI.INT, next, 21).free();
        world.recv(got, 1, MPI.INT, previous, 21);
        check("freed requests go on", ints(previous, previous), ints(unwatched.get(0), got.get(0)));
    }
}
