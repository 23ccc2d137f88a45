package org.clustergym.internal.scenario.cell;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.clustergym.InputException;
import org.clustergym.env.Measure;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.SliceRules;
import org.clustergym.internal.scenario.StartRange;
import org.clustergym.internal.store.History;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.Band;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Settings;

/** Episodes of a whole Borg cell, or of a random share of its machines and their tasks. */
final class BorgCell implements PlacementSource {
  /** One window serves every start in this many hours. */
  private static final int WINDOW_HOURS = 4;

  private static final int WINDOWS_KEPT = 6;

  private final Settings config;
  private final TraceStore store;
  private final long untilSeconds;
  private final SliceRules size;
  private final CellPlan.Rules rules;
  private final Map<Integer, CellWindow> windows = new LinkedHashMap<>(WINDOWS_KEPT, 1, true);

  BorgCell(Settings config) {
    this.config = config;
    store =
        TraceStore.open(Home.standard(), config.text("workload.trace"))
            .requiring(Table.TASK_EVENTS);
    untilSeconds = config.wholeNumber("workload.until_s", 1, Table.MAX_SECONDS);
    int asked = config.integer("cluster.machines", 0, Workload.MAX_MACHINES);
    size =
        SliceRules.of(
            config,
            asked == 0 ? store.machines().count() : Math.min(asked, store.machines().count()),
            true);
    List<Band> bands = store.bands();
    int production =
        bands.stream()
            .filter(band -> band.name().equals(Band.PRODUCTION))
            .findFirst()
            .orElseThrow()
            .lowest();
    List<Integer> weights =
        bands.stream()
            .map(
                band ->
                    config.integer(
                        "score.weight."
                            + (band.lowest() == 0
                                ? "free"
                                : band.lowest() < production ? "other" : "production"),
                        0,
                        1_000_000))
            .toList();
    rules =
        new CellPlan.Rules(
            bands,
            production,
            weights,
            config.integer("actions.candidates", 1, 1024),
            config.flag("cluster.evict_on_overload"),
            config.flag("workload.never_started"),
            config.micros("cluster.retry_s", 0, Table.MAX_SECONDS));
    if (rules.evictOnOverload() && !store.has(Table.TASK_USAGE)) {
      throw new InputException(
          "cluster.evict_on_overload needs usage data, and the trace store '"
              + store.name()
              + "' has none. Import it with its usage table");
    }
  }

  @Override
  public Power power() {
    return Power.of(config);
  }

  @Override
  public List<Resource> resources() {
    return SliceRules.RESOURCES;
  }

  @Override
  public int maxPriority() {
    return store.manifest().maxPriority();
  }

  @Override
  public Measure score() {
    return Measure.seconds("weighted_wait_and_lost_work_s");
  }

  @Override
  public String fingerprint() {
    return store.manifest().fingerprint();
  }

  @Override
  public WorkloadSampler sampler(String split) {
    return new CellSampler(
        store,
        size,
        rules,
        StartRange.of(config, split, store, size.horizonMicros()),
        this::window);
  }

  @Override
  public double overlap(String split) {
    return StartRange.of(config, split, store, size.horizonMicros()).overlap(size.horizonMicros())
        * size.machines()
        / store.machines().count();
  }

  private synchronized CellWindow window(long startMicros) {
    int firstHour = History.hourOf(startMicros) / WINDOW_HOURS * WINDOW_HOURS;
    long toMicros = (firstHour + WINDOW_HOURS) * History.HOUR_MICROS + size.horizonMicros();
    CellWindow window =
        windows.computeIfAbsent(
            firstHour,
            hour -> new CellWindow(store, hour, toMicros, untilSeconds * Table.MICROS_PER_SECOND));
    if (windows.size() > WINDOWS_KEPT) {
      windows.remove(windows.keySet().iterator().next());
    }
    return window;
  }
}
