package org.clustergym.internal.whatif;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.clustergym.InputException;
import org.clustergym.env.Measure;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.MeasureSet;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.clustergym.scenario.EpisodeSource;

/** Replays a whole log on a {@link EpisodeSource.Fleet}: under which policy, and on how few. */
public final class FleetStudy {
  private final Scenario unchanged;
  private final EpisodeSource.Fleet fleet;
  private final MeasureSet measures;
  private final Map<Measure, Double> limits = new LinkedHashMap<>();
  private final int size;

  /** {@code within} has the worst value that each of some measures may have. */
  public FleetStudy(Scenario unchanged, Map<String, Double> within) {
    this.unchanged = unchanged;
    fleet = unchanged.source().fleet().orElseThrow();
    size = unchanged.config().integer(fleet.sizeKey(), 1, fleet.most());
    measures = MeasureSet.of(unchanged, TimeSplit.ALL);
    within.forEach(
        (name, value) -> {
          Measure measure = measures.named(name);
          boolean share = measure.unit().equals("share");
          if (!(value >= 0 && value <= (share ? 1 : Double.MAX_VALUE))) {
            throw new InputException(
                "--within %s takes a number from 0 %s, not %s"
                    .formatted(name, share ? "to 1" : "up", value));
          }
          limits.put(measure, value);
        });
  }

  /** The first question is the unchanged one. */
  public FleetAnswer answer(
      List<Question> questions, String command, Workers workers, Progress progress) {
    List<FleetAnswer.Case> cases =
        playAll(
            questions,
            asked -> play(asked, (int) Math.max(1, Math.round(size * asked.capacity()))),
            workers,
            progress);
    List<Question> searched =
        questions.stream().filter(asked -> !limits.isEmpty() && asked.capacity() == 1).toList();
    double leftOut = cases.get(0).unplaceable();
    Map<String, Double> named = new LinkedHashMap<>();
    limits.forEach((measure, value) -> named.put(measure.name(), value));
    return FleetAnswer.of(
        unchanged.config().text("workload.trace"),
        fleet.unit(),
        measures.score(),
        named,
        cases,
        playAll(searched, asked -> fewest(asked, leftOut), workers, progress),
        command);
  }

  private static List<FleetAnswer.Case> playAll(
      List<Question> questions,
      Function<Question, FleetAnswer.Case> player,
      Workers workers,
      Progress progress) {
    FleetAnswer.Case[] cases = new FleetAnswer.Case[questions.size()];
    AtomicInteger done = new AtomicInteger();
    workers.forEach(
        cases.length,
        (worker, index) -> {
          cases[index] = player.apply(questions.get(index));
          progress.update("Replaying", done.incrementAndGet(), cases.length);
        });
    return List.of(cases);
  }

  /**
   * A size that keeps the limits where one less does not, found by doubling and then halving. If
   * the largest breaks them, it is that one.
   */
  private FleetAnswer.Case fewest(Question asked, double leftOut) {
    int tooFew = 0;
    FleetAnswer.Case enough = play(asked, size);
    while (!enough.withinLimits() && enough.size() < fleet.most()) {
      tooFew = enough.size();
      enough = play(asked, Math.min(fleet.most(), 2 * tooFew));
    }
    while (enough.withinLimits() && enough.size() - tooFew > 1) {
      int middle = (tooFew + enough.size()) / 2;
      try {
        FleetAnswer.Case tried = play(asked, middle);
        enough = tried.withinLimits() && tried.unplaceable() <= leftOut ? tried : enough;
      } catch (InputException cannotHoldTheWork) {
        // It has been played on a larger fleet, so only the size can be at fault.
      }
      tooFew = enough.size() == middle ? tooFew : middle;
    }
    return enough;
  }

  private FleetAnswer.Case play(Question asked, int count) {
    Map<String, Object> settings = new LinkedHashMap<>(unchanged.config().asText());
    double load = asked.load() * Double.parseDouble(unchanged.config().text(fleet.loadKey()));
    settings.put(fleet.sizeKey(), count);
    settings.put(fleet.loadKey(), load);
    Episodes whole = Episodes.drawn(Scenario.load(unchanged.id(), settings), TimeSplit.ALL, 0, 1);
    Result result;
    try (Workers one = new Workers(1)) {
      result = new Evaluator(one, Progress.NONE).run(whole, asked.policy());
    }
    Map<String, Double> values = new LinkedHashMap<>();
    values.put(measures.score().name(), result.score());
    fleet.measures().forEach(name -> values.put(name, requireNonNull(result.details().get(name))));
    limits.keySet().forEach(each -> values.put(each.name(), measures.mean(each, result)));
    boolean kept =
        limits.entrySet().stream()
            .allMatch(
                limit ->
                    limit
                            .getKey()
                            .lowerIsBetter(measures.mean(limit.getKey(), result) - limit.getValue())
                        <= 0);
    return new FleetAnswer.Case(asked.policy(), count, load, values, result.unplaceable(), kept);
  }
}
