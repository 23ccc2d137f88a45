package org.clustergym.internal.scenario.dag;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Catalog;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.dag.DagCatalog;
import org.clustergym.internal.trace.dag.TpchFormat;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.SlotHeap;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.InputSet;
import org.clustergym.scenario.Settings;

/** Sequences of jobs, each drawn uniformly from a catalogue of queries. */
final class DagSource implements EpisodeSource {

  static final Map<String, Integer> FIXED_SHAPE =
      Map.of(Offers.JOBS, 32, Offers.STAGES, 320, Offers.CHOICES, 384);

  private static final int MAX_JOBS = 200_000;

  private final Settings config;
  private final boolean median;
  private final List<Plan> plans;
  private final String fingerprint;

  DagSource(Settings config) {
    this.config = config;
    median = config.choice("workload.durations", List.of("random", "median")).equals("median");
    String trace = config.text("workload.trace");
    TraceStore store =
        trace.isEmpty() ? null : TraceStore.open(Home.standard(), trace).requiring(DagCatalog.ROWS);
    plans =
        (store == null ? SyntheticDags.catalog() : store.document(DagCatalog.class))
            .queries().stream().map(query -> new Plan(query, median)).toList();
    fingerprint = store == null ? "synthetic-dags" : store.manifest().fingerprint();
  }

  @Override
  public Dynamics open(String split) {
    List<String> heldOut =
        List.of(StringUtils.split(config.text("workload.held_out").toLowerCase(Locale.ROOT), ", "));
    String wanted =
        config.choice("splits." + split + ".queries", List.of("seen", "all", "held_out"));
    List<Plan> drawn =
        plans.stream()
            .filter(
                plan ->
                    wanted.equals("all")
                        || heldOut.contains(plan.query.query()) == wanted.equals("held_out"))
            .toList();
    if (drawn.isEmpty()) {
      throw new InputException(
          "the "
              + split
              + " split has no queries. In workload.held_out, list some of them, but not all");
    }
    int jobs = config.integer("workload.jobs", 1, MAX_JOBS);
    double gapMs = 1000 * config.number("workload.mean_gap_s", 0, 1e7 / jobs);
    return dynamics(
        Offers.Extent.of(jobs, drawn),
        seed -> {
          Rng rng = new Rng(seed);
          List<Spark.Arrival> arrivals = new ArrayList<>();
          for (long atMs = 0;
              arrivals.size() < jobs;
              atMs += (long) (gapMs * rng.nextExponential())) {
            arrivals.add(new Spark.Arrival(drawn.get(rng.nextInt(drawn.size())), atMs));
          }
          return arrivals;
        });
  }

  private Dynamics dynamics(Offers.Extent extent, DagDynamics.Arrivals arrivals) {
    return new DagDynamics(
        new Spark(
            new Executors(config.integer("cluster.executors", 1, SlotHeap.MAX_SLOTS), median)),
        config,
        extent,
        arrivals);
  }

  @Override
  public Listed listed(Path file) {
    Map<List<String>, Plan> named =
        plans.stream()
            .collect(
                Collectors.toMap(
                    plan -> List.of(plan.query.sizeGb(), plan.query.query()), plan -> plan));
    Map<String, List<Spark.Arrival>> cases = new LinkedHashMap<>();
    CsvFile.read(
        file,
        CsvColumns.named("case", "size_gb", "query", "arrival_ms"),
        row -> {
          Plan plan = named.get(TpchFormat.key(row, 1, 2));
          if (plan == null) {
            throw row.error(
                "the workload has no query %s at size %s. Name another, or set workload.trace"
                    .formatted(row.text(2), row.text(1)));
          }
          cases
              .computeIfAbsent(row.required(0), unused -> new ArrayList<>())
              .add(new Spark.Arrival(plan, row.integer(3, SlotHeap.NEVER / 2)));
        },
        reason -> {});
    if (cases.isEmpty()) {
      throw new InputException(file + " lists no episodes. Add a row under the header");
    }
    return new Listed(
        cases.values().stream()
            .map(
                jobs ->
                    jobs.stream().sorted(Comparator.comparingLong(Spark.Arrival::atMs)).toList())
            .<Supplier<Dynamics>>map(
                jobs -> () -> dynamics(Offers.Extent.of(jobs.size(), plans), seed -> jobs))
            .toList(),
        count -> 0);
  }

  @Override
  public Map<String, Object> settingsForRule(String heuristic) {
    return DagRules.NAMES.contains(heuristic) ? Map.of(Catalog.ORDER, heuristic) : Map.of();
  }

  @Override
  public Map<String, Integer> fixedShape() {
    return FIXED_SHAPE;
  }

  @Override
  public Measure score() {
    return Outcome.MEAN_COMPLETION;
  }

  @Override
  public InputSet inputs() {
    return DagFeatures.SET;
  }

  @Override
  public String fingerprint() {
    return fingerprint;
  }
}
