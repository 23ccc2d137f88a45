package org.clustergym.internal.scenario;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.kubernetes.KubernetesLog;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/** The machines that a log is played on: its own, or more or fewer of them, as the settings say. */
public final class LogCluster {
  public static final int MAX_MACHINES = 100_000;

  /** With more sizes than this, machines are told by pool alone. */
  private static final int MAX_SIZES_TOLD = 12;

  private static final BigDecimal MEBI = BigDecimal.valueOf(1 << 20);
  private static final BigDecimal GIBI = BigDecimal.valueOf(1 << 30);

  private final CustomCluster listed;
  private final MachineDetails details;
  private final BiFunction<String, String, BigDecimal> parser;
  private final Optional<SortedMap<String, List<Integer>>> labelledPools;
  private final List<LogMachine> machines = new ArrayList<>();
  private final Map<Long, long[]> allowed = new HashMap<>();

  public LogCluster(TraceStore store, Settings config) {
    this(store, config, (resource, text) -> Quantities.amount(text));
  }

  /** {@code parser} reads an amount of a new kind of machine, from its resource and its text. */
  public LogCluster(
      TraceStore store, Settings config, BiFunction<String, String, BigDecimal> parser) {
    this.parser = parser;
    listed = store.document(CustomCluster.class);
    details = store.machineDetails();
    labelledPools =
        store
            .attachment(KubernetesLog.Pools.NAME, KubernetesLog.Pools.class)
            .map(KubernetesLog.Pools::machines);
    int wanted = config.integer("cluster.machines", 0, MAX_MACHINES);
    int own = listed.machines().size();
    for (int machine = 0, count = wanted == 0 ? own : wanted; machine < count; machine++) {
      int origin = (int) ((long) machine * own / count);
      machines.add(new LogMachine(origin, listed.machines().get(origin), true));
    }
    if (!config.text("cluster.add").isEmpty()) {
      new MachineChanges(listed, details, listedPools(), parser, machines)
          .apply(config.text("cluster.add"));
    }
    details
        .groups()
        .forEach(
            (name, members) ->
                allowed.put(
                    Symbols.digest(name),
                    Arrays.copyOf(like(members).toLongArray(), (machines() + 63) >> 6)));
  }

  /** The machines that are, or are copies of, these machines of the log. */
  private BitSet like(List<Integer> origins) {
    BitSet wanted = new BitSet();
    origins.forEach(wanted::set);
    BitSet found = new BitSet();
    IntStream.range(0, machines()).filter(each -> wanted.get(origin(each))).forEach(found::set);
    return found;
  }

  private SortedMap<String, List<Integer>> listedPools() {
    return labelledPools.orElse(details.groups());
  }

  /** The machines of each pool or partition. One that has lost them all is still here. */
  public SortedMap<String, List<Integer>> pools() {
    SortedMap<String, List<Integer>> pools = new TreeMap<>();
    listedPools()
        .forEach((name, members) -> pools.put(name, like(members).stream().boxed().toList()));
    return pools;
  }

  /**
   * The parts of the log's cluster that can be sized apart, by their names in {@code cluster.add},
   * with how many machines each has. Those with the most of the rarest resources come first.
   */
  public Map<String, Integer> separatePools() {
    return new MachineChanges(listed, details, listedPools(), parser, new ArrayList<>())
        .separatePools();
  }

  public CustomCluster listed() {
    return listed;
  }

  public int machines() {
    return machines.size();
  }

  /** The machine of the log that this one is, or is a copy of. It has that one's labels. */
  public int origin(int machine) {
    return machines.get(machine).origin();
  }

  /** Whether it joins, leaves and is closed when its origin was. If not, it is always there. */
  public boolean keepsHistory(int machine) {
    return machines.get(machine).keepsHistory();
  }

  /** These may differ from its origin's. */
  public List<Long> amounts(int machine) {
    return machines.get(machine).amounts();
  }

  /** 64 machines to a word: those that a task of this group may use. Null if it may use any. */
  public long @Nullable [] allowed(long group) {
    return allowed.get(group);
  }

  public boolean hasGroups() {
    return !allowed.isEmpty();
  }

  public boolean hasRules() {
    return details.hasRules();
  }

  /** The settings' watts, with those of the log in their place. */
  public Power power(Power settings) {
    return details.idleWatts().isEmpty()
        ? settings
        : settings.by(watts(details.idleWatts()), watts(details.peakWatts()));
  }

  private double[] watts(List<Double> given) {
    return machines.stream()
        .map(LogMachine::origin)
        .mapToDouble(origin -> given.get(origin) < 0 ? Double.NaN : given.get(origin))
        .toArray();
  }

  /**
   * A sentence for each size of machine of which a pool has more or fewer than in the log, and for
   * each pool that has none left.
   */
  public List<String> changes() {
    List<String> changes = new ArrayList<>();
    counts(listed.machines().size())
        .forEach(
            (which, count) ->
                changes.add(
                    "%s %d of the machines%s"
                        .formatted(count > 0 ? "adds" : "removes", Math.abs(count), which)));
    pools()
        .forEach(
            (name, members) -> {
              if (members.isEmpty() && !listedPools().getOrDefault(name, List.of()).isEmpty()) {
                changes.add("leaves no machine in " + name);
              }
            });
    return changes;
  }

  /** A line for each size of machine in each pool. */
  public List<String> describe() {
    return counts(0).entrySet().stream()
        .map(
            each ->
                "%,d machine%s%s"
                    .formatted(each.getValue(), each.getValue() == 1 ? "" : "s", each.getKey()))
        .toList();
  }

  /**
   * The machines, less the first so many of the log's, by phrases such as " with cpu 4 in main".
   */
  private Map<String, Integer> counts(int less) {
    Map<String, Integer> bySize = counts(less, amounts -> " with " + inUsersUnits(amounts));
    return bySize.size() > MAX_SIZES_TOLD ? counts(less, amounts -> "") : bySize;
  }

  private Map<String, Integer> counts(int less, Function<List<Long>, String> size) {
    List<List<String>> poolsOf =
        MachineChanges.namesByMachine(listedPools(), listed.machines().size());
    Map<List<Long>, String> sizes = new HashMap<>();
    Map<String, Integer> counts = new TreeMap<>();
    for (int i = -less; i < machines(); i++) {
      List<String> pools = poolsOf.get(i < 0 ? ~i : origin(i));
      counts.merge(
          sizes.computeIfAbsent(i < 0 ? listed.machines().get(~i) : amounts(i), size)
              + (pools.isEmpty() ? "" : " in " + String.join(" and ", pools)),
          i < 0 ? -1 : 1,
          Integer::sum);
    }
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  /** As in "cpu 4 and memory 8000 MiB", with no word of what is 0. */
  public String inUsersUnits(List<Long> amounts) {
    return IntStream.range(0, listed.resources().size())
        .filter(i -> amounts.get(i) != 0 || Collections.max(amounts) == 0)
        .mapToObj(
            i ->
                listed.resources().get(i)
                    + " "
                    + written(BigDecimal.valueOf(amounts.get(i), listed.decimals().get(i))))
        .collect(Collectors.joining(" and "));
  }

  /** Only bytes come in such numbers. They get the largest unit that leaves them whole. */
  private static String written(BigDecimal amount) {
    if (amount.compareTo(MEBI) < 0) {
      return amount.stripTrailingZeros().toPlainString();
    }
    for (String unit : List.of("GiB", "MiB", "GB", "MB")) {
      BigDecimal[] parts = amount.divideAndRemainder(Quantities.factor(unit).orElseThrow());
      if (parts[1].signum() == 0) {
        return parts[0].toBigInteger() + " " + unit;
      }
    }
    return amount.divide(GIBI, new MathContext(4)).toPlainString() + " GiB";
  }

  /** How results say that {@code workload.load} has moved a log's arrivals. */
  public static List<String> describeLoad(double load) {
    return load == 1 ? List.of() : List.of("the times between arrivals are divided by " + load);
  }
}
