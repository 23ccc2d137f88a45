package org.clustergym.internal.scenario.slice;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.ClusterState;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.placement.ClusterStateSampler;
import org.clustergym.internal.placement.Placement;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.SliceRules;
import org.clustergym.internal.scenario.StartRange;
import org.clustergym.internal.store.Attempts;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.Machines;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Settings;

/**
 * Episodes cut from a Borg trace: a start time, some machines, and the attempts recorded on them.
 */
final class BorgSlices implements PlacementSource, ClusterState.Reader {
  private static final CsvColumns LIST_COLUMNS = CsvColumns.named("start_s", "machine_ids");
  private static final Pattern SPACES = Pattern.compile("[\\s\\h]+");
  private static final int BUCKETS = 10;

  private final Settings config;
  private final SliceRules rules;
  private final Alterations alterations;
  private final long untilSeconds;
  private final TraceStore store;
  private final Machines machines;

  BorgSlices(Settings config) {
    this.config = config;
    rules = SliceRules.of(config);
    alterations = Alterations.of(config);
    untilSeconds = config.wholeNumber("workload.until_s", 1, Table.MAX_SECONDS);
    store =
        TraceStore.open(Home.standard(), config.text("workload.trace"))
            .requiring(Table.TASK_EVENTS);
    machines = store.machines();
  }

  static int bucket(long machineId) {
    return (int) (((machineId * 0x9E3779B97F4A7C15L) >>> 32) % BUCKETS);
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
  public Dynamics describe(ClusterState state, Columns columns) {
    return ClusterStateSampler.of(this, state, columns, into -> into.clear(rules.horizonMicros()));
  }

  @Override
  public List<String> alterations() {
    return alterations.describe();
  }

  @Override
  public String fingerprint() {
    return store.manifest().fingerprint();
  }

  @Override
  public WorkloadSampler sampler(String split) {
    return new RandomSlices(split, pool(split), range(split));
  }

  @Override
  public double overlap(String split) {
    return range(split).overlap(rules.horizonMicros())
        * Math.min(1, (double) rules.machines() / pool(split).length);
  }

  private StartRange range(String split) {
    return StartRange.of(config, split, store, rules.horizonMicros());
  }

  /** The machines that a split may use. */
  private int[] pool(String split) {
    String key = "splits." + split;
    int firstBucket = config.integer(key + ".first_bucket", 0, BUCKETS - 1);
    int lastBucket = config.integer(key + ".last_bucket", firstBucket, BUCKETS - 1);
    return IntStream.range(0, machines.count())
        .filter(m -> bucket(machines.id(m)) >= firstBucket && bucket(machines.id(m)) <= lastBucket)
        .toArray();
  }

  @Override
  public Listed listed(Path file) {
    List<Slice> episodes = new ArrayList<>();
    CsvFile.read(file, LIST_COLUMNS, row -> episodes.add(parse(row)), reason -> {});
    if (episodes.isEmpty()) {
      throw new InputException(file + " lists no episodes. Add a row under the header");
    }
    return new Listed(
        episodes.stream()
            .<Opener>map(slice -> (columns, ledger) -> new Placement(this, slice, columns))
            .toList(),
        count -> overlap(episodes.subList(0, count)));
  }

  /** The share of a slice's machine hours that another has too, over all pairs. */
  private double overlap(List<Slice> slices) {
    Map<Integer, List<Slice>> byMachine = new HashMap<>();
    for (Slice slice : slices) {
      Arrays.stream(slice.chosen)
          .forEach(
              machine ->
                  byMachine.computeIfAbsent(machine, unused -> new ArrayList<>()).add(slice));
    }
    double shared = 0;
    for (List<Slice> users : byMachine.values()) {
      users.sort(Comparator.comparingLong(slice -> slice.startMicros));
      // Sums over the earlier slices that are still running, so that each pair needs no visit.
      double weights = 0;
      double weightedEnds = 0;
      int oldest = 0;
      for (Slice slice : users) {
        for (; users.get(oldest).end() <= slice.end() - 1; oldest++) {
          weights -= users.get(oldest).weight();
          weightedEnds -= users.get(oldest).weight() * users.get(oldest).end();
        }
        shared += slice.weight() * (weightedEnds - weights * (slice.end() - 1));
        weights += slice.weight();
        weightedEnds += slice.weight() * slice.end();
      }
    }
    return 2 * shared / Math.max(1, (double) slices.size() * (slices.size() - 1));
  }

  /** A listed episode. */
  private final class Slice extends Alterations.Altered {
    final long startMicros;
    final int[] chosen;

    Slice(long startMicros, int[] chosen) {
      super(alterations);
      this.startMicros = startMicros;
      this.chosen = chosen;
    }

    /** In episode lengths. */
    double end() {
      return 1 + (double) startMicros / (double) rules.horizonMicros();
    }

    /** Of each of its machines, so that two equal slices overlap by 1. */
    double weight() {
      return 1 / Math.sqrt(chosen.length);
    }

    @Override
    public int machines() {
      return chosen.length;
    }

    @Override
    void fill(long seed, Workload into) {
      cut(startMicros, chosen, store.newAttemptCursor(), into);
    }
  }

  private Slice parse(CsvRow row) {
    long startMicros = row.millionths(0, Table.MAX_SECONDS);
    if (startMicros > untilSeconds * Table.MICROS_PER_SECOND) {
      throw row.error(
          "start_s is after workload.until_s, " + untilSeconds + ". Raise that setting");
    }
    SortedSet<Integer> chosen = new TreeSet<>();
    for (String id : SPACES.split(row.text(1), 0)) {
      int machine = machines.indexOf(row.integer(1, id, Long.MAX_VALUE));
      if (machine < 0 || !machines.at(machine, startMicros).usable()) {
        throw row.error(
            "machine "
                + id
                + (machine < 0
                    ? " is not in the trace"
                    : " is not up with a known capacity at start_s")
                + ". Remove or replace it");
      }
      if (!chosen.add(machine)) {
        throw row.error("machine " + id + " is listed twice. Keep one");
      }
    }
    return new Slice(startMicros, chosen.stream().mapToInt(Integer::intValue).toArray());
  }

  private void cut(long startMicros, int[] slice, Attempts attempts, Workload into) {
    into.clear(rules.horizonMicros());
    attempts.prefetch(slice, startMicros, startMicros + rules.horizonMicros());
    for (int position = 0; position < slice.length; position++) {
      int machine = slice[position];
      Machines.State state = machines.at(machine, startMicros);
      rules.setCapacity(into, position, state.cpu(), state.memory());
      attempts.select(machine, startMicros, startMicros + rules.horizonMicros());
      while (attempts.next()) {
        add(attempts, startMicros, position, into);
      }
    }
  }

  private void add(Attempts attempt, long startMicros, int position, Workload into) {
    long untilMicros = untilSeconds * Table.MICROS_PER_SECOND;
    long schedule = attempt.scheduleMicros();
    if (schedule > untilMicros) {
      return;
    }
    boolean running = schedule <= startMicros;
    int task =
        into.add(
            running ? Workload.CARRIED_OVER : Math.max(attempt.submitMicros() - startMicros, 0),
            attempt.endMicros() > untilMicros
                ? Table.NEVER
                : attempt.endMicros() - Math.max(schedule, startMicros),
            attempt.priority(),
            attempt.job(),
            attempt.serial(),
            running && rules.warmStart() ? position : Workload.QUEUED);
    into.setRequest(task, 0, attempt.cpu());
    into.setRequest(task, 1, attempt.memory());
  }

  /** A uniform start second, and a uniform choice among the split's machines that are up then. */
  private final class RandomSlices extends Alterations.Altered {
    private final String split;
    private final int[] pool;
    private final StartRange range;
    private final int[] swappedWith;
    private final int[] slice = new int[rules.machines()];
    private final Attempts attempts = store.newAttemptCursor();
    private final Rng rng = new Rng(0);

    RandomSlices(String split, int[] pool, StartRange range) {
      super(alterations);
      this.split = split;
      this.pool = pool;
      this.range = range;
      swappedWith = new int[pool.length];
    }

    @Override
    public int machines() {
      return slice.length;
    }

    @Override
    void fill(long seed, Workload into) {
      rng.seed(seed);
      long startMicros = range.drawMicros(rng);
      int found = 0;
      int tried = 0;
      for (; found < slice.length && tried < pool.length; tried++) {
        swappedWith[tried] = tried + rng.nextInt(pool.length - tried);
        swap(tried);
        if (machines.at(pool[tried], startMicros).usable()) {
          slice[found++] = pool[tried];
        }
      }
      // Undoing the shuffle keeps each draw independent of the earlier ones.
      while (tried > 0) {
        swap(--tried);
      }
      if (found < slice.length) {
        throw new InputException(
            "cluster.machines is %d, but the %s split has %d machines up at %d s. Lower it"
                .formatted(slice.length, split, found, startMicros / Table.MICROS_PER_SECOND));
      }
      Arrays.sort(slice);
      cut(startMicros, slice, attempts, into);
    }

    private void swap(int position) {
      int machine = pool[position];
      pool[position] = pool[swappedWith[position]];
      pool[swappedWith[position]] = machine;
    }
  }
}
