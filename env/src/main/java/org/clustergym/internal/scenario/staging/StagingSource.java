package org.clustergym.internal.scenario.staging;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.clustergym.InputException;
import org.clustergym.env.InputSet;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.features.ContextFeatures;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.LogSource;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.store.History;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Shapes;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Measured;
import org.clustergym.scenario.Settings;

/** Staging episodes, from an imported trace or the generator. */
public final class StagingSource implements PlacementSource, LogSource {
  private static final long MAX_SEGMENTS = 1_000_000_000;

  private final Settings config;
  private final StagingPlan.Rules rules;
  private final StagingGenerator generator;
  private final Optional<StagingTrace> imported;
  private final List<StagingTrace.Node> nodes;
  private final String fingerprint;

  StagingSource(Settings config) {
    this.config = config;
    rules = StagingPlan.Rules.of(config);
    generator = new StagingGenerator(config);
    String name = config.text("workload.trace");
    Optional<TraceStore> store =
        name.isEmpty()
            ? Optional.empty()
            : Optional.of(TraceStore.open(Home.standard(), name).requiring(StagingTrace.ROWS));
    fingerprint = store.map(each -> each.manifest().fingerprint()).orElse("synthetic-staging");
    imported = store.map(each -> each.document(StagingTrace.class));
    List<StagingTrace.Node> listed =
        imported.map(StagingTrace::nodes).orElse(List.of(StagingGenerator.LARGEST));
    int count =
        imported.isPresent() && config.integer("cluster.machines", 0, Workload.MAX_MACHINES) == 0
            ? listed.size()
            : generator.nodes();
    nodes = IntStream.range(0, count).mapToObj(i -> listed.get(i % listed.size())).toList();
    if (!Unplaceable.isDropped(config)) {
      imported.ifPresent(this::requireAllPlaceable);
    }
  }

  private void requireAllPlaceable(StagingTrace trace) {
    Shapes shapes = new Shapes(sizesOf(nodes));
    List<StagingTrace.Job> tooLarge =
        trace.jobs().stream().filter(job -> !shapes.anyHolds(needsOf(job, trace))).toList();
    if (!tooLarge.isEmpty()) {
      StagingTrace.Job first = tooLarge.get(0);
      throw Unplaceable.refusal(
          tooLarge.size(),
          trace.jobs().size(),
          "jobs",
          "the first, number %,d in order of submission, needs %s CPUs, %,d bytes of memory and %,d bytes of cache for its inputs, which no node has"
              .formatted(
                  trace.jobs().indexOf(first) + 1,
                  BigDecimal.valueOf(first.cpuMilli(), 3).stripTrailingZeros().toPlainString(),
                  first.memoryBytes(),
                  trace.inputBytes(first)));
    }
  }

  /** The cache counts as a third resource here, since a job's inputs must all be in it at once. */
  private static long[][] sizesOf(List<StagingTrace.Node> nodes) {
    return nodes.stream()
        .map(node -> new long[] {node.cpuMilli(), node.memoryBytes(), node.cacheBytes()})
        .toArray(long[][]::new);
  }

  private static long[] needsOf(StagingTrace.Job job, StagingTrace trace) {
    return new long[] {job.cpuMilli(), job.memoryBytes(), trace.inputBytes(job)};
  }

  @Override
  public Optional<TimeSplit> range(String split) {
    return imported.map(whole -> TimeSplit.of(config, split, whole.jobs().size()));
  }

  @Override
  public Power power() {
    return Power.of(config);
  }

  @Override
  public List<Resource> resources() {
    return List.of(
        new Resource(
            "cpu", nodes.stream().mapToLong(StagingTrace.Node::cpuMilli).reduce(1, Math::max)),
        new Resource(
            "memory",
            nodes.stream().mapToLong(StagingTrace.Node::memoryBytes).reduce(1, Math::max)));
  }

  @Override
  public Measured score() {
    return Ledger.MEAN_COMPLETION;
  }

  @Override
  public InputSet inputs() {
    return ContextFeatures.over("job", List.of());
  }

  @Override
  public String fingerprint() {
    return fingerprint;
  }

  @Override
  public boolean playsWhole() {
    return imported.isPresent();
  }

  @Override
  public WorkloadSampler sampler(String split) {
    Function<Rng, StagingTrace> traces =
        imported
            .<Function<Rng, StagingTrace>>map(
                whole -> {
                  TimeSplit range = range(split).orElseThrow();
                  return rng ->
                      new StagingTrace(
                          nodes, whole.sources(), whole.files(), range.draw(rng, whole.jobs()));
                })
            .orElse(generator::draw);
    StagingPlan plan = newPlan();
    return new WorkloadSampler() {
      @Override
      public int machines() {
        return nodes.size();
      }

      @Override
      public List<SimulatorPlugin> parts(Simulator simulator) {
        return new Staging(simulator, plan).withScore();
      }

      @Override
      public void draw(long seed, Workload into) {
        Rng rng = new Rng(seed);
        fill(traces.apply(rng), rng.nextLong(), plan, into);
      }
    };
  }

  public StagingPlan newPlan() {
    return new StagingPlan(rules);
  }

  private void fill(StagingTrace trace, long seed, StagingPlan plan, Workload into) {
    long origin = trace.jobs().get(0).submitMicros();
    long fixedMicros = config.micros("episode.horizon_s", 0, Table.MAX_SECONDS);
    long[][] sizes = sizesOf(trace.nodes());
    Shapes shapes = new Shapes(sizes);
    into.clear(0);
    into.setCapacities(sizes);
    List<StagingTrace.Job> kept = new ArrayList<>();
    double bytes = 0;
    for (StagingTrace.Job job : trace.jobs()) {
      long inputBytes = trace.inputBytes(job);
      if (fixedMicros > 0 && job.submitMicros() - origin >= fixedMicros) {
        break;
      } else if (shapes.anyHolds(needsOf(job, trace))) {
        int task =
            into.add(
                job.submitMicros() - origin,
                job.durationMicros(),
                0,
                kept.size(),
                kept.size(),
                Workload.QUEUED);
        into.setRequests(task, new long[] {job.cpuMilli(), job.memoryBytes()});
        kept.add(job);
        bytes += (double) inputBytes + (double) job.outputBytes();
      } else if (!Unplaceable.isDropped(config)) {
        // A synthetic job, since those of a trace were checked as it was loaded.
        throw Unplaceable.refusal(
            trace.jobs().stream().filter(each -> !shapes.anyHolds(needsOf(each, trace))).count(),
            trace.jobs().size(),
            "jobs",
            "their inputs are larger than cluster.cache_gb");
      } else {
        into.leaveOut();
      }
    }
    if (bytes / (double) rules.segmentBytes() > MAX_SEGMENTS) {
      throw new InputException(
          "an episode would move over " + MAX_SEGMENTS + " segments. Raise staging.segment_mb");
    }
    into.seal();
    long slowest =
        LongStream.concat(
                trace.nodes().stream().mapToLong(StagingTrace.Node::bytesPerSecond),
                trace.sources().stream().mapToLong(StagingTrace.Source::bytesPerSecond))
            .min()
            .orElseThrow();
    double retryMicros =
        bytes / (double) rules.segmentBytes() * (double) rules.retryMicros() * rules.failureRate();
    into.endAfterWork(
        trace.jobs().get(trace.jobs().size() - 1).submitMicros() - origin,
        fixedMicros,
        History.HOUR_MICROS
            + (1e6 * bytes / (double) slowest + retryMicros) / (1 - rules.failureRate()));
    plan.set(new StagingTrace(trace.nodes(), trace.sources(), trace.files(), kept), origin, seed);
  }
}
