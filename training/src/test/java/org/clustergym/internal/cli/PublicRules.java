package org.clustergym.internal.cli;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;

/** The batch and DAG rules as a user would write them: from the manual and the columns alone. */
final class PublicRules implements Policy {
  private final String rule;
  private final Map<String, Spec.Field> fields = new HashMap<>();
  private Observation seen;

  PublicRules(String rule) {
    this.rule = rule;
  }

  private double get(String part, String column, int row) {
    return fields
        .computeIfAbsent(part + column, key -> seen.spec().field(part, column))
        .of(seen, row);
  }

  @Override
  public int act(Observation observation) {
    seen = observation;
    return seen.spec().choices().equals("jobs")
        ? upTo(seen.legalCount()).stream()
            .min(Comparator.comparingDouble(row -> priority(row) + 0.0))
            .orElseThrow()
        : allocate().orElse(seen.spec().rows());
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  private double priority(int row) {
    double size = job("processors", row);
    double estimate = job("estimate_s", row);
    double waited = job("waited_s", row);
    double ratio = waited / Math.max(1e-6, estimate);
    double lastTwo = (job("user_last_run_s", row) + job("user_second_run_s", row)) / 2;
    return switch (rule) {
      case "fcfs" -> job("job", row);
      case "sjf" -> estimate;
      case "saf" -> estimate * size;
      case "f1" -> log10(estimate) * size + 870 * log10(job("submit_s", row));
      case "wfp3" -> -ratio * ratio * ratio * size;
      case "saf-predicted" ->
          size * (job("user_ended", row) > 0 ? Math.min(estimate, lastTwo) : estimate);
      case "saf-aged" -> waited >= 80 * 3600 ? -1 : estimate * size;
      case "site" -> -job("site_priority", row);
      case "multifactor" ->
          -(Math.min(1, waited / (7 * 86_400))
              + 0.1 * size / get("cluster", "processors", 0)
              + job("user_fair_share", row));
      default -> throw new AssertionError("write the rule " + rule + " here");
    };
  }

  private static double log10(double value) {
    return value > 0 ? Math.log10(value) : -1;
  }

  private double job(String column, int row) {
    return get("jobs", column, row);
  }

  private double stage(String column, int row) {
    return get("stages", column, row);
  }

  private List<Integer> present(String part) {
    return IntStream.range(0, seen.spec().part(part).shape().get(0))
        .takeWhile(row -> get(part, "present", row) > 0)
        .boxed()
        .toList();
  }

  private Optional<Integer> allocate() {
    int executors = (int) get("cluster", "executors", 0);
    List<Integer> needy =
        present("stages").stream()
            .filter(row -> stage("need", row) > 0)
            .map(row -> (int) stage("job", row))
            .distinct()
            .toList();
    int even = (int) Math.ceil((double) executors / Math.max(1, needy.size()));
    double weights = needy.stream().mapToDouble(this::weight).sum();
    return switch (rule) {
      case "fifo" -> ownOrOldest(needy, job -> executors - (int) job("granted", job));
      case "fair" -> ownOrOldest(needy, job -> even - (int) job("executors", job));
      case "weighted-fair" ->
          ownOrOldest(
              needy,
              job ->
                  (int)
                      (Math.ceil(executors * weight(job) / weights - 1e-9)
                          - job("executors", job)));
      case "sjf-cp" -> shortest(needy, job -> Math.max(9, even) - (int) job("executors", job));
      default -> throw new AssertionError("write the rule " + rule + " here");
    };
  }

  private double weight(int job) {
    return Math.pow(job("work_s", job), -1.25);
  }

  private List<Integer> offered(int job) {
    return upTo(seen.legalCount()).stream()
        .map(row -> (int) get("choices", "stage", row))
        .distinct()
        .filter(row -> stage("job", row) == job)
        .toList();
  }

  private Optional<Integer> ownOrOldest(List<Integer> needy, IntUnaryOperator room) {
    IntUnaryOperator allowed =
        job -> job("own", job) > 0 ? Integer.MAX_VALUE : room.applyAsInt(job);
    Comparator<Integer> longestRunnable =
        Comparator.comparingDouble(
            row -> stage("runnable", row) > 0 ? stage("runnable_order", row) : 1e18);
    return needy.stream()
        .filter(job -> allowed.applyAsInt(job) > 0 && !offered(job).isEmpty())
        .min(Comparator.comparingDouble(job -> 1 - job("own", job)))
        .map(
            job ->
                rowOf(
                    offered(job).stream().min(longestRunnable).orElseThrow(),
                    allowed.applyAsInt(job)));
  }

  private Optional<Integer> shortest(List<Integer> needy, IntUnaryOperator room) {
    Comparator<Integer> critical =
        Comparator.<Integer>comparingDouble(row -> stage("runnable", row))
            .thenComparingDouble(row -> stage("path_s", row));
    return needy.stream()
        .filter(job -> room.applyAsInt(job) > 0 && !offered(job).isEmpty())
        .min(Comparator.comparingDouble(job -> job("own", job) > 0 ? -1 : job("work_left_s", job)))
        .map(job -> rowOf(offered(job).stream().max(critical).orElseThrow(), room.applyAsInt(job)));
  }

  /** The choice that gives a stage the most executors, up to a number. */
  private int rowOf(int stage, int most) {
    return upTo(seen.legalCount()).stream()
        .filter(
            row ->
                get("choices", "stage", row) == stage && get("choices", "executors", row) <= most)
        .max(Comparator.comparingDouble(row -> get("choices", "executors", row)))
        .orElseThrow();
  }
}
