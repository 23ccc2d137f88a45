package org.clustergym.env;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.clustergym.InputException;

/** What must hold in every scenario, ours and yours. Call {@link #check} from a test. */
public final class Contract {
  private Contract() {}

  /**
   * Plays a few training episodes, so give it settings under which they are short.
   *
   * @throws AssertionError that names the first rule that the scenario breaks, and the likely cause
   */
  public static void check(Scenario scenario) {
    seedsRepeat(scenario);
    snapshotsRestore(scenario);
    for (Heuristic each : Catalog.heuristics(scenario.id())) {
      if (scenario.heuristics().contains(each.name())) {
        Env env = scenario.newEnv("train");
        playsSoundly(env, each.in(scenario.config()).create(env.spec()), each.name(), scenario);
      }
    }
    Env capped = scenario.with(Map.of("episode.max_steps", 2)).newEnv("train");
    capped.reset(0);
    EpisodeResult cut = capped.play(seen -> seen.nextLegal(0));
    require(
        Double.isFinite(cut.score()),
        "an episode that is cut short has no score. A measure must not need the end");
  }

  private static void seedsRepeat(Scenario scenario) {
    Env used = scenario.newEnv("train");
    Env fresh = scenario.newEnv("train");
    used.reset(1);
    play(used, 9);
    used.reset(2);
    fresh.reset(2);
    List<Object> expected = play(fresh, Integer.MAX_VALUE);
    require(!expected.isEmpty(), "an episode has no decision. After reset, done must be false");
    require(
        play(used, Integer.MAX_VALUE).equals(expected),
        "a used environment and a new one differ under one seed. reset must set every field, and draw only from its seed");
    used.reset(2);
    require(
        play(used, Integer.MAX_VALUE).equals(expected),
        "an episode differs when it is played again. Playing must not change what reset has drawn");
  }

  private static void snapshotsRestore(Scenario scenario) {
    Env env = scenario.newEnv("train");
    env.reset(3);
    play(env, 3);
    Snapshot moment = env.snapshot();
    List<Object> expected = play(env, Integer.MAX_VALUE);
    Env other = scenario.newEnv("train");
    for (Env restored : List.of(env, other)) {
      restored.restore(moment);
      require(
          play(restored, Integer.MAX_VALUE).equals(expected),
          "a restored episode goes on differently. observe must write every column, and nothing that changes may be static or StateCopy.Fixed");
    }
  }

  /** The observations and rewards of some steps, under a policy that depends on nothing else. */
  private static List<Object> play(Env env, int steps) {
    List<Object> played = new ArrayList<>();
    for (int step = 0; step < steps && !env.done(); step++) {
      Observation seen = env.observation();
      require(
          seen.legalCount() > 0,
          "a decision has no legal row. Go on to one that has, or end the episode");
      int hash = Arrays.hashCode(seen.values());
      played.add(hash);
      played.add(env.step(seen.legalAt(Math.floorMod(hash, seen.legalCount()))));
    }
    return played;
  }

  private static void playsSoundly(Env env, Policy policy, String name, Scenario scenario) {
    env.reset(0);
    env.prepare(policy);
    double total = 0;
    while (!env.done()) {
      requireBounds(env.observation());
      long before = env.nowMicros();
      total += env.step(policy.act(env.observation()));
      require(env.nowMicros() >= before, "the clock went back under " + name);
    }
    requireBounds(env.observation());
    require(env.illegalActions() == 0, name + " took an illegal action");
    EpisodeResult result = env.result();
    boundHolds(env, name, scenario.score());
    // A percentage may be rounded to two decimals, as a paper's is.
    double rounding =
        scenario.score().unit().equals("%") ? 0.01 : 1e-6 * Math.max(1, Math.abs(total));
    require(
        Math.abs(scenario.score().lowerIsBetter(result.score()) + total) <= rounding,
        "under %s the rewards sum to %s, and the score is %s. Give all of the score to addToScore"
            .formatted(name, total, result.score()));
    result
        .details()
        .forEach((measure, value) -> require(!value.isNaN(), "the measure " + measure + " is NaN"));
  }

  private static void boundHolds(Env env, String name, Measure score) {
    double bound;
    try {
      bound = env.accounts().bound();
    } catch (InputException noneUnderTheseSettings) {
      return;
    }
    double played = env.result().score();
    require(
        env.truncated()
            || score.lowerIsBetter(played)
                >= score.lowerIsBetter(bound) - 1e-6 * Math.max(1, Math.abs(bound)),
        "%s scores %s, which beats the bound of %s. A relaxation must add no rule, and cover the whole episode"
            .formatted(name, played, bound));
  }

  private static void requireBounds(Observation seen) {
    for (Spec.Part part : seen.spec().parts()) {
      for (int i = 0; i < part.size(); i++) {
        Spec.Column column = part.columns().get(i % part.columns().size());
        float value = seen.values()[part.offset() + i];
        if (!(value >= column.low() && value <= column.high())) {
          throw new AssertionError(
              "the column %s.%s is %s, outside its bounds"
                  .formatted(part.name(), column.name(), value));
        }
      }
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
