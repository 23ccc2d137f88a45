package org.clustergym.internal.scenario.staging;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.jspecify.annotations.Nullable;

/**
 * The observation's columns for staging: what placing the job on each node would take, from what is
 * booked and queued now.
 */
final class Estimates implements ColumnWriter {
  private final Staging staging;
  private final Simulator simulator;
  private final @Nullable Site[] sites;

  private record NodeColumns(
      ColumnTable grid,
      int up,
      int missing,
      int transfer,
      int backlog,
      int completion,
      int cacheFree) {
    NodeColumns(ColumnTable grid) {
      this(
          grid,
          grid.find("up"),
          grid.column(
                  "missing_gb", "GB", "The job's input that the node neither has nor is fetching.")
              .place(),
          grid.column(
                  "transfer_minutes",
                  "min",
                  "The link time that this input and the output would take.")
              .place(),
          grid.column("backlog_minutes", "min", "The node's booked slice and queued transfers.")
              .place(),
          grid.column(
                  "estimated_completion_minutes",
                  "min",
                  "The time until the job would be done there, less its own run.")
              .place(),
          grid.column("cache_free", "share", "The part of the cache that no job needs now.")
              .place());
    }
  }

  private record JobColumns(ColumnTable grid, int input, int output, int hasDue, int dueIn) {
    JobColumns(ColumnTable grid) {
      this(
          grid,
          grid.column("input_gb", "GB", "The size of the job's inputs.").place(),
          grid.column("output_gb", "GB", "The size of its output.").place(),
          grid.column("has_due", "", "1 if it has a due time.").place(),
          grid.column("due_in_minutes", "min", "The time until then.").place());
    }
  }

  private final NodeColumns ofNode;
  private final JobColumns ofJob;

  /** For each machine. */
  private final double[] secondsPerByte;

  private final long[] heldBytes;
  private final double[] transferSeconds;
  private final double[] incomingSeconds;

  Estimates(Columns layout, Staging staging) {
    this.staging = staging;
    simulator = staging.simulator;
    sites = staging.sites;
    ofNode = new NodeColumns(layout.choices());
    ofJob = new JobColumns(layout.row("job", ColumnTable.Use.OPTIONAL));
    secondsPerByte = new double[sites.length];
    heldBytes = new long[sites.length];
    transferSeconds = new double[sites.length];
    incomingSeconds = new double[sites.length];
  }

  @Override
  public void write(float[] values, boolean everything) {
    // A node whose size or pins change is among the rows that are rewritten anyway.
    for (int i = 0; i < ofNode.grid.rewrittenCount(); i++) {
      int machine = ofNode.grid.rewritten(i);
      int at = ofNode.grid.start(machine);
      Site site = sites[machine];
      if (site == null) {
        Arrays.fill(values, at + ofNode.up, at + ofNode.cacheFree + 1, 0);
      } else {
        secondsPerByte[machine] = 1.0 / (double) site.link.bytesPerSecond;
        values[at + ofNode.cacheFree] = site.cache.unpinnedShare();
      }
    }
    ofNode.grid.rewriteAll();
    Arrays.fill(heldBytes, 0);
    Arrays.fill(transferSeconds, 0);
    Arrays.fill(incomingSeconds, 0);
    if (simulator.done()) {
      ofJob.grid.clear(0, 1);
      writeNodes(values, 0, 0, 0);
      return;
    }
    Job job = staging.job(simulator.offered());
    writeJob(values, ofJob.grid.start(0), job);
    for (int file : job.inputs) {
      addInput(file);
    }
    long output = job.spec.outputBytes();
    writeNodes(
        values,
        job.inputBytes,
        (double) output,
        output == 0 ? 0 : staging.network.sharedSecondsPerByte(job.spec.outputTo()));
  }

  private void writeJob(float[] values, int at, Job job) {
    boolean due = job.spec.dueMicros() != Table.NEVER;
    long dueInMicros = job.spec.dueMicros() - staging.plan.originMicros() - simulator.nowMicros();
    values[at + ofJob.input] = (float) ((double) job.inputBytes / 1e9);
    values[at + ofJob.output] = (float) ((double) job.spec.outputBytes() / 1e9);
    values[at + ofJob.hasDue] = due ? 1 : 0;
    values[at + ofJob.dueIn] = due ? (float) ((double) Math.max(0, dueInMicros) / 60e6) : 0;
  }

  private void addInput(int file) {
    StagingTrace.DataFile data = staging.plan.trace().files().get(file);
    double bytes = (double) data.bytes();
    double shared = staging.network.sharedSecondsPerByte(data.source());
    for (int machine = 0; machine < transferSeconds.length; machine++) {
      transferSeconds[machine] += bytes * Math.max(shared, secondsPerByte[machine]);
    }
    Copies copies = staging.copies;
    for (int i = 0; i < copies.count(file); i++) {
      int machine = copies.machineAt(file, i);
      int transfer = copies.transfer(copies.at(file, i));
      heldBytes[machine] += data.bytes();
      transferSeconds[machine] -= bytes * Math.max(shared, secondsPerByte[machine]);
      if (transfer != Network.NONE) {
        long ahead =
            staging.network.transfers.get(transfer, Network.MARK_BYTES)
                - requireNonNull(sites[machine]).settledBytes;
        incomingSeconds[machine] =
            Math.max(incomingSeconds[machine], (double) ahead * secondsPerByte[machine]);
      }
    }
  }

  /** Math.max may compile to a branch, which would be mispredicted at every other node. */
  private static double atLeastZero(long amount) {
    return (double) (amount & ~(amount >> 63));
  }

  /** The run itself is left out: no policy may know it. */
  private void writeNodes(float[] values, long inputBytes, double outputBytes, double shared) {
    long now = simulator.nowMicros();
    for (int machine = 0; machine < sites.length; machine++) {
      Site site = sites[machine];
      if (site == null) {
        continue;
      }
      double backlog =
          atLeastZero(site.nextMicros - now) * 1e-6
              + atLeastZero(site.askedBytes - site.settledBytes - site.segmentBytes)
                  * secondsPerByte[machine];
      double output = outputBytes * Math.max(shared, secondsPerByte[machine]);
      long missing = inputBytes - heldBytes[machine];
      // 1 or 0, again in place of a branch.
      double fetches = Long.signum(missing);
      double transfer = fetches * Math.max(0, transferSeconds[machine]);
      double ready = fetches * (backlog + transfer) + (1 - fetches) * incomingSeconds[machine];
      int at = ofNode.grid.start(machine);
      values[at + ofNode.missing] = (float) ((double) missing * 1e-9);
      values[at + ofNode.transfer] = (float) ((transfer + output) * (1.0 / 60));
      values[at + ofNode.backlog] = (float) (backlog * (1.0 / 60));
      values[at + ofNode.completion] = (float) ((ready + output) * (1.0 / 60));
    }
  }
}
