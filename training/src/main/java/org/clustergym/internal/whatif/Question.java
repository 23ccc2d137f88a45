package org.clustergym.internal.whatif;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.scenario.Settings;

/** One way to run a log. An empty text or a factor of 1 leaves the settings as they are. */
public record Question(
    String policy, String backfill, double capacity, String nodes, String change, double load) {
  public static final String BACKFILL = "batch.backfill";

  private static final int MAX_CASES = 500;

  /** The values to try, besides the unchanged ones. */
  public record Choices(
      List<String> policies,
      List<String> backfills,
      List<Double> capacities,
      List<String> nodes,
      List<String> changes,
      List<Double> loads) {}

  /** Every combination, with the unchanged one first. */
  public static List<Question> all(String baseline, Choices asked) {
    if (Stream.concat(asked.capacities.stream(), asked.loads.stream())
        .anyMatch(factor -> !(factor >= 0.01 && factor <= 100))) {
      throw new InputException(
          "--capacity and --load are factors from 0.01 to 100, such as 1.1 for a tenth more");
    }
    List<Question> all = List.of(new Question(baseline, "", 1, "", "", 1));
    all = times(all, asked.policies, (q, policy) -> new Question(policy, "", 1, "", "", 1));
    all = times(all, asked.backfills, (q, rule) -> new Question(q.policy, rule, 1, "", "", 1));
    all = times(all, asked.capacities, (q, x) -> new Question(q.policy, q.backfill, x, "", "", 1));
    all = times(all, asked.nodes, Question::withNodes);
    all = times(all, asked.changes, Question::withChange);
    return times(
        all,
        asked.loads,
        (q, load) -> new Question(q.policy, q.backfill, q.capacity, q.nodes, q.change, load));
  }

  private static <T> List<Question> times(
      List<Question> questions, List<T> values, BiFunction<Question, T, Question> with) {
    List<Question> all =
        questions.stream()
            .flatMap(q -> Stream.concat(Stream.of(q), values.stream().map(v -> with.apply(q, v))))
            .distinct()
            .toList();
    if (all.size() > MAX_CASES) {
      throw new InputException(
          "these make over " + MAX_CASES + " combinations. Ask fewer at a time");
    }
    return all;
  }

  Question withNodes(String other) {
    return new Question(policy, backfill, capacity, other, change, load);
  }

  Question withChange(String other) {
    return new Question(policy, backfill, capacity, nodes, other, load);
  }

  boolean changesNodes() {
    return capacity != 1 || !nodes.isEmpty();
  }

  String name() {
    return Stream.of(
            policy,
            backfill.isEmpty() ? "" : "backfill " + backfill,
            capacity == 1 ? "" : "capacity " + capacity,
            nodes,
            change,
            load == 1 ? "" : "load " + load)
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }

  /** The scenario's settings, from those of the unchanged replay and its source. */
  Map<String, Object> settings(Settings unchanged, ReplaySource source) {
    Map<String, Object> settings = new LinkedHashMap<>(unchanged.asText());
    if (!backfill.isEmpty()) {
      settings.put(BACKFILL, backfill);
    }
    String factor = "";
    OptionalInt processors = source.pooledProcessors();
    if (capacity != 1 && processors.isPresent()) {
      settings.put("cluster.processors", Math.max(1, Math.round(processors.getAsInt() * capacity)));
    } else if (capacity != 1) {
      factor = "x" + BigDecimal.valueOf(capacity).toPlainString();
    }
    settings.put(
        "cluster.add", String.join(" ", unchanged.text("cluster.add"), factor, nodes).strip());
    if (!change.isEmpty()) {
      settings.putAll(source.settingsForChange(change));
    }
    settings.put("workload.load", unchanged.number("workload.load", 0.01, 100) * load);
    // A smaller cluster may not hold every job. The answer counts those.
    settings.put(Unplaceable.DROP, true);
    return settings;
  }
}
