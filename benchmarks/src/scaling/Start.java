import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import java.nio.file.Files;
import java.nio.file.Path;

/** Starts, reduces once, and prints the mean proportional set size of the ranks in MiB. start.c is its twin. */
public class Start {
    public static void main(String[] args) {
        Mpi.run(mpi -> {
            Comm world = mpi.world();
            world.barrier();
            String memory = Files.readString(Path.of("/proc/self/smaps_rollup"));
            int start = memory.indexOf("Pss:") + "Pss:".length();
            long own = Long.parseLong(memory.substring(start, memory.indexOf("kB", start)).strip());
            long kibibytes = world.allReduce(own, Op.SUM);
            if (world.rank() == 0) {
                System.out.println(kibibytes / world.size() / 1024);
            }
        });
    }
}
