package io.gatun.mpi;

import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/** Whether a flight recording is running. Until one is, no event class is loaded and a call only tests a flag. */
final class Trace {
    /** Read afresh after each native call, so it needs no ordering. */
    static boolean on;

    private Trace() {}

    static void install() {
        // A trimmed runtime may lack the module.
        if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
            Listener.add();
        }
    }

    private static final class Listener implements FlightRecorderListener {
        static void add() {
            FlightRecorder.addListener(new Listener());
        }

        @Override
        public void recorderInitialized(FlightRecorder recorder) {
            on = recorder.getRecordings().stream()
                    .anyMatch(recording -> recording.getState() == RecordingState.RUNNING);
        }

        @Override
        public void recordingStateChanged(Recording recording) {
            recorderInitialized(FlightRecorder.getFlightRecorder());
        }
    }
}
