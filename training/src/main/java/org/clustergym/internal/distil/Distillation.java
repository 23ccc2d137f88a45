package org.clustergym.internal.distil;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Features;
import org.clustergym.env.Formula;
import org.clustergym.env.FormulaNames;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.lanes.LanesInUse;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Workers;

/**
 * Turns a policy into a formula over the scenario's features. It fits sums of terms to the policy's
 * choices and improves them by playing, both on the train split, and chooses on validation.
 */
public final class Distillation {
  private static final int WATCHED_EPISODES = 40;

  /**
   * A length at which sums are improved, as a share of the limit, and its share of the work. The
   * first are above the limit, so that playing has a say in which terms stay.
   */
  private record Stage(double length, double work) {}

  private static final List<Stage> STAGES =
      List.of(
          new Stage(2, 0.25),
          new Stage(1.4, 0.2),
          new Stage(1, 0.35),
          new Stage(0.6, 0.13),
          new Stage(0.3, 0.07));

  /**
   * What to aim for.
   *
   * @param iterations of playing, over all lengths. Fewer are played if the time runs out
   */
  public record Limits(int symbols, int iterations, double seconds, int validationEpisodes) {}

  /** A formula, with its score and its tails on validation. */
  public record Point(
      int symbols,
      double validationScore,
      double p99WaitS,
      double sizeWeightedWaitS,
      String formula) {}

  /**
   * The formula with the best score, and each that is better than all shorter ones.
   *
   * @param teacher with its name in place of a formula
   * @param meanings of the features that it reads
   */
  public record Outcome(
      String formula,
      int symbols,
      double validationScore,
      Point teacher,
      Map<String, String> meanings,
      List<Point> frontier) {}

  private final long beganNanos = System.nanoTime();
  private final Scenario scenario;
  private final String teacher;
  private final Limits limits;
  private final long seed;
  private final Workers workers;
  private final Progress progress;
  private final Episodes validation;
  private final Map<Point, WeightedSum> tried = new LinkedHashMap<>();

  public Distillation(
      Scenario scenario,
      String teacher,
      Limits limits,
      long seed,
      Workers workers,
      Progress progress) {
    this.scenario = scenario;
    this.teacher = teacher;
    this.limits = limits;
    this.seed = seed;
    this.workers = workers;
    this.progress = progress;
    validation = Episodes.asked(scenario, "validation", 0, limits.validationEpisodes);
  }

  public Outcome run() {
    LanesInUse.expectLongWork();
    Function<Spec, Policy> teachers = PolicyNames.factory(teacher, scenario);
    Point taught = validate(teacher, 0);
    FormulaNames known =
        new FormulaNames(scenario.newEnv("train").spec(), List.of(scenario.inputs()));
    List<Features.Input> features = known.features().inputs();
    List<String> names = features.stream().map(input -> known.shortest(input.name())).toList();
    Examples examples = watch(teachers, features.size());
    progress.update("Fitting", 0, 1);
    Imitation imitation = new Imitation(examples, workers);
    int longest = (int) (STAGES.get(0).length * limits.symbols);
    List<WeightedSum> sums =
        examples.decisions() == 0
            ? List.of()
            : imitation.sums(Term.candidates(examples, names), longest);
    if (sums.isEmpty()) {
      throw new InputException(
          "no feature of this scenario tells what %s chooses. Choose another policy, or episodes with more choice"
              .formatted(teacher));
    }
    sums.forEach(this::offer);
    practise(
        imitation,
        sums.get(sums.size() - 1),
        Math.abs(scenario.score().cost(taught.validationScore)));

    List<Point> frontier = frontier();
    Point best = frontier.get(frontier.size() - 1);
    Map<String, String> meanings = new LinkedHashMap<>();
    WeightedSum sum = requireNonNull(tried.get(best));
    sum.byWeight()
        .forEach(
            term ->
                sum.terms()
                    .get(term)
                    .features()
                    .forEach(i -> meanings.put(names.get(i), features.get(i).meaning())));
    return new Outcome(
        best.formula, best.symbols, best.validationScore, taught, meanings, frontier);
  }

  private Examples watch(Function<Spec, Policy> teachers, int width) {
    // A priority rule would otherwise be shown only its own choice.
    Scenario shown =
        scenario.source().settingsForRule(teacher).isEmpty()
            ? PolicyNames.scenarioFor(teacher, scenario)
            : scenario;
    List<List<float[]>> watched = new ArrayList<>(Collections.nCopies(WATCHED_EPISODES, List.of()));
    workers.onEachWorker(
        worker -> {
          Env env = shown.newEnv("train");
          Policy policy = teachers.apply(env.spec());
          FeatureTable table = new FormulaNames(env.spec(), List.of(shown.inputs())).features();
          for (int episode = worker; episode < WATCHED_EPISODES; episode += workers.threads()) {
            env.reset(seed, episode);
            watched.set(
                episode, Examples.watch(env, policy, table, new Rng(Rng.derive(seed, episode))));
          }
        });
    return Examples.of(watched.stream().flatMap(List::stream).toList(), width);
  }

  /** Each shorter sum begins as the one before, less the terms that are missed least. */
  private void practise(Imitation imitation, WeightedSum longest, double typicalCost) {
    Practice practice = new Practice(scenario, workers, seed, typicalCost);
    WeightedSum sum = longest;
    double workLeft = 1;
    for (Stage stage : STAGES) {
      while (sum.terms().size() > 1 && sum.formula().symbols() > stage.length * limits.symbols) {
        sum = imitation.shorter(sum);
      }
      double began = seconds();
      double allowed = Math.max(1e-3, (0.95 * limits.seconds - began) * stage.work / workLeft);
      int planned = (int) Math.ceil(limits.iterations * stage.work);
      String label = "Playing with " + sum.formula().symbols() + " symbols";
      offer(sum);
      if (planned > 0) {
        sum =
            practice.improve(
                sum,
                iterations -> {
                  progress.update(label, iterations, planned);
                  return Math.max((double) iterations / planned, (seconds() - began) / allowed);
                },
                this::offer);
      }
      workLeft -= stage.work;
    }
  }

  private double seconds() {
    return (System.nanoTime() - beganNanos) / 1e9;
  }

  private void offer(WeightedSum sum) {
    Formula formula = sum.formula();
    String text = formula.toString();
    if ((formula.symbols() <= limits.symbols || tried.isEmpty())
        && tried.keySet().stream().noneMatch(point -> point.formula.equals(text))) {
      tried.put(validate(text, formula.symbols()), sum);
    }
  }

  private Point validate(String policy, int symbols) {
    Result result = new Evaluator(workers, Progress.NONE).run(validation, policy);
    return new Point(
        symbols, result.score(), result.p99WaitS(), result.sizeWeightedWaitS(), policy);
  }

  private List<Point> frontier() {
    Comparator<Point> byCost =
        Comparator.comparingDouble(point -> scenario.score().cost(point.validationScore));
    List<Point> frontier = new ArrayList<>();
    for (Point point :
        tried.keySet().stream()
            .sorted(Comparator.comparingInt(Point::symbols).thenComparing(byCost))
            .toList()) {
      if (frontier.isEmpty() || byCost.compare(point, frontier.get(frontier.size() - 1)) < 0) {
        frontier.add(point);
      }
    }
    return frontier;
  }
}
