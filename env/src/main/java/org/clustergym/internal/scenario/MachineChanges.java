package org.clustergym.internal.scenario;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.util.Names;

/**
 * Applies {@code cluster.add} to a list of machines. Which machines come and go depends on what
 * they are and on their names, never on their order in the log.
 */
final class MachineChanges {
  private static final Pattern ENTRY = Pattern.compile("(?:\\[[^]]*]|[^,; ])++");
  private static final Pattern FACTOR = Pattern.compile("x([\\d.]+)");
  private static final Pattern COUNT =
      Pattern.compile(
          "(?<kind>.+?)(?:\\[(?<amounts>[^]]*=[^]]*)])?(?<sign>==|=\\+?|=-)(?<n>\\d{1,9})");

  private final CustomCluster listed;
  private final MachineDetails details;
  private final Map<String, List<Integer>> pools;
  private final BiFunction<String, String, BigDecimal> parser;
  private final List<List<String>> poolsOf;
  private final List<List<String>> groupsOf;
  private final List<LogMachine> machines;

  /** Changes {@code machines} in place. */
  MachineChanges(
      CustomCluster listed,
      MachineDetails details,
      Map<String, List<Integer>> pools,
      BiFunction<String, String, BigDecimal> parser,
      List<LogMachine> machines) {
    this.listed = listed;
    this.details = details;
    this.pools = pools;
    this.parser = parser;
    this.machines = machines;
    poolsOf = namesByMachine(pools, listed.machines().size());
    groupsOf = namesByMachine(details.groups(), listed.machines().size());
  }

  static List<List<String>> namesByMachine(Map<String, List<Integer>> members, int machines) {
    List<List<String>> names =
        Stream.<List<String>>generate(ArrayList::new).limit(machines).toList();
    members.forEach((name, each) -> each.forEach(machine -> names.get(machine).add(name)));
    return names;
  }

  /**
   * A pool that shares no machine is one part. Where pools overlap, or there are none, each kind of
   * machine is a part, under the name of one of them.
   */
  Map<String, Integer> separatePools() {
    Map<String, List<LogMachine>> parts = new TreeMap<>();
    Map<List<?>, String> kindNames = new HashMap<>();
    Set<String> overlapping =
        poolsOf.stream()
            .filter(names -> names.size() > 1)
            .flatMap(List::stream)
            .collect(Collectors.toSet());
    for (LogMachine machine :
        IntStream.range(0, details.names().size())
            .mapToObj(this::asListed)
            .sorted(order())
            .toList()) {
      List<String> own = poolsOf.get(machine.origin());
      if (pools.isEmpty() || !own.isEmpty()) {
        String name =
            own.isEmpty()
                    || overlapping.contains(own.get(0))
                    || details.names().contains(own.get(0))
                ? kindNames.computeIfAbsent(kindOf(machine), unused -> nameOf(machine))
                : own.get(0);
        parts.computeIfAbsent(name, unused -> new ArrayList<>()).add(machine);
      }
    }
    double[] totals = new double[listed.resources().size()];
    listed.machines().forEach(each -> Arrays.setAll(totals, i -> totals[i] + each.get(i)));
    ToDoubleFunction<LogMachine> dominantShare =
        machine ->
            IntStream.range(0, totals.length)
                .mapToDouble(i -> machine.amounts().get(i) / Math.max(1, totals[i]))
                .max()
                .orElse(0);
    Map<String, Integer> sizes = new LinkedHashMap<>();
    parts.entrySet().stream()
        .sorted(
            Comparator.comparingDouble(
                part -> -dominantShare.applyAsDouble(part.getValue().get(0))))
        .forEach(part -> sizes.put(part.getKey(), part.getValue().size()));
    return sizes;
  }

  private LogMachine asListed(int origin) {
    return new LogMachine(origin, listed.machines().get(origin), true);
  }

  void apply(String changes) {
    ENTRY.matcher(changes).results().forEach(entry -> applyOne(entry.group()));
  }

  private void applyOne(String change) {
    Matcher factor = FACTOR.matcher(change);
    Matcher count = COUNT.matcher(change);
    if (factor.matches()) {
      long wanted = Math.round(Quantities.number(factor.group(1), 0.01, 100) * machines.size());
      resize(List.copyOf(machines), Math.max(1, wanted), Function.identity());
    } else if (count.matches()) {
      applyCount(change, count);
    } else {
      throw new InputException(
          "cluster.add has '%s'. Write a machine or partition and a count, as in gpu=4 or node7=-1"
              .formatted(change));
    }
    if (machines.isEmpty()) {
      throw tooFew(change);
    }
  }

  private void applyCount(String change, Matcher parts) {
    String kind = parts.group("kind");
    String sign = parts.group("sign");
    int count = Integer.parseInt(parts.group("n"));
    List<LogMachine> models = modelsOf(kind);
    if (parts.group("amounts") != null) {
      if (sign.equals("==") || sign.equals("=-")) {
        throw new InputException(
            "cluster.add has '%s', but a new kind of machine can only be added. Write =+%d"
                .formatted(change, count));
      }
      List<LogMachine> made =
          leastShared(models).stream().map(each -> with(each, parts.group("amounts"))).toList();
      requireAlike(kind, made);
      add(made, count, LogMachine::permanent);
      return;
    }
    Set<List<?>> kinds = Set.copyOf(models.stream().map(this::kindOf).toList());
    List<LogMachine> present =
        machines.stream().filter(machine -> kinds.contains(kindOf(machine))).toList();
    if (sign.equals("==")) {
      List<LogMachine> permanent = models.stream().map(LogMachine::permanent).toList();
      remove(present);
      machines.addAll(permanent);
      resize(permanent, count, LogMachine::permanent);
      // Policies break ties by position, so the pool keeps its place among the others.
      machines.sort(Comparator.comparingInt(LogMachine::origin));
      return;
    }
    requireAlike(kind, models);
    if (!sign.equals("=-")) {
      add(leastShared(models), count, LogMachine::permanent);
    } else if (count > present.size()) {
      throw tooFew(change);
    } else if (models.size() == 1) {
      // The machine that is named goes first.
      remove(
          present.stream()
              .sorted(
                  Comparator.comparing((LogMachine each) -> each.origin() != models.get(0).origin())
                      .thenComparing(order().reversed()))
              .limit(count)
              .toList());
    } else {
      List<LogMachine> from = leastShared(present).size() < count ? present : leastShared(present);
      resize(from, (long) from.size() - count, Function.identity());
    }
  }

  private static InputException tooFew(String change) {
    return new InputException(
        "cluster.add has '%s', which takes away more such machines than the cluster can spare"
            .formatted(change));
  }

  /** The machine of this name, or those of this pool or group, as the log has them. */
  private List<LogMachine> modelsOf(String kind) {
    List<Integer> named =
        details.names().contains(kind)
            ? List.of(details.names().indexOf(kind))
            : pools.getOrDefault(kind, details.groups().getOrDefault(kind, List.of()));
    if (named.isEmpty()) {
      throw Names.unknown(
          "machine or partition",
          kind,
          Stream.concat(pools.keySet().stream(), details.names().stream()).toList());
    }
    return named.stream().map(this::asListed).toList();
  }

  /** A pool that is not just a partition is bought as one, so its machines may differ. */
  private void requireAlike(String kind, List<LogMachine> models) {
    if (pools.containsKey(kind)
        && details.groups().containsKey(kind)
        && models.stream().map(LogMachine::amounts).distinct().count() > 1) {
      throw new InputException(
          "the machines of %s differ. Name one of them, such as %s"
              .formatted(kind, nameOf(Collections.min(models, order()))));
    }
  }

  /** With the amounts of a list such as "cpu=64,memory=512G" in place of its own. */
  private LogMachine with(LogMachine model, String given) {
    List<Long> amounts = new ArrayList<>(model.amounts());
    for (String each : StringUtils.split(given, ",; ")) {
      String name = StringUtils.substringBeforeLast(each, "=");
      int resource = listed.resources().indexOf(name);
      if (resource < 0) {
        throw Names.unknown("resource", name, listed.resources());
      }
      amounts.set(
          resource,
          listed.amount(resource, parser.apply(name, StringUtils.substringAfterLast(each, "="))));
    }
    return new LogMachine(model.origin(), List.copyOf(amounts), false);
  }

  /** Those in the fewest pools, so that a change to one pool touches few others. */
  private List<LogMachine> leastShared(List<LogMachine> among) {
    int least = among.stream().mapToInt(each -> poolsOf.get(each.origin()).size()).min().orElse(0);
    return among.stream().filter(each -> poolsOf.get(each.origin()).size() == least).toList();
  }

  /** Keeps their proportions. The last machine of a pool or of a kind goes only if it must. */
  private void resize(List<LogMachine> some, long wanted, Function<LogMachine, LogMachine> copy) {
    if (wanted >= some.size()) {
      add(some, wanted - some.size(), copy);
      return;
    }
    List<LogMachine> spare = some.stream().sorted(order()).toList();
    int excess = some.size() - (int) wanted;
    for (int detail = 3; detail > 0; detail--) {
      int traits = detail;
      Set<List<?>> seen = new HashSet<>();
      List<LogMachine> repeated =
          spare.stream().filter(each -> !seen.add(traitsOf(each).subList(0, traits))).toList();
      if (repeated.size() >= excess) {
        spare = repeated;
        break;
      }
    }
    remove(evenly(spare, excess));
  }

  /** The most telling first. Machines of one model differ in the later digits of their amounts. */
  private List<?> traitsOf(LogMachine machine) {
    return List.of(
        poolsOf.get(machine.origin()),
        groupsOf.get(machine.origin()),
        machine.amounts().stream()
            .map(amount -> new BigDecimal(amount, new MathContext(2)))
            .toList());
  }

  private void add(List<LogMachine> models, long count, Function<LogMachine, LogMachine> copy) {
    if (machines.size() + count > LogCluster.MAX_MACHINES) {
      throw new InputException(
          "cluster.add makes over %,d machines. Ask for fewer".formatted(LogCluster.MAX_MACHINES));
    }
    // Each is an object of its own, since machines are removed by identity.
    evenly(models.stream().sorted(order()).toList(), (int) count).stream()
        .map(copy)
        .forEach(
            each ->
                machines.add(new LogMachine(each.origin(), each.amounts(), each.keepsHistory())));
  }

  private void remove(Collection<LogMachine> some) {
    Set<LogMachine> gone = Collections.newSetFromMap(new IdentityHashMap<>());
    gone.addAll(some);
    machines.removeIf(gone::contains);
  }

  private static List<LogMachine> evenly(List<LogMachine> sorted, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> sorted.get((int) ((2L * i + 1) * sorted.size() / (2L * count))))
        .toList();
  }

  /** Equal for machines that no job could tell apart. */
  private List<?> kindOf(LogMachine machine) {
    return List.of(
        machine.amounts(), poolsOf.get(machine.origin()), groupsOf.get(machine.origin()));
  }

  private Comparator<LogMachine> order() {
    return Comparator.comparing((LogMachine each) -> poolsOf.get(each.origin()), inOrder())
        .thenComparing(LogMachine::amounts, inOrder())
        .thenComparing(each -> groupsOf.get(each.origin()), inOrder())
        .thenComparing(this::nameOf);
  }

  private static <T extends Comparable<T>> Comparator<List<T>> inOrder() {
    return (one, other) -> {
      int at = Arrays.mismatch(one.toArray(), other.toArray());
      return at < 0 || at == Math.min(one.size(), other.size())
          ? one.size() - other.size()
          : one.get(at).compareTo(other.get(at));
    };
  }

  private String nameOf(LogMachine machine) {
    return details.names().isEmpty() ? "" : details.names().get(machine.origin());
  }
}
