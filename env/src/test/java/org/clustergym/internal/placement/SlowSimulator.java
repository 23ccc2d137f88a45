package org.clustergym.internal.placement;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.testing.Case;

/** The episode rules in their most obvious form: everything is recomputed at every turn. */
final class SlowSimulator {
  private final Case episode;
  private final Map<Integer, Long> startOf = new HashMap<>();
  private final Map<Integer, Integer> running = new HashMap<>();
  private final Set<Integer> deferred = new HashSet<>();
  long now;

  SlowSimulator(Case episode) {
    this.episode = episode;
    tasks()
        .filter(task -> task(task).startsOn() != Workload.QUEUED)
        .forEach(task -> place(task, task(task).startsOn()));
    complete();
  }

  /** Goes to the next decision. Empty at the horizon. */
  Optional<Integer> offer() {
    while (now < episode.horizon()) {
      Optional<Integer> first =
          queue().stream()
              .filter(task -> !deferred.contains(task) && !fitting(task).isEmpty())
              .findFirst();
      if (first.isPresent()) {
        return first;
      }
      now =
          Stream.of(
                  running.keySet().stream().map(this::end),
                  tasks().map(this::arrival).filter(at -> at > now),
                  Stream.of(episode.horizon()))
              .flatMap(times -> times)
              .min(Long::compare)
              .orElseThrow();
      deferred.clear();
      if (now < episode.horizon()) {
        complete();
      }
    }
    return Optional.empty();
  }

  void place(int task, int machine) {
    startOf.put(task, now);
    running.put(task, machine);
  }

  void defer(int task) {
    deferred.add(task);
  }

  List<Integer> queue() {
    return tasks()
        .filter(task -> arrival(task) <= now && !startOf.containsKey(task))
        .sorted(
            Comparator.<Integer>comparingInt(task -> -task(task).priority())
                .thenComparing(this::arrival))
        .toList();
  }

  List<Integer> fitting(int task) {
    long[][] free = free();
    return IntStream.range(0, free.length)
        .filter(
            machine ->
                IntStream.range(0, episode.resources())
                    .allMatch(r -> free[machine][r] >= task(task).request().get(r)))
        .boxed()
        .toList();
  }

  long[][] free() {
    long[][] free =
        episode.capacity().stream()
            .map(row -> row.stream().mapToLong(Long::longValue).toArray())
            .toArray(long[][]::new);
    running.forEach(
        (task, machine) ->
            Arrays.setAll(free[machine], r -> free[machine][r] - task(task).request().get(r)));
    return free;
  }

  double meanWait() {
    return tasks()
        .filter(task -> task(task).startsOn() == Workload.QUEUED)
        .mapToLong(task -> startOf.getOrDefault(task, episode.horizon()) - arrival(task))
        .average()
        .orElse(0);
  }

  private void complete() {
    running.keySet().removeIf(task -> end(task) <= now);
  }

  private long end(int task) {
    return task(task).duration() == Table.NEVER
        ? Table.NEVER
        : startOf.get(task) + task(task).duration();
  }

  private long arrival(int task) {
    return Math.max(0, task(task).arrival());
  }

  private Case.Task task(int task) {
    return episode.tasks().get(task);
  }

  private Stream<Integer> tasks() {
    return IntStream.range(0, episode.tasks().size()).boxed();
  }
}
