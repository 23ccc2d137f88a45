package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.clustergym.internal.core.Catalog;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.core.JobLog;
import org.clustergym.internal.core.Machines;
import org.clustergym.internal.core.Outcome;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/** A batch system as an environment's dynamics: a row is a waiting job. */
final class BatchDynamics implements Dynamics, Machines {
  static final String QUEUE = "observation.queue";

  /** Loads an episode's jobs. */
  interface Loader extends StateCopy.Fixed {
    void load(long seed, long position, BatchState into);
  }

  private final BatchState state;
  private final Protocol protocol;
  private final Loader loader;
  private final Optional<JobsOfLog> log;
  private Rules rules;
  private Rules.Rule order = Rules.Rule.FCFS;
  private final int mostJobs;

  /** The rule whose choice is the only row; null to show all. */
  private Rules.@Nullable Rule onlyRule;

  private boolean limited;
  private int limit;
  private int[] shown = new int[16];
  private int rows;
  private int hiddenRows;
  private double collected;
  private boolean tracksUse;

  BatchDynamics(
      BatchState state,
      Protocol protocol,
      Settings config,
      Loader loader,
      int mostJobs,
      Optional<JobsOfLog> log) {
    this.mostJobs = mostJobs;
    this.state = state;
    this.protocol = protocol;
    this.loader = loader;
    this.log = log;
    rules = new Rules(state, config, protocol);
  }

  @Override
  public Columns.Writer declare(Columns layout) {
    rules = new Rules(state, layout.settings(), protocol);
    order = Rules.Rule.named(layout.settings().text(Catalog.ORDER));
    String rule = layout.settings().text(Catalog.RULE);
    onlyRule = rule.isEmpty() ? null : Rules.Rule.named(rule);
    // Use is slow to follow, and a row that another rule has chosen leaves nothing to decide by it.
    tracksUse =
        onlyRule == null || onlyRule == Rules.Rule.MULTIFACTOR || order == Rules.Rule.MULTIFACTOR;
    Columns.Rows table = layout.rows(QUEUE, mostJobs);
    limited = layout.settings().integer(QUEUE, 0, Columns.MAX_ROWS) > 0;
    limit = table.most();
    return new BatchColumns(
        layout, state, protocol, this, onlyRule == null ? table : new Columns.Rows(1, 1));
  }

  @Override
  public void draw(long seed) {
    draw(seed, 0);
  }

  @Override
  public void draw(long seed, long position) {
    loader.load(seed, position, state);
  }

  @Override
  public void start() {
    state.reset(tracksUse);
    collected = 0;
    protocol.begin();
    show();
  }

  /** Fills the rows with the jobs on offer, in the order of the rule and up to the limit. */
  private void show() {
    Rules.Rule rule = onlyRule;
    if (rule != null && order == Rules.Rule.FCFS && !limited) {
      shown[0] = protocol.followRule(job -> rules.value(rule, job));
      if (shown[0] != Protocol.NO_JOB) {
        rows = 1;
        return;
      }
    }
    // The oldest is the first that a scan finds, unless the hidden jobs must be counted too.
    boolean oldestOnly =
        onlyRule == Rules.Rule.FCFS && order == Rules.Rule.FCFS && state.waiting.size() <= limit;
    int offered = 0;
    for (int i = 0; i < state.waiting.size() && !(oldestOnly && offered == 1); i++) {
      if (protocol.offers(state.waiting.get(i))) {
        shown = offered < shown.length ? shown : Arrays.copyOf(shown, 2 * offered);
        shown[offered++] = state.waiting.get(i);
      }
    }
    if (order != Rules.Rule.FCFS) {
      int[] sorted =
          Arrays.stream(shown, 0, offered)
              .boxed()
              .sorted(Comparator.comparingDouble(job -> rules.value(order, job) + 0.0))
              .mapToInt(Integer::intValue)
              .toArray();
      System.arraycopy(sorted, 0, shown, 0, offered);
    }
    rows = Math.min(offered, limit);
    hiddenRows = offered - rows;
    if (onlyRule != null && rows > 1) {
      keepBest(onlyRule);
    }
  }

  private void keepBest(Rules.Rule rule) {
    double least = rules.value(rule, shown[0]);
    for (int row = 1; row < rows; row++) {
      double value = rules.value(rule, shown[row]);
      if (value < least) {
        least = value;
        shown[0] = shown[row];
      }
    }
    rows = 1;
  }

  @Override
  public int hiddenRows() {
    return hiddenRows;
  }

  int rows() {
    return rows;
  }

  int job(int row) {
    return shown[row];
  }

  @Override
  public long legal(int word) {
    return Machines.firstRows(rows, word);
  }

  @Override
  public double priority(String rule, int row) {
    return rules.value(Rules.Rule.named(rule), shown[row]);
  }

  @Override
  public void choose(int row, int device) {
    protocol.pick(shown[row]);
    show();
  }

  @Override
  public void defer() {
    protocol.defer();
    show();
  }

  @Override
  public double collectReward() {
    double gained = state.slowdowns - collected;
    collected = state.slowdowns;
    return 0 - gained / (state.end - state.first);
  }

  @Override
  public boolean done() {
    return state.allStarted();
  }

  @Override
  public long nowMicros() {
    // Before the first reset there are no jobs.
    return state.jobs.count() == 0 ? 0 : state.nowMicros - state.jobs.submit[state.first];
  }

  @Override
  public int machines() {
    return state.machines;
  }

  @Override
  public Machines choices() {
    return this;
  }

  @Override
  public Object state() {
    return this;
  }

  @Override
  public Watch watch() {
    JobLog watch = new JobLog(this::nowMicros);
    state.log = watch;
    return watch;
  }

  @Override
  public Outcome outcome() {
    return new BatchMeasures(state, log).outcome();
  }

  @Override
  public Optional<Outcome> reference(String name) {
    return name.equals("recorded") ? new BatchMeasures(state, log).recorded() : Optional.empty();
  }

  @Override
  public void forEachWork(Consumer<JobRecord> each) {
    new BatchMeasures(state, log).forEachWork(each);
  }

  @Override
  public Film film(Runnable episode) {
    episode.run();
    return new BatchMeasures(state, log).film();
  }

  @Override
  public Map<String, Double> statistics() {
    return new BatchMeasures(state, log).statistics();
  }
}
