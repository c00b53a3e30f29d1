package io.gatun.mpi.internal.call;

import io.gatun.mpi.internal.frame.OperationNames;
import io.gatun.mpi.internal.frame.Subject;
import io.gatun.mpi.raw.Form;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notes what each request is about, for the report of a hang. It takes no lock and stores no new reference, so it costs
 * a call next to nothing; two threads that race for a note leave one request out of the report.
 */
final class PendingRequests {
    private static final int MOST_NOTES = 4096;
    /** How many requests go unlisted after a search has failed, so that searching takes a constant time for each. */
    private static final int PAUSE = 256;

    /** They are handed out in turn. There are few at first, so that they stay in the cache. */
    private static @Nullable Note[] notes = new Note[8];

    private static int turn;
    private static int paused;

    private PendingRequests() {}

    static final class Note {
        boolean taken;
        boolean active;

        private int operation;
        private int destination;
        private int sendTag;
        private int source;
        private int receiveTag;
        private long communicator;
        private long bytes;

        Subject subject() {
            String function = Form.NONBLOCKING.nameOf(OperationNames.of(operation));
            return new Subject(function, communicator, destination, sendTag, source, receiveTag, Subject.NONE, bytes);
        }
    }

    /** Returns the note of the request that a call has made. */
    static Note add(Call call, boolean active) {
        @Nullable Note[] all = notes;
        Note note = all[turn++ & (all.length - 1)];
        if (note == null || note.taken) {
            note = search();
        }
        note.taken = true;
        note.active = active;
        note.operation = call.operationNumber;
        note.destination = call.destination;
        note.sendTag = call.sendTag;
        note.source = call.source;
        note.receiveTag = call.receiveTag;
        note.communicator = call.communicator;
        note.bytes = call.bytes;
        return note;
    }

    /** If there are too many requests, it returns a note that no report shows. */
    private static Note search() {
        @Nullable Note[] all = notes;
        if (paused > 0) {
            paused--;
            return new Note();
        }
        turn--;
        for (int tries = 0; tries <= all.length / 2; tries++) {
            int place = turn++ & (all.length - 1);
            Note note = all[place];
            if (note == null) {
                note = new Note();
                all[place] = note;
            }
            if (!note.taken) {
                return note;
            }
        }
        Note added = new Note();
        if (all.length < MOST_NOTES) {
            @Nullable Note[] more = Arrays.copyOf(all, 2 * all.length);
            more[all.length] = added;
            notes = more;
            turn = all.length + 1;
        } else {
            paused = PAUSE;
        }
        return added;
    }

    /** Returns the oldest first, as long as none has outlasted a whole turn. */
    static List<Subject> active() {
        @Nullable Note[] all = notes;
        List<Subject> found = new ArrayList<>();
        for (int i = 0, oldest = turn; i < all.length; i++) {
            Note note = all[(oldest + i) & (all.length - 1)];
            if (note != null && note.taken && note.active) {
                found.add(note.subject());
            }
        }
        return found;
    }
}
