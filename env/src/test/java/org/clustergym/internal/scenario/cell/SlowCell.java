package org.clustergym.internal.scenario.cell;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.internal.placement.state.Workload;

/**
 * A cell's rules in their most obvious form: no index, and every task tried again at every turn.
 */
final class SlowCell {
  private final Workload workload;
  private final CellPlan plan;
  private final List<CellPlan.MachineState> machines;

  /** Each machine's tasks, the last in queue order first. */
  private final List<TreeSet<Integer>> residents;

  private final Map<Integer, Long> startOf = new HashMap<>();
  final TreeSet<Integer> queue = new TreeSet<>();
  long now;
  double costMicros;
  int evictions;

  int running() {
    return residents.stream().mapToInt(TreeSet::size).sum();
  }

  SlowCell(Workload workload, CellPlan plan) {
    this.workload = workload;
    this.plan = plan;
    machines = new ArrayList<>(plan.machines().subList(0, workload.machines()));
    residents =
        Stream.generate(() -> new TreeSet<Integer>(Comparator.reverseOrder()))
            .limit(machines.size())
            .toList();
    tasks()
        .filter(task -> workload.startsOn(task) != Workload.QUEUED)
        .forEach(task -> start(task, workload.startsOn(task)));
    applyEvents();
  }

  /** Goes to the next decision, a second at a time. Empty at the horizon. */
  Optional<Integer> offer() {
    while (now < workload.horizonMicros()) {
      Optional<Integer> first =
          queue.stream().filter(task -> !candidates(task).isEmpty()).findFirst();
      if (first.isPresent()) {
        return first;
      }
      costMicros += 1e6 * queue.stream().mapToInt(workload::weight).sum();
      now += 1_000_000;
      if (now < workload.horizonMicros()) {
        applyEvents();
      }
    }
    return Optional.empty();
  }

  private void applyEvents() {
    residents.forEach(
        own -> own.removeIf(task -> now - startOf.get(task) == workload.durationMicros(task)));
    tasks()
        .filter(
            task ->
                workload.startsOn(task) == Workload.QUEUED && workload.queuedAtMicros(task) == now)
        .forEach(queue::add);
    tasks()
        .filter(task -> planned(task, CellPlan.LEAVES_AT) == now)
        .forEach(
            task -> {
              queue.remove(task);
              residents.forEach(own -> own.remove(task));
            });
    plan.machines().stream()
        .skip(machines.size())
        .filter(change -> change.micros() == now)
        .forEach(
            change -> {
              machines.set(change.machine(), change);
              if (!change.up()) {
                List.copyOf(residents.get(change.machine()))
                    .forEach(task -> evict(task, change.machine()));
              }
            });
  }

  /** Every machine that could be a candidate. */
  List<Integer> candidates(int task) {
    List<Integer> allowed =
        IntStream.range(0, machines.size())
            .filter(machine -> allows(task, machine))
            .boxed()
            .toList();
    List<Integer> free =
        allowed.stream().filter(machine -> fits(task, machine, List.of())).toList();
    return !free.isEmpty()
        ? free
        : allowed.stream()
            .filter(machine -> fits(task, machine, preemptible(task, machine)))
            .toList();
  }

  private boolean allows(int task, int machine) {
    int constraints = (int) planned(task, CellPlan.CONSTRAINTS);
    return machines.get(machine).up()
        && (constraints == 0
            || plan.trace().meeting(constraints).get(machines.get(machine).profile()))
        && (planned(task, CellPlan.APART) == 0
            || residents.get(machine).stream()
                .noneMatch(other -> workload.job(other) == workload.job(task)));
  }

  private List<Integer> preemptible(int task, int machine) {
    return residents.get(machine).stream()
        .filter(other -> workload.priority(other) < Math.min(9, workload.priority(task)))
        .toList();
  }

  private boolean fits(int task, int machine, List<Integer> without) {
    return IntStream.range(0, 2)
        .allMatch(
            resource ->
                workload.request(task, resource)
                    <= machines.get(machine).usable().get(resource)
                        - residents.get(machine).stream()
                            .filter(other -> !without.contains(other))
                            .mapToLong(other -> workload.request(other, resource))
                            .sum());
  }

  void place(int task, int machine) {
    List<Integer> victims = new ArrayList<>();
    for (Integer other : preemptible(task, machine)) {
      if (!fits(task, machine, victims)) {
        victims.add(0, other);
      }
    }
    for (Integer victim : List.copyOf(victims)) {
      victims.remove(victim);
      if (!fits(task, machine, victims)) {
        victims.add(victim);
      }
    }
    victims.forEach(victim -> evict(victim, machine));
    start(task, machine);
  }

  private void start(int task, int machine) {
    queue.remove(task);
    residents.get(machine).add(task);
    startOf.put(task, now);
  }

  private void evict(int task, int machine) {
    residents.get(machine).remove(task);
    queue.add(task);
    costMicros += (double) (workload.weight(task) * (now - startOf.get(task)));
    evictions++;
  }

  private long planned(int task, int column) {
    return plan.tasks().get(workload.origin(task), column);
  }

  private Stream<Integer> tasks() {
    return IntStream.range(0, workload.tasks()).boxed();
  }
}
