package io.gatun.tests.loading;

import java.util.ArrayDeque;
import org.slf4j.ILoggerFactory;
import org.slf4j.event.EventRecordingLogger;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOP_FallbackServiceProvider;
import org.slf4j.helpers.SubstituteLogger;

/** A program's own slf4j provider, which prints each event. */
public final class PrintingProvider extends NOP_FallbackServiceProvider {
    @Override
    public ILoggerFactory getLoggerFactory() {
        return name -> new EventRecordingLogger(new SubstituteLogger(name, null, true), new ArrayDeque<>() {
            @Override
            public boolean add(SubstituteLoggingEvent event) {
                System.out.println(event.getLevel() + " " + name + " "
                        + MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()));
                return true;
            }
        });
    }
}
