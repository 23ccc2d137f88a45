package org.clustergym.internal.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.env.AgentInputs;
import org.clustergym.env.InputSet;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.djl.Network;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.lanes.LanesInUse;
import org.clustergym.internal.learn.Learners;
import org.clustergym.internal.network.Architecture;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.Floats;
import org.clustergym.internal.network.NetworkShape;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Names;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Workers;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.learn.Learner;
import org.clustergym.scenario.Settings;

/** Drives a learner: its validation, checkpoints, time limit and resume. */
public final class TrainingRun {
  private static final long INITIAL_WEIGHTS_STREAM = -2;

  private final Settings config;
  private final Scenario scenario;
  private final long seed;
  private final Path out;
  private final int threads;
  private final Architecture architecture;
  private final Network network;
  private final Validator validator;
  private final Spec spec;
  private final Schedule schedule;
  private final List<Map<String, String>> variants;
  private volatile boolean stopRequested;
  private Predicate<Map<String, String>> goesOn = row -> true;

  /**
   * How a call of {@link #train} ended. The counts include those of earlier calls.
   *
   * @param validation of the best policy, as in {@link Checkpoint}
   * @param validationDue whether the call ended in a validation, which the next one begins with
   */
  public record Summary(
      int resumedFrom,
      int iterations,
      int plannedIterations,
      long steps,
      double seconds,
      int bestIteration,
      @JsonAnyGetter Map<String, Double> validation,
      boolean validationDue) {}

  public TrainingRun(Scenario scenario, Settings config, long seed, Path out, Workers workers) {
    this.scenario = PolicyNames.forBuiltIns(scenario);
    this.config = config;
    this.seed = seed;
    this.out = out;
    threads = workers.threads();
    spec = scenario.newEnv("validation").spec();
    Map<String, InputSet> sets = scenario.inputSets();
    if (RunDescription.of(out).isEmpty()
        && !scenario.inputs().equals(sets.get(AgentInputs.ORIGINAL))) {
      sets.remove(AgentInputs.ORIGINAL);
    }
    Architecture whole =
        Architecture.of(
            scenario,
            spec,
            requireNonNull(sets.get(config.choice("network.inputs", sets.keySet()))),
            NetworkShape.of(config));
    architecture = without(whole, config.text("network.without"));
    network = Network.of(architecture);
    schedule = Schedule.of(config, scenario.config());
    variants = Variants.of(config, Variants.TRAINING);
    validator = new Validator(this.scenario, config);
  }

  private static Architecture without(Architecture whole, String inputs) {
    Set<String> left = new LinkedHashSet<>(whole.inputNames());
    for (String name : StringUtils.split(inputs, ", ")) {
      if (whole.inputNames().stream().noneMatch(name::equalsIgnoreCase)) {
        throw Names.unknown("input in network.without", name, whole.inputNames());
      }
      left.removeIf(name::equalsIgnoreCase);
    }
    if (left.isEmpty()) {
      throw new InputException("network.without leaves the network no input. Name fewer");
    }
    return whole.taking(left::contains);
  }

  /**
   * Hands over each iteration's row of the metrics. The run stops, and can resume, once that
   * returns false.
   */
  public TrainingRun afterEachIteration(Predicate<Map<String, String>> listener) {
    goesOn = listener;
    return this;
  }

  /** From any thread: makes {@link #train} drop the work in hand, save and return. */
  public void requestStop() {
    stopRequested = true;
  }

  /** Trains, or resumes, until the planned iterations are done or the time is up. */
  public Summary train(double limitSeconds, Progress progress) {
    long beganNanos = System.nanoTime();
    LanesInUse.expectLongWork();
    DoubleSupplier clock = () -> (System.nanoTime() - beganNanos) / 1e9;
    // Abandoned work may keep its threads busy for a while, so they are not the caller's.
    try (Workers workers = new Workers(threads);
        Cutoff cutoff = new Cutoff(() -> stopRequested || clock.getAsDouble() >= limitSeconds)) {
      Optional<TrainerParts> parts = cutoff.run(() -> newParts(workers, cutoff), () -> {});
      try (Closeable lock =
          Disk.lock(
              out, "another run is training in " + out + ". Stop it, or choose another --out")) {
        RunDescription run =
            new RunDescription(
                Disk.productVersion(),
                scenario.id(),
                seed,
                scenario.source().fingerprint(),
                config.toJson());
        TrainingCall call =
            new TrainingCall(
                new RunFolder(out, run, scenario), cutoff, clock, limitSeconds, progress);
        if (parts.isPresent()) {
          call.train(parts.get());
        }
        return call.finish();
      }
    } catch (IOException e) {
      throw Disk.failure("write", out, e);
    }
  }

  /** The lists are by stage. */
  private record TrainerParts(Workers workers, List<Actors> actors, List<Learner> learners) {}

  private TrainerParts newParts(Workers workers, Cutoff cutoff) {
    List<Actors> actors = new ArrayList<>();
    List<Learner> learners = new ArrayList<>();
    for (Stage stage : schedule.stages()) {
      Actors own =
          new Actors(trainingScenarios(stage), stage.config(), network, workers, cutoff::check);
      actors.add(own);
      learners.add(Learners.create(stage.config(), own));
    }
    validator.prepare(workers, cutoff::check);
    return new TrainerParts(workers, actors, learners);
  }

  /** On a smaller cluster fewer decisions share the credit for each return. */
  private List<Scenario> trainingScenarios(Stage stage) {
    int machines = stage.config().integer("train.machines", 0, Integer.MAX_VALUE);
    List<Scenario> scenarios = new ArrayList<>();
    for (Map<String, String> variant : variants) {
      Map<String, Object> changes =
          new LinkedHashMap<>(machines == 0 ? Map.of() : Map.of("cluster.machines", machines));
      changes.putAll(variant);
      changes.remove(Validator.LIMITS, "");
      scenarios.add(Variants.load(scenario, changes));
    }
    return scenarios;
  }

  private float[] randomWeights(int start) {
    return network.randomWeights(Rng.derive(seed, INITIAL_WEIGHTS_STREAM - start));
  }

  /** One call of {@link #train}. Only work that is whole changes its fields or the folder. */
  private final class TrainingCall {
    private final RunFolder folder;
    private final Cutoff cutoff;
    private final DoubleSupplier clock;
    private final double limitSeconds;
    private final Progress progress;
    private final RunFolder.State start;
    private Adam adam;
    private List<Double> limitWeights;
    private int done;
    private long steps;
    private boolean validationDue;
    private double validationSeconds;

    /** Whether there is anything to keep: a saved state, a warm start or an iteration. */
    private boolean learnt;

    private boolean unsaved;
    private double seconds;

    TrainingCall(
        RunFolder folder,
        Cutoff cutoff,
        DoubleSupplier clock,
        double limitSeconds,
        Progress progress) {
      this.folder = folder;
      this.cutoff = cutoff;
      this.clock = clock;
      this.limitSeconds = limitSeconds;
      this.progress = progress;
      learnt = folder.state().isPresent();
      start =
          folder
              .state()
              .orElseGet(
                  () ->
                      new RunFolder.State(
                          0,
                          0,
                          0,
                          false,
                          0,
                          validator.firstWeights(),
                          Adam.State.initial(randomWeights(0))));
      adam = new Adam(start.adam());
      limitWeights = start.limitWeights();
      done = start.iterations();
      steps = start.steps();
      seconds = start.seconds();
      validationDue = start.validationDue() || (done > 0 && folder.bestValidation().isEmpty());
      validationSeconds = start.validationSeconds();
    }

    void train(TrainerParts parts) throws IOException {
      if (Init.isSet(config) && !learnt) {
        float[] weights = Init.read(config, scenario).in(architecture, randomWeights(0));
        adam = new Adam(Adam.State.initial(weights));
        learnt = true;
        // The start competes for the best weights, so a run never ends worse on validation.
        validationDue = true;
      }
      if (schedule.warm() && !learnt) {
        warmStart(parts);
      }
      if (validationDue) {
        folder.amendMetrics(done, validate(parts));
        endIteration(clock.getAsDouble());
      }
      boolean more = true;
      while (more && done < schedule.iterations()) {
        more = iterate(parts);
      }
    }

    private <T> Optional<T> attempt(Supplier<T> work) {
      return cutoff.run(work, this::report);
    }

    private void report() {
      progress.update("Training", done, schedule.iterations());
    }

    private void warmStart(TrainerParts parts) throws IOException {
      Optional<float[]> weights =
          attempt(() -> Learners.warmStart(config, parts.actors().get(0), randomWeights(0), ~seed));
      if (weights.isPresent()) {
        adam = new Adam(Adam.State.initial(weights.get()));
        learnt = true;
        save();
      }
    }

    /** Returns whether there is time for another. */
    private boolean iterate(TrainerParts parts) throws IOException {
      double began = clock.getAsDouble();
      int stage = schedule.stageAfter(done);
      parts
          .actors()
          .get(stage)
          .aimAt(
              variants.stream().map(each -> validator.objective(each, limitWeights)).toList(),
              done);
      // One learner's gradients say nothing of the size of the next one's.
      Adam next =
          schedule.endsStage(done) ? new Adam(Adam.State.initial(adam.weights())) : new Adam(adam);
      long iterationSeed = Rng.derive(seed, done);
      double rateScale = schedule.rateScale(done, began / limitSeconds);
      Learner.Iteration iteration =
          attempt(() -> parts.learners().get(stage).iterate(next, iterationSeed, rateScale))
              .orElse(null);
      if (iteration == null) {
        return false;
      }
      adam = next;
      done++;
      steps += iteration.steps();
      learnt = true;
      unsaved = true;
      double ended = clock.getAsDouble();
      boolean timeUp = ended + 2 * (ended - began + validationSeconds) > limitSeconds;
      validationDue = schedule.validatesAfter(done);

      Map<String, String> row = new LinkedHashMap<>();
      row.put(Metrics.ITERATION, Integer.toString(done));
      row.put("steps", Long.toString(steps));
      row.put("seconds", Float.toString((float) (start.seconds() + ended)));
      row.put(
          "steps_per_second",
          Long.toString(Math.round((double) iteration.steps() / (ended - began))));
      row.put("train_return", Float.toString((float) iteration.meanReturn()));
      iteration
          .extras()
          .forEach((name, value) -> row.put(name, Float.toString(value.floatValue())));
      row.put(Checkpoint.SCORE, "");
      row.put(Checkpoint.RETURN, "");
      boolean validates = validationDue || timeUp;
      if (validates) {
        row.putAll(validate(parts));
      }
      folder.appendMetrics(row);
      if (validates) {
        endIteration(ended);
      }
      report();
      return goesOn.test(row) && !timeUp;
    }

    /** After a validation: moves on to the next start if a trial is over, and saves. */
    private void endIteration(double endedSeconds) throws IOException {
      if (!validationDue && schedule.endsTrial(done)) {
        if (schedule.triesAnotherStart(done, endedSeconds / limitSeconds)) {
          adam = new Adam(Adam.State.initial(randomWeights(done / schedule.startIterations())));
        } else {
          done = schedule.trialIterations();
          adam =
              new Adam(Adam.State.initial(Floats.toArray(folder.best().orElseThrow().weights())));
        }
      }
      save();
    }

    /** Keeps the weights if they are the best yet. Gives no figures if it is cut short. */
    private Map<String, String> validate(TrainerParts parts) throws IOException {
      double began = clock.getAsDouble();
      float[] weights = adam.weights();
      Validator.Verdict verdict =
          attempt(
                  () ->
                      validator.judge(
                          shape -> playing(shape, weights), limitWeights, parts.workers()))
              .orElse(null);
      if (verdict == null) {
        return Map.of();
      }
      // A validation that only the time limit asked for must not change how a resumed run goes on.
      if (validationDue && done > Math.max(1, schedule.trialIterations())) {
        limitWeights = verdict.limitWeights();
      }
      validationDue = false;
      validationSeconds = clock.getAsDouble() - began;
      if (Validator.isAsGood(verdict.figures(), folder.bestValidation())) {
        keep(verdict.figures());
      }
      Map<String, String> row = new LinkedHashMap<>();
      Stream.of(verdict.figures(), verdict.columns())
          .forEach(each -> each.forEach((name, value) -> row.put(name, value.toString())));
      return row;
    }

    private Policy playing(Spec shape, float[] weights) {
      Policy scorer = network.newScorer(shape).load(weights);
      return seen -> {
        cutoff.check();
        return scorer.act(seen);
      };
    }

    private void keep(Map<String, Double> figures) throws IOException {
      folder.saveBest(
          new Checkpoint(
              scenario.id(),
              spec.resources(),
              architecture.set().key(),
              architecture.extraColumns(),
              architecture.inputNames(),
              architecture.set().partsShownIn(spec),
              architecture.body().name(),
              architecture.hidden(),
              architecture.body().layers(),
              done,
              figures,
              Floats.toList(adam.weights()),
              null));
      network.save(adam.weights(), out);
    }

    private void save() throws IOException {
      seconds = start.seconds() + clock.getAsDouble();
      folder.saveState(
          new RunFolder.State(
              done, steps, seconds, validationDue, validationSeconds, limitWeights, adam.state()));
      unsaved = false;
    }

    Summary finish() throws IOException {
      if (!learnt) {
        throw new InputException(
            "nothing was learnt, and nothing is saved in %s: %s before the %s ended%s"
                .formatted(
                    out,
                    stopRequested ? "the run was stopped" : "the time was up",
                    schedule.warm() ? "warm start" : "first iteration",
                    stopRequested ? "" : ". Give it more --minutes"));
      }
      if (unsaved) {
        save();
      }
      if (folder.bestValidation().isEmpty()) {
        keep(Map.of());
      }
      return new Summary(
          start.iterations(),
          done,
          schedule.iterations(),
          steps,
          seconds,
          folder.best().orElseThrow().iteration(),
          new TreeMap<>(folder.bestValidation()),
          validationDue);
    }
  }
}
