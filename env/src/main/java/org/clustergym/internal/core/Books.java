package org.clustergym.internal.core;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.clustergym.InputException;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Measured;
import org.clustergym.scenario.StateCopy;
import org.clustergym.scenario.WaitRelaxation;
import org.jspecify.annotations.Nullable;

/** The {@link Ledger} that a scenario writes in, and all that follows from it. */
public final class Books implements Ledger, Accounts {
  private static final Measured P99_COMPLETION = new Measured.Cost("p99_completion_s", "s");

  // The stages of a piece of work.
  private static final byte WAITING = 0;
  private static final byte THROWN_OUT = 1;
  private static final byte RUNNING = 2;
  private static final byte ENDED = 3;

  /** What a scenario declares once. */
  private static final class Declared implements StateCopy.Fixed {
    final Map<Measured, DoubleSupplier> measures = new LinkedHashMap<>();
    @Nullable DoubleSupplier score;
    final Map<String, DoubleSupplier> statistics = new TreeMap<>();
    final Map<String, Consumer<Ledger>> references = new HashMap<>();
    @Nullable DoubleSupplier bound;
    @Nullable Supplier<WaitRelaxation> exactProblem;
    Labels labels = (work, plain) -> plain;
    int lanes = 1;
    double capacity = 1;
  }

  private final Measured score;
  private final boolean meanOfWait;
  private final boolean meanOfCompletion;
  private final Declared declared = new Declared();

  // By work. While it waits, its entry in waits is its wait so far less the time.
  private byte[] stages = {};
  private long[] arrivals = {};
  private long[] waits = {};
  private long[] ends = {};
  private double[] sizes = {};
  private int[] users = {};
  private int[] lanesHeld = {};

  private int expected;
  private int arrived;
  private int waiting;
  private int unfinished;
  private long busyLanes;
  private double waitingSize;
  private long nowMicros;

  /** The score times the expected work, in microseconds if it is a mean time. */
  private double total;

  private double collected;
  private @Nullable StepLog steps;
  private @Nullable Gantt chart;

  public Books(Measured score) {
    this.score = score;
    meanOfWait = score.is(MEAN_WAIT);
    meanOfCompletion = score.is(MEAN_COMPLETION);
  }

  /** Begins an episode. */
  public void clear() {
    expected = 0;
    arrived = 0;
    waiting = 0;
    unfinished = 0;
    busyLanes = 0;
    waitingSize = 0;
    nowMicros = 0;
    total = 0;
    collected = 0;
    if (steps != null) {
      steps.clear();
    }
    if (chart != null) {
      chart = new Gantt(declared.lanes);
    }
  }

  @Override
  public void cluster(int lanes, double capacity) {
    declared.lanes = lanes;
    declared.capacity = capacity;
  }

  @Override
  public void measure(Measured measure, DoubleSupplier value) {
    declared.measures.put(measure, value);
    if (measure.is(score)) {
      declared.score = value;
    }
  }

  @Override
  public void statistic(String name, DoubleSupplier value) {
    declared.statistics.put(name, value);
  }

  @Override
  public void reference(String name, Consumer<Ledger> episode) {
    declared.references.put(name, episode);
  }

  @Override
  public void bound(DoubleSupplier value) {
    declared.bound = value;
  }

  @Override
  public double bound() {
    if (declared.bound == null && !meanOfWait && !meanOfCompletion) {
      throw new InputException(
          "this scenario gives no bound on %s. Its author can add one with Ledger.bound"
              .formatted(score.name()));
    }
    return declared.bound == null ? 0 : declared.bound.getAsDouble();
  }

  @Override
  public void exactProblem(Supplier<WaitRelaxation> problem) {
    declared.exactProblem = problem;
  }

  @Override
  public Optional<WaitRelaxation> exactProblem() {
    return Optional.ofNullable(declared.exactProblem).map(Supplier::get);
  }

  @Override
  public void labels(Labels labels) {
    declared.labels = labels;
  }

  @Override
  public void expect(int count) {
    expected = count;
    if (stages.length != count) {
      stages = new byte[count];
      arrivals = new long[count];
      waits = new long[count];
      ends = new long[count];
      sizes = new double[count];
      users = new int[count];
      lanesHeld = new int[count];
    }
  }

  @Override
  public void advanceTo(long micros) {
    long passed = micros - nowMicros;
    total += (double) passed * (meanOfWait ? waiting : meanOfCompletion ? unfinished : 0);
    if (steps != null) {
      steps.waitingShareSeconds += Table.seconds(passed) * (waitingSize / declared.capacity);
      steps.busyShareSeconds += Table.seconds(passed) * ((double) busyLanes / declared.lanes);
    }
    nowMicros = micros;
  }

  @Override
  public int arrived(double size, int user) {
    if (arrived == expected) {
      throw new InputException(
          "more work has arrived than the %d that the ledger expects. Call expect at each reset"
              .formatted(expected));
    }
    arrivals[arrived] = nowMicros;
    waits[arrived] = 0;
    sizes[arrived] = size;
    users[arrived] = user;
    unfinished++;
    queue(arrived, WAITING);
    return arrived++;
  }

  private void queue(int work, byte stage) {
    stages[work] = stage;
    waits[work] -= nowMicros;
    waiting++;
    waitingSize += sizes[work];
    if (chart != null) {
      chart.waiting(nowMicros, 1);
    }
  }

  @Override
  public void started(int work, int lanes) {
    require(work, stages[work] < RUNNING, "start");
    boolean restarted = stages[work] == THROWN_OUT;
    stages[work] = RUNNING;
    waits[work] += nowMicros;
    lanesHeld[work] = lanes;
    busyLanes += lanes;
    waitingSize = --waiting == 0 ? 0 : waitingSize - sizes[work];
    if (steps != null) {
      steps.started.add(task(work, restarted));
    }
    if (chart != null) {
      chart.waiting(nowMicros, -1);
      chart.takeAny(nowMicros, lanes, work);
    }
  }

  @Override
  public void occupied(int lane, int work) {
    busyLanes++;
    if (chart != null) {
      chart.take(nowMicros, lane, work);
    }
  }

  @Override
  public void freed(int lane) {
    busyLanes--;
    if (chart != null) {
      chart.free(nowMicros, lane);
    }
  }

  @Override
  public void ended(int work) {
    stop(work, "end");
    stages[work] = ENDED;
    ends[work] = nowMicros;
    unfinished--;
    if (steps != null) {
      steps.ended.add(task(work, false));
    }
  }

  @Override
  public void thrownOut(int work) {
    stop(work, "be thrown out");
    queue(work, THROWN_OUT);
  }

  private void stop(int work, String verb) {
    require(work, stages[work] == RUNNING, verb);
    busyLanes -= lanesHeld[work];
    if (chart != null) {
      chart.freeAny(nowMicros, work);
    }
  }

  private void require(int work, boolean possible, String verb) {
    if (work >= arrived || !possible) {
      throw new InputException(
          "the scenario's work %d cannot %s now. Work arrives, starts, and then ends or is thrown out"
              .formatted(work, verb));
    }
  }

  @Override
  public boolean isFilmed() {
    return chart != null;
  }

  @Override
  public void levels(int lane, double... values) {
    if (chart != null) {
      chart.levels(nowMicros, lane, values.clone());
    }
  }

  @Override
  public void addToScore(double amount) {
    total += amount;
  }

  private StepLog.Task task(int work, boolean restarted) {
    return new StepLog.Task(
        work, work, users[work], waitSeconds(work), sizes[work] / declared.capacity, restarted);
  }

  private long waitMicros(int work) {
    return waits[work] + (stages[work] < RUNNING ? nowMicros : 0);
  }

  private double waitSeconds(int work) {
    return Table.seconds(waitMicros(work));
  }

  private double mean(double sum) {
    return (meanOfWait || meanOfCompletion ? sum / Table.MICROS_PER_SECOND : sum)
        / Math.max(1, expected);
  }

  @Override
  public int machines() {
    return declared.lanes;
  }

  @Override
  public double collectReward() {
    double gained = mean(total - collected);
    collected = total;
    return score.higherIsBetter() ? gained : 0 - gained;
  }

  @Override
  public long nowMicros() {
    return nowMicros;
  }

  @Override
  public Outcome outcome() {
    WaitTally tally = new WaitTally(arrived);
    for (int work = 0; work < arrived; work++) {
      tally.add(waitSeconds(work), sizes[work]);
    }
    double value = declared.score == null ? mean(total) : declared.score.getAsDouble();
    Outcome outcome = tally.outcome(value, expected, arrived - waiting);
    Map<Measured, Double> details = outcome.details();
    if (meanOfCompletion) {
      details.put(P99_COMPLETION, p99CompletionSeconds());
    } else if (!meanOfWait) {
      details.put(MEAN_WAIT, tally.mean());
    }
    declared.measures.forEach((measure, own) -> details.put(measure, own.getAsDouble()));
    details.keySet().removeIf(score::is);
    if (details.keySet().stream().noneMatch(UNPLACEABLE::is)) {
      details.put(UNPLACEABLE, 0.0);
    }
    return outcome;
  }

  private double p99CompletionSeconds() {
    WaitTally times = new WaitTally(arrived);
    for (int work = 0; work < arrived; work++) {
      times.add(
          Table.seconds((stages[work] == ENDED ? ends[work] : nowMicros) - arrivals[work]), 1);
    }
    return times.outcome(0, 0, 0).p99WaitSeconds();
  }

  @Override
  public StepRecorder recordSteps() {
    StepLog log = new StepLog();
    steps = log;
    return () -> {
      log.nowSeconds = Table.seconds(nowMicros);
      return log;
    };
  }

  @Override
  public Film film(Runnable episode) {
    chart = new Gantt(declared.lanes);
    try {
      episode.run();
      return chart.film(nowMicros);
    } finally {
      chart = null;
    }
  }

  @Override
  public void forEachWork(Consumer<JobRecord> each) {
    for (int work = 0; work < arrived; work++) {
      JobRecord plain =
          new JobRecord(
              Integer.toString(work),
              "",
              sizes[work] / declared.capacity,
              Table.seconds(arrivals[work]),
              waitSeconds(work),
              stages[work] == ENDED
                  ? Table.seconds(ends[work] - arrivals[work] - waits[work])
                  : Double.NaN,
              stages[work] != WAITING,
              Double.NaN);
      Optional.ofNullable(declared.labels.of(work, plain)).ifPresent(each);
    }
  }

  @Override
  public Map<String, Double> statistics() {
    Map<String, Double> values = new TreeMap<>(Map.of("jobs", (double) expected));
    declared.statistics.forEach((name, value) -> values.put(name, value.getAsDouble()));
    return values;
  }

  @Override
  public Optional<Outcome> reference(String name) {
    Books other = new Books(score);
    declared.references.getOrDefault(name, ledger -> {}).accept(other);
    return other.arrived == 0 ? Optional.empty() : Optional.of(other.outcome());
  }
}
