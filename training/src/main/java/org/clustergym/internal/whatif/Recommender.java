package org.clustergym.internal.whatif;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.util.Names;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Workers;
import org.clustergym.scenario.Ledger;

/**
 * Searches a scheduler's priority weights on the earlier jobs of its log, and checks the best on
 * the later ones. It tries weights at random, and then changes one at a time in the best of those.
 */
final class Recommender {
  private static final double EARLIER_PERCENT = 60;
  private static final Map<String, Double> EARLIER =
      Map.of("splits.all.to_percent", EARLIER_PERCENT);
  private static final Map<String, Double> LATER =
      Map.of("splits.all.from_percent", EARLIER_PERCENT);
  private static final int LEAST_JOBS = 50;

  /** Only their ratios matter, and factors differ by powers of ten. */
  private static final List<String> WEIGHTS = List.of("0", "1000", "10000", "100000");

  private static final List<String> SWITCH = List.of("NO", "YES");
  private static final int DRAWN = 40;

  /** A smaller gain is not worth a change to a site. */
  private static final double LEAST_GAIN = 0.03;

  private final Replayer replayer;
  private final Question unchanged;
  private final Study.Goal goal;
  private final int replays;
  private final Map<String, String> present = new LinkedHashMap<>();

  /** The measures on the earlier jobs, by the weights that were tried. */
  private final Map<Map<String, String>, Map<String, Double>> tried = new LinkedHashMap<>();

  Recommender(Replayer replayer, Question unchanged, Study.Goal goal, int replays) {
    this.replayer = replayer;
    this.unchanged = unchanged;
    this.goal = goal;
    this.replays = replays;
    Map<String, String> settings = replayer.source.ownSettings();
    replayer
        .source
        .priorityWeights()
        .forEach(key -> present.put(key, settings.getOrDefault(key, "0")));
    if (present.isEmpty()) {
      throw new InputException(
          "--recommend searches the weights of a scheduler's priority, and this log came with none. Import it with the configuration of a site that has them");
    } else if (!unchanged.policy().equals(replayer.source.ownPolicy())) {
      throw new InputException(
          "--recommend searches the weights of the site's own policy. Leave --baseline out");
    } else if (replayer.log.jobs() < LEAST_JOBS) {
      throw new InputException(
          "--recommend needs %d jobs, to search on some and check on the rest. Export a longer log"
              .formatted(LEAST_JOBS));
    }
    List<String> known =
        Stream.of(
                Ledger.MEAN_WAIT,
                Outcome.P99_WAIT,
                Outcome.MAX_WAIT,
                Outcome.SIZE_WEIGHTED_WAIT,
                replayer.source.score())
            .map(measure -> measure.name())
            .toList();
    for (String measure : watched()) {
      if (!known.contains(measure)) {
        throw Names.unknown("measure", measure, known);
      }
    }
  }

  private List<String> watched() {
    return Stream.concat(Stream.of(goal.measure()), goal.limits().keySet().stream())
        .distinct()
        .toList();
  }

  Answer.Recommendation search(Workers workers, Progress progress) {
    Rng rng = new Rng(0);
    List<Map<String, String>> drawn = new ArrayList<>(List.of(present));
    for (int i = 0; i < DRAWN; i++) {
      Map<String, String> weights = new LinkedHashMap<>(present);
      weights.replaceAll(
          (key, value) -> valuesLike(value).get(rng.nextInt(valuesLike(value).size())));
      drawn.add(weights);
    }
    tryAll(drawn, workers, progress);
    for (String key : present.keySet()) {
      Map<String, String> from = best();
      tryAll(
          valuesLike(from.getOrDefault(key, "")).stream()
              .map(value -> with(from, key, value))
              .toList(),
          workers,
          progress);
    }
    Map<String, String> best = best();
    if (!improves(earlier(best), earlier(present))) {
      return new Answer.Recommendation(
          goal.measure(), List.of(), false, tried.size() - 1, List.of());
    }
    Map<String, Double> laterPresent = play(present, LATER);
    Map<String, Double> laterBest = play(best, LATER);
    return new Answer.Recommendation(
        goal.measure(),
        lines(best),
        improves(laterBest, laterPresent),
        tried.size() - 1,
        Stream.concat(
                checks("earlier", earlier(present), earlier(best)),
                checks("later", laterPresent, laterBest))
            .toList());
  }

  private static List<String> valuesLike(String value) {
    return NumberUtils.isDigits(value) ? WEIGHTS : SWITCH;
  }

  private static Map<String, String> with(Map<String, String> weights, String key, String value) {
    Map<String, String> other = new LinkedHashMap<>(weights);
    other.put(key, value);
    return other;
  }

  private void tryAll(List<Map<String, String>> asked, Workers workers, Progress progress) {
    List<Map<String, String>> fresh =
        asked.stream()
            .distinct()
            .filter(weights -> !tried.containsKey(weights) && matters(weights))
            .toList();
    AtomicInteger done = new AtomicInteger(tried.size());
    List<Map<String, Double>> measures =
        Study.sideBySide(
            workers,
            fresh,
            weights -> {
              Map<String, Double> found = play(weights, EARLIER);
              progress.update("Weights tried", done.incrementAndGet(), -1);
              return found;
            });
    for (int i = 0; i < fresh.size(); i++) {
      tried.put(fresh.get(i), measures.get(i));
    }
  }

  /**
   * The source refuses a change that bears on no job, such as the sign of a factor of no weight.
   */
  private boolean matters(Map<String, String> weights) {
    try {
      return lines(weights).isEmpty()
          || !replayer.source.settingsForChange(String.join(",", lines(weights))).isEmpty();
    } catch (InputException changesNothing) {
      return false;
    }
  }

  private Map<String, Double> play(Map<String, String> weights, Map<String, Double> part) {
    return replayer
        .play(unchanged.withChange(String.join(",", lines(weights))), part, replays)
        .measures();
  }

  /** Only the weights that change. */
  private List<String> lines(Map<String, String> weights) {
    return weights.entrySet().stream()
        .filter(each -> !each.getValue().equalsIgnoreCase(present.get(each.getKey())))
        .map(each -> each.getKey() + "=" + each.getValue())
        .toList();
  }

  private Map<String, Double> earlier(Map<String, String> weights) {
    return tried.getOrDefault(weights, Map.of());
  }

  /** The present weights are within the limits, and win a tie. */
  private Map<String, String> best() {
    return tried.keySet().stream()
        .filter(weights -> withinLimits(earlier(weights), earlier(present)))
        .min(Comparator.comparingDouble(weights -> of(earlier(weights), goal.measure())))
        .orElse(present);
  }

  private static double of(Map<String, Double> measures, String name) {
    return measures.getOrDefault(name, 0.0);
  }

  private boolean withinLimits(Map<String, Double> own, Map<String, Double> before) {
    return goal.limits().entrySet().stream()
        .allMatch(
            limit -> of(own, limit.getKey()) <= limit.getValue() * of(before, limit.getKey()));
  }

  private boolean improves(Map<String, Double> own, Map<String, Double> before) {
    return withinLimits(own, before)
        && of(own, goal.measure()) < (1 - LEAST_GAIN) * of(before, goal.measure());
  }

  private Stream<Answer.Check> checks(
      String part, Map<String, Double> before, Map<String, Double> after) {
    return watched().stream()
        .map(measure -> new Answer.Check(part, measure, of(before, measure), of(after, measure)));
  }
}
