package org.clustergym.internal.scenario.staging;

import java.util.Arrays;
import java.util.List;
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
  private final Simulator simulator;
  private final StagingPlan plan;
  private final @Nullable Site[] sites;
  private final List<Link> sources;
  private final List<List<Cache.Copy>> copiesOfFile;
  private final List<Job> jobs;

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

  /** For each machine; the rate is 0 for one that is down. */
  private final double[] secondsPerByte;

  private final double[] missingBytes;
  private final double[] transferSeconds;
  private final double[] incomingSeconds;

  /** It reads the array and the lists as {@link Staging} changes them. */
  Estimates(
      Columns layout,
      Simulator simulator,
      StagingPlan plan,
      @Nullable Site[] sites,
      List<Link> sources,
      List<List<Cache.Copy>> copiesOfFile,
      List<Job> jobs) {
    this.simulator = simulator;
    this.plan = plan;
    this.sites = sites;
    this.sources = sources;
    this.copiesOfFile = copiesOfFile;
    this.jobs = jobs;
    ofNode = new NodeColumns(layout.choices());
    ofJob = new JobColumns(layout.row("job", ColumnTable.Use.OPTIONAL));
    secondsPerByte = new double[sites.length];
    missingBytes = new double[sites.length];
    transferSeconds = new double[sites.length];
    incomingSeconds = new double[sites.length];
  }

  @Override
  public void write(float[] values, boolean everything) {
    // A node that joins or leaves changes its size, so its row is among those rewritten.
    for (int i = 0; i < ofNode.grid.rewrittenCount(); i++) {
      Site site = sites[ofNode.grid.rewritten(i)];
      secondsPerByte[ofNode.grid.rewritten(i)] =
          site == null ? 0 : 1.0 / (double) site.link.bytesPerSecond;
    }
    Arrays.fill(missingBytes, 0);
    Arrays.fill(transferSeconds, 0);
    Arrays.fill(incomingSeconds, 0);
    ofJob.grid.clear(0, 1);
    long outputBytes = 0;
    Link outputTo = Link.NONE;
    if (!simulator.done()) {
      Job job = jobs.get(simulator.offered());
      writeJob(values, ofJob.grid.start(0), job);
      outputBytes = job.spec.outputBytes();
      outputTo = outputBytes == 0 ? Link.NONE : sources.get(job.spec.outputTo());
    }
    double outputSecondsPerByte = sharedSecondsPerByte(outputTo);
    ofNode.grid.rewriteAll();
    for (int machine = 0; machine < sites.length; machine++) {
      writeNode(
          sites[machine],
          outputBytes,
          outputSecondsPerByte,
          simulator.nowMicros(),
          values,
          ofNode.grid.start(machine));
    }
  }

  private void writeJob(float[] values, int at, Job job) {
    for (int file : job.inputs) {
      StagingTrace.DataFile data = plan.trace().files().get(file);
      addInput(data.bytes(), sources.get(data.source()), copiesOfFile.get(file));
    }
    values[at + ofJob.input] = (float) ((double) job.inputBytes / 1e9);
    values[at + ofJob.output] = (float) ((double) job.spec.outputBytes() / 1e9);
    if (job.spec.dueMicros() != Table.NEVER) {
      values[at + ofJob.hasDue] = 1;
      values[at + ofJob.dueIn] =
          (float)
              ((double)
                      Math.max(
                          0, job.spec.dueMicros() - plan.originMicros() - simulator.nowMicros())
                  / 60e6);
    }
  }

  private void addInput(long bytes, Link source, List<Cache.Copy> copies) {
    double shared = sharedSecondsPerByte(source);
    for (int machine = 0; machine < missingBytes.length; machine++) {
      missingBytes[machine] += (double) bytes;
      transferSeconds[machine] += (double) bytes * larger(shared, secondsPerByte[machine]);
    }
    for (int i = 0; i < copies.size(); i++) {
      Site site = copies.get(i).site;
      Transfer transfer = copies.get(i).transfer;
      missingBytes[site.index] -= (double) bytes;
      transferSeconds[site.index] -= (double) bytes * larger(shared, secondsPerByte[site.index]);
      if (transfer != null) {
        double seconds =
            (double) (transfer.markBytes - site.settledBytes) * secondsPerByte[site.index];
        incomingSeconds[site.index] = larger(incomingSeconds[site.index], seconds);
      }
    }
  }

  /** A source takes its transfers in turn, so one more gets an equal part of it. */
  private static double sharedSecondsPerByte(Link source) {
    return (source.active + 1.0) / (double) source.bytesPerSecond;
  }

  /** Quicker than Math.max, which must mind NaN. */
  private static double larger(double a, double b) {
    return a > b ? a : b;
  }

  /** The run itself is left out: no policy may know it. */
  private void writeNode(
      @Nullable Site site,
      long outputBytes,
      double outputSecondsPerByte,
      long now,
      float[] values,
      int at) {
    if (site == null) {
      Arrays.fill(values, at + ofNode.up, at + ofNode.cacheFree + 1, 0);
      return;
    }
    int machine = site.index;
    double booked = site.nextMicros == Site.IDLE ? 0 : (double) (site.nextMicros - now) * 1e-6;
    long unbooked =
        site.askedBytes - site.settledBytes - (site.moving == null ? 0 : site.segmentBytes);
    double backlog = booked + (double) Math.max(0, unbooked) * secondsPerByte[machine];
    boolean fetches = missingBytes[machine] > 0;
    double transfer = fetches ? transferSeconds[machine] : 0;
    double ready = fetches ? backlog + transfer : incomingSeconds[machine];
    double output = (double) outputBytes * larger(outputSecondsPerByte, secondsPerByte[machine]);
    values[at + ofNode.up] = 1;
    values[at + ofNode.missing] = (float) (larger(0, missingBytes[machine]) * 1e-9);
    values[at + ofNode.transfer] = (float) (larger(0, transfer + output) * (1.0 / 60));
    values[at + ofNode.backlog] = (float) (backlog * (1.0 / 60));
    values[at + ofNode.completion] = (float) (larger(0, ready + output) * (1.0 / 60));
    values[at + ofNode.cacheFree] = site.cache.unpinnedShare();
  }
}
