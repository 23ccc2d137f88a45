package org.clustergym.internal.scenario.batch;

import java.util.function.IntToDoubleFunction;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/** A batch system as an environment's dynamics: a row is a waiting job. */
final class BatchDynamics implements Dynamics.Deferring, Rules.OfRows, TrueRunTimes.OfRows {
  static final String RULE = "observation.rule";
  static final String QUEUE = "observation.queue";

  /** Loads an episode's jobs. */
  interface Loader extends StateCopy.Fixed {
    void load(long seed, long position, BatchState into);
  }

  private final BatchState state;
  private final Protocol protocol;
  private final Loader loader;
  private final Rules rules;
  private final Rules.Rule order;
  private final IntToDoubleFunction valueInOrder;
  private final JobOrder ordering = new JobOrder();
  private final BatchColumns columns;
  private final int limit;
  private final boolean limited;

  /** The rule whose choice is the only row; null to show all. */
  private final Rules.@Nullable Rule onlyRule;

  private int[] shown = new int[16];
  private int rows;
  private int hiddenRows;

  // The episode that is loaded, which a learner plays several times.
  private long seed;
  private long position = -1;

  BatchDynamics(BatchState state, Protocol protocol, Loader loader, int mostJobs, Columns layout) {
    this.state = state;
    this.protocol = protocol;
    this.loader = loader;
    rules = new Rules(state, layout.settings(), protocol);
    order = Rules.Rule.named(layout.settings().text("observation.order"));
    valueInOrder = job -> rules.value(order, job);
    String rule = layout.settings().text(RULE);
    onlyRule = rule.isEmpty() ? null : Rules.Rule.named(rule);
    Columns.Rows table = layout.rows(QUEUE, mostJobs);
    limited = !table.grows();
    limit = table.most();
    columns =
        new BatchColumns(layout, state, protocol, onlyRule == null ? table : Columns.Rows.of(1));
  }

  @Override
  public void reset(long newSeed) {
    reset(newSeed, 0);
  }

  @Override
  public void reset(long newSeed, long newPosition) {
    if (newSeed != seed || newPosition != position) {
      loader.load(newSeed, newPosition, state);
      seed = newSeed;
      position = newPosition;
    }
    // Use is slow to follow, and a row that another rule has chosen leaves nothing to decide by it.
    state.reset(
        (onlyRule == null && columns.showsFairShare())
            || onlyRule == Rules.Rule.MULTIFACTOR
            || order == Rules.Rule.MULTIFACTOR);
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
    if (shown.length < state.waiting.size()) {
      shown = new int[2 * state.waiting.size()];
    }
    int offered = 0;
    for (int i = 0; i < state.waiting.size() && !(oldestOnly && offered == 1); i++) {
      if (protocol.offers(state.waiting.get(i))) {
        shown[offered++] = state.waiting.get(i);
      }
    }
    if (order != Rules.Rule.FCFS) {
      ordering.sort(shown, offered, valueInOrder);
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
  public int onlyRow() {
    return rows == 1 && hiddenRows == 0 ? 0 : -1;
  }

  @Override
  public void observe() {
    columns.write(shown, rows, hiddenRows);
  }

  @Override
  public double value(Rules.Rule rule, int row) {
    return rules.value(rule, shown[row]);
  }

  @Override
  public long runMicros(int row) {
    return state.jobs.run[shown[row]];
  }

  @Override
  public int processors(int row) {
    return state.jobs.processors[shown[row]];
  }

  @Override
  public void act(int row) {
    protocol.pick(shown[row]);
    show();
  }

  @Override
  public void defer() {
    protocol.defer();
    show();
  }

  @Override
  public boolean done() {
    return state.allStarted();
  }
}
