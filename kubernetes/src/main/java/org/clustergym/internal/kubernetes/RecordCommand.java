package org.clustergym.internal.kubernetes;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.kube.ObjectKind;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code record}. */
@Command(
    name = "record",
    description =
        "Watch a Kubernetes cluster, read-only, and append to a log for 'import kubernetes'.")
public final class RecordCommand implements Subcommand {
  private static final double TICK_SECONDS = 60;
  private static final long LOOK_MILLIS = 250;

  @CommandLine.Spec private CommandLine.Model.CommandSpec command;

  @Option(
      names = "--kubeconfig",
      required = true,
      paramLabel = "FILE",
      description = "Its current context is the only cluster that is contacted.")
  private Path kubeconfig;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The log's folder. The same command goes on with it.")
  private Path out;

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "Stop after this time (default: at Ctrl-C).")
  private double minutes = Double.POSITIVE_INFINITY;

  @Option(
      names = "--patience",
      paramLabel = "M",
      defaultValue = "15",
      description =
          "Fail once the cluster has been lost for this many minutes (default: ${DEFAULT-VALUE}).")
  private double patienceMinutes;

  @Override
  public void run() {
    if (!(minutes > 0 && patienceMinutes > 0)) {
      throw new InputException("--minutes and --patience must be above 0");
    }
    PrintWriter err = command.commandLine().getErr();
    try (Closeable lock =
            Disk.lock(
                out,
                "another recorder is writing to " + out + ". Stop it, or choose another --out");
        Recording recording = new Recording(out, InstantSource.system());
        Watches watches =
            new Watches(kubeconfig, EnumSet.allOf(ObjectKind.class), recording, err::println)) {
      CompletableFuture<Void> listed =
          watches
              .start()
              .thenRun(
                  () ->
                      err.println(
                          "Recording to " + out + ". Next: clustergym import kubernetes " + out));
      keepOn(recording, watches, listed);
    } catch (IOException e) {
      throw Disk.failure("write", out, e);
    }
  }

  private void keepOn(Recording recording, Watches watches, CompletableFuture<Void> listed) {
    long began = System.nanoTime();
    double ticked = 0;
    while (true) {
      InputException failure =
          recording
              .failure
              .copy()
              .completeOnTimeout(null, LOOK_MILLIS, TimeUnit.MILLISECONDS)
              .join();
      if (failure != null) {
        throw failure;
      }
      double seconds = (double) (System.nanoTime() - began) / 1e9;
      Optional<Watches.Outage> outage = watches.outage();
      long lostSeconds =
          outage.map(each -> Duration.between(each.since(), Instant.now()).toSeconds()).orElse(0L);
      boolean ends = seconds >= 60 * minutes || lostSeconds > 60 * patienceMinutes;
      if (listed.isDone() && (ends || seconds >= ticked + TICK_SECONDS)) {
        recording.tick();
        ticked = seconds;
      }
      if (ends && outage.isPresent()) {
        throw new InputException(
            "the cluster %s %,d s (%s), so %s. Check %s, and run this again"
                .formatted(
                    listed.isDone() ? "has not come back after" : "could not be read in",
                    lostSeconds,
                    outage.get().cause(),
                    listed.isDone() ? "the recording ends in a gap" : "nothing is recorded",
                    kubeconfig));
      } else if (ends) {
        return;
      }
    }
  }
}
