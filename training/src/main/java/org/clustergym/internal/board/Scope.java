package org.clustergym.internal.board;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.clustergym.InputException;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.run.SeenData;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.scenario.TimeSplit.Stretch;

/** Which tables an entry's policies play, going by the data that their runs saw. */
public enum Scope {
  /** Every table, except a test on jobs that the run saw. */
  ALL,

  /** The tables whose log the run never saw. */
  UNSEEN,

  /** The tables of the run's own scenario and data. */
  OWN;

  /** Refuses a policy that this scope cannot place. */
  void require(String policy) {
    if (this == UNSEEN && SeenData.of(policy).filter(SeenData::complete).isEmpty()) {
      throw new InputException(
          policy
              + " does not record all the logs that it saw. Give --unseen the folder of a run from clustergym train, with no train.init and no trained bc.teacher");
    } else if (this == OWN && SeenData.of(policy).isEmpty()) {
      throw new InputException(
          policy + " holds no training run. Give --runs a folder of runs from clustergym train");
    }
  }

  /** Why a policy may not play these episodes. */
  Optional<String> objection(String policy, Episodes episodes) {
    Scenario scenario = episodes.scenario();
    String store = SeenData.storeOf(scenario.config());
    Optional<SeenData> seen = SeenData.of(policy);
    if (this == UNSEEN && !seen.orElseThrow().neverSawLogOf(scenario)) {
      return Optional.of(
          store.isEmpty() ? "this table has no log" : "it saw " + store + " in training");
    }
    if (this == OWN && !seen.orElseThrow().trainedFor(scenario)) {
      return Optional.of("it trained on other data");
    }
    Optional<Stretch> tested = Stretch.of(scenario.config(), episodes.split());
    if (store.isEmpty() || !episodes.split().equals("test") || tested.isEmpty()) {
      return Optional.empty();
    }
    if (seen.stream()
        .flatMap(each -> each.stretchesOf(scenario).stream())
        .anyMatch(tested.get()::overlaps)) {
      return Optional.of("it trained or validated on jobs of this test split");
    }
    boolean rolledBack = scenario.config().number(TimeSplit.UNTIL, 1, 100) < 100;
    return rolledBack && PolicyNames.hasLearnt(policy) && seen.filter(SeenData::complete).isEmpty()
        ? Optional.of(
            "it does not record its training data, which may hold this earlier test split")
        : Optional.empty();
  }

  /**
   * Those of an entry's policies that play a table. In rolling splits they are the latest that may.
   */
  List<String> playing(List<String> policies, Suite.Table table) {
    List<String> allowed =
        policies.stream().filter(policy -> objection(policy, table.episodes()).isEmpty()).toList();
    if (this == OWN) {
      requireDifferentSeeds(allowed);
    }
    if (!table.sweep().equals(TimeSplit.UNTIL)) {
      return allowed;
    }
    double latest = allowed.stream().mapToDouble(Scope::untilPercent).max().orElse(0);
    return allowed.stream().filter(policy -> untilPercent(policy) == latest).toList();
  }

  /** Runs of two recipes would otherwise pass for the seeds of one. */
  private static void requireDifferentSeeds(List<String> runs) {
    Map<Long, String> bySeed = new HashMap<>();
    for (String run : runs) {
      String other = bySeed.put(SeenData.of(run).orElseThrow().run().seed(), run);
      if (other != null) {
        throw new InputException(
            "%s and %s have the same scenario, data and seed. Give --runs the seeds of one recipe for each table"
                .formatted(other, run));
      }
    }
  }

  private static double untilPercent(String policy) {
    return SeenData.of(policy)
        .map(seen -> seen.run().config().path(TimeSplit.UNTIL).asDouble(100))
        .orElse(100.0);
  }
}
