package org.clustergym.internal.scenario.staging;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Weighted;
import org.clustergym.scenario.Settings;

/**
 * Synthetic staging: bursts of jobs that each read a few files of one dataset, some datasets being
 * far more popular than others. Nodes differ in their links.
 */
final class StagingGenerator {
  private static final long GB = 1_000_000_000;
  private static final int NODES_PER_SOURCE = 16;
  private static final int FILES_PER_DATASET = 6;
  private static final int CPUS = 4;
  private static final double MEAN_BURST = 6;
  private static final double MEAN_RUN_SECONDS = 90;

  /** Of 0.5, 1 and 2.5 Gbit/s. */
  private static final List<Long> LINKS =
      List.of(62_500_000L, 125_000_000L, 125_000_000L, 312_500_000L);

  /** Sets the units of the observation. */
  static final StagingTrace.Node LARGEST = new StagingTrace.Node(CPUS * 1000, 16 * GB, 0, 0);

  private final int nodes;
  private final int jobs;
  private final double gapSeconds;
  private final long cacheBytes;
  private final Weighted<Integer> datasets;
  private final int datasetCount;

  StagingGenerator(Settings config) {
    int wanted = config.integer("cluster.machines", 0, Workload.MAX_MACHINES);
    nodes = wanted == 0 ? 64 : wanted;
    long asked = (long) nodes * config.integer("workload.jobs_per_node", 1, 10_000);
    Workload.requireWithinLimit((double) asked, "Lower cluster.machines or workload.jobs_per_node");
    jobs = (int) asked;
    gapSeconds =
        MEAN_BURST
            * MEAN_RUN_SECONDS
            / (config.number("workload.load", 0.001, 1000) * CPUS * nodes);
    cacheBytes = (long) (GB * config.number("cluster.cache_gb", 0, 1e6));
    datasetCount = 2 * nodes;
    datasets =
        new Weighted<>(
            IntStream.range(0, datasetCount).boxed().toList(),
            rank -> StrictMath.pow(rank + 1, -0.7));
  }

  int nodes() {
    return nodes;
  }

  StagingTrace draw(Rng rng) {
    int sources = (nodes + NODES_PER_SOURCE - 1) / NODES_PER_SOURCE;
    StagingTrace trace =
        new StagingTrace(
            Stream.generate(
                    () ->
                        new StagingTrace.Node(
                            LARGEST.cpuMilli(),
                            LARGEST.memoryBytes(),
                            cacheBytes,
                            LINKS.get(rng.nextInt(LINKS.size()))))
                .limit(nodes)
                .toList(),
            Collections.nCopies(sources, new StagingTrace.Source(125_000_000L * nodes / sources)),
            new ArrayList<>(),
            new ArrayList<>());
    for (int dataset = 0; dataset < datasetCount; dataset++) {
      double meanBytes = GB * (0.3 + 4.8 * rng.nextDouble() * rng.nextDouble());
      for (int file = 0; file < FILES_PER_DATASET; file++) {
        trace
            .files()
            .add(
                new StagingTrace.DataFile(
                    (long) (meanBytes * (0.5 + rng.nextDouble())), dataset % sources));
      }
    }
    for (double seconds = 0;
        trace.jobs().size() < jobs;
        seconds += gapSeconds * rng.nextExponential()) {
      addBurst(rng, (long) (seconds * Table.MICROS_PER_SECOND), trace);
    }
    return trace;
  }

  private void addBurst(Rng rng, long submitMicros, StagingTrace trace) {
    int firstFile = FILES_PER_DATASET * datasets.draw(rng);
    int reads = 1 + rng.nextInt(3);
    double runMicros =
        Table.MICROS_PER_SECOND * MEAN_RUN_SECONDS * (0.2 + 0.8 * rng.nextExponential());
    long outputBytes = (long) (0.3 * GB * rng.nextExponential());
    long memoryBytes = (1 + rng.nextInt(5)) * GB;
    long dueMicros =
        rng.nextInt(2) == 0
            ? Table.NEVER
            : submitMicros + (long) (1.5 * runMicros) + 30 * Table.MICROS_PER_SECOND;
    do {
      Integer[] inputs = new Integer[reads];
      int first = rng.nextInt(FILES_PER_DATASET);
      Arrays.setAll(inputs, i -> firstFile + (first + i) % FILES_PER_DATASET);
      trace
          .jobs()
          .add(
              new StagingTrace.Job(
                  submitMicros,
                  (long) (runMicros * (0.7 + 0.6 * rng.nextDouble())),
                  1000,
                  memoryBytes,
                  List.of(inputs),
                  outputBytes,
                  trace.files().get(firstFile).source(),
                  dueMicros));
    } while (trace.jobs().size() < jobs && rng.nextDouble() * MEAN_BURST >= 1);
  }
}
