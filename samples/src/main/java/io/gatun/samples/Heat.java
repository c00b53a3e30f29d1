package io.gatun.samples;

import io.gatun.mpi.Comm;
import io.gatun.mpi.Mpi;
import io.gatun.mpi.Op;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.imageio.ImageIO;

/**
 * Lets heat spread over a {@link Plate}, and draws the result in {@code heat.png}. On SIGUSR1, Slurm's warning of the time
 * limit, it writes a {@link Checkpoint}, from which the next run goes on with any number of ranks.
 *
 * <p>Usage: {@code Heat [POINTS_PER_SIDE [STEPS [FOLDER]]]}
 */
public final class Heat {
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private Heat() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 512;
        long steps = args.length > 1 ? Long.parseLong(args[1]) : 3000;
        Path folder = Path.of(args.length > 2 ? args[2] : "");
        Path checkpoint = folder.resolve("heat.checkpoint");
        onSignal("USR1", () -> WARNED.set(true));

        Mpi.run(mpi -> {
            Comm world = mpi.world();
            Files.createDirectories(folder);
            try (Plate plate = new Plate(world, n)) {
                if (world.allReduce(Files.exists(checkpoint), Op.LOR)) {
                    Checkpoint.restore(plate, checkpoint);
                }
                if (plate.steps() > steps) {
                    throw new IllegalArgumentException(
                            checkpoint + " is already at step " + plate.steps() + ": ask for more, or move it away");
                }
                say(world, "starting at step " + plate.steps());
                while (plate.steps() < steps) {
                    plate.step();
                    // The signal reaches the ranks at different steps, so they vote.
                    if (world.allReduce(WARNED.get(), Op.LOR)) {
                        Checkpoint.save(plate, checkpoint);
                        WARNED.set(false);
                        world.barrier();
                        say(world, "checkpoint at step " + plate.steps());
                    }
                }
                double[] whole = plate.gather();
                if (world.rank() == 0) {
                    draw(whole, n, folder.resolve("heat.png"));
                }
                say(world, "drew step " + steps + " in " + folder.resolve("heat.png"));
            }
        });
    }

    private static void say(Comm world, String line) {
        if (world.rank() == 0) {
            System.out.println(line);
        }
    }

    /** From black through red and yellow to white at the hottest point. */
    private static void draw(double[] whole, int n, Path png) throws IOException {
        double hottest = Arrays.stream(whole).max().orElseThrow();
        BufferedImage image = new BufferedImage(n, n, BufferedImage.TYPE_INT_RGB);
        for (int at = 0; at < whole.length; at++) {
            long glow = Math.round(3 * 255 * whole[at] / hottest);
            int red = Math.clamp(glow, 0, 255);
            int green = Math.clamp(glow - 255, 0, 255);
            int blue = Math.clamp(glow - 2 * 255, 0, 255);
            image.setRGB(at % n, at / n, (red << 16) | (green << 8) | blue);
        }
        try (OutputStream out = Files.newOutputStream(png)) {
            ImageIO.write(image, "png", out);
        }
    }

    /** {@code sun.misc.Signal.handle}, by reflection: javac warns of any direct use, and cannot be told not to. */
    private static void onSignal(String name, Runnable action) throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        MethodHandle run = MethodHandles.publicLookup()
                .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                .bindTo(action);
        signal.getMethod("handle", signal, handler)
                .invoke(
                        null,
                        signal.getConstructor(String.class).newInstance(name),
                        MethodHandleProxies.asInterfaceInstance(handler, MethodHandles.dropArguments(run, 0, signal)));
    }
}
