package org.clustergym.internal.scenario.dag;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.env.AgentInputs;
import org.clustergym.env.InputSet;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.trace.dag.DagCatalog;
import org.clustergym.internal.trace.dag.TpchFormat;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.SlotHeap;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.Trace;

/** Sequences of jobs, each drawn uniformly from a catalogue of queries. */
final class DagSource implements EpisodeSource, AgentInputs {

  static final String ORDER = "observation.order";

  private static final int MAX_JOBS = 200_000;

  private final Settings config;
  private final boolean median;
  private final List<Plan> plans;
  private final String fingerprint;

  DagSource(Settings config) {
    this.config = config;
    median = config.choice("workload.durations", List.of("random", "median")).equals("median");
    String name = config.text("workload.trace");
    Trace<DagCatalog> trace =
        name.isEmpty()
            ? new Trace<>(SyntheticDags.catalog(), "synthetic-dags")
            : Trace.read(name, DagCatalog.ROWS, DagCatalog.class);
    plans = trace.document().queries().stream().map(query -> new Plan(query, median)).toList();
    fingerprint = trace.fingerprint();
  }

  @Override
  public Dynamics open(String split, Columns columns, Ledger ledger) {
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
            })
        .open(columns, ledger);
  }

  private Opener dynamics(Offers.Extent extent, DagDynamics.Arrivals arrivals) {
    int executors = config.integer("cluster.executors", 1, SlotHeap.MAX_SLOTS);
    return (columns, ledger) ->
        new DagDynamics(
            new Spark(new Executors(executors, median, ledger)), extent, arrivals, columns, ledger);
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
            .map(jobs -> dynamics(Offers.Extent.of(jobs.size(), plans), seed -> jobs))
            .toList(),
        count -> 0);
  }

  @Override
  public Map<String, Object> settingsForRule(String heuristic) {
    return DagRules.NAMES.contains(heuristic) ? Map.of(ORDER, heuristic) : Map.of();
  }

  @Override
  public Map<String, Integer> fixedShape() {
    return Map.of(Offers.JOBS, 32, Offers.STAGES, 320, Offers.CHOICES, 384);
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
