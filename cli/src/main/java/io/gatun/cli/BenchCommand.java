package io.gatun.cli;

import io.gatun.bench.BenchOptions;
import io.gatun.bench.BenchRank;
import io.gatun.bench.Plan;
import io.gatun.bench.harness.BenchException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

@Command(name = "bench", description = "Times MPI and UCX from Java, as the OSU benchmarks do, and against C.")
final class BenchCommand implements Callable<Integer> {
    @Mixin
    LaunchOptions options = new LaunchOptions();

    @Mixin(name = "suite")
    BenchOptions suite = new BenchOptions();

    @Option(names = "--dry-run", description = "Prints the command instead of running it.")
    boolean dryRun;

    @Spec
    @Nullable
    CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        try {
            return run();
        } catch (BenchException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    private int run() throws IOException {
        Plan plan = new Plan(suite);
        Launch launch = new Launch(options, 2);
        plan.check(launch.ranks());
        List<String> command = launch.command(Program.own(BenchRank.class), suiteArguments());
        if (dryRun) {
            System.out.println(Commands.quote(command));
            return 0;
        }
        throw Commands.become(command);
    }

    /** Returns the part of the command line that is the suite's, for the ranks to read again. */
    private List<String> suiteArguments() {
        CommandSpec command = Objects.requireNonNull(spec);
        ParseResult parsed = command.commandLine().getParseResult();
        List<String> words = new ArrayList<>();
        parsed.matchedPositionalsSet().forEach(positional -> words.addAll(positional.originalStringValues()));
        for (OptionSpec option : parsed.matchedOptionsSet()) {
            if (Objects.requireNonNull(command.mixins().get("suite")).options().contains(option)) {
                option.originalStringValues().forEach(value -> words.add(option.longestName() + "=" + value));
            }
        }
        return words;
    }
}
