package org.clustergym.internal.run;

import java.util.List;
import org.clustergym.scenario.Settings;

/**
 * When a run validates, tries another start and lowers its learning rate.
 *
 * @param trialIterations the iterations that go to trying several starts; 0 with one start
 * @param warm whether the run starts from an imitation of a teacher
 */
record Schedule(
    List<Stage> stages,
    int startIterations,
    int trialIterations,
    int validateEvery,
    double finalRateScale,
    boolean warm) {
  /** The last share of a time limit, over which the learning rate runs down if it has not yet. */
  private static final double WIND_DOWN = 0.25;

  /** The share of a time limit after which no further start is tried. */
  private static final double TIME_FOR_STARTS = 0.45;

  static Schedule of(Settings config, Settings ofScenario) {
    List<Stage> stages = Stage.of(config, ofScenario.asText().keySet());
    int startIterations = config.integer("train.start_iterations", 1, Integer.MAX_VALUE);
    int starts =
        Math.min(
            config.integer("train.starts", 1, 10_000), stages.get(0).to() / 2 / startIterations);
    boolean warm =
        !Init.isSet(config)
            && !config.text("bc.teacher").isEmpty()
            && !config.text(Recipe.LEARNER).equalsIgnoreCase("bc");
    return new Schedule(
        stages,
        startIterations,
        starts > 1 && !warm && !Init.isSet(config) ? starts * startIterations : 0,
        config.integer("train.validate_every", 1, Integer.MAX_VALUE),
        config.number("train.final_rate_scale", 0, 1),
        warm);
  }

  int iterations() {
    return stages.get(stages.size() - 1).to();
  }

  /** The position of the stage of the iteration that follows so many. */
  int stageAfter(int done) {
    return (int) stages.stream().filter(stage -> stage.to() <= done).count();
  }

  /**
   * What is left of the learning rate, after some iterations and a share of the time limit. Each
   * stage starts with all of its own.
   */
  double rateScale(int done, double shareOfTime) {
    Stage stage = stages.get(stageAfter(done));
    int from = Math.max(stage.from(), trialIterations);
    double spent =
        Math.max(
            (double) Math.max(0, done - from) / (stage.to() - from),
            Math.min(1, 1 - (1 - shareOfTime) / WIND_DOWN));
    return 1 - spent * (1 - finalRateScale);
  }

  boolean validatesAfter(int done) {
    return done == 1 || endsTrial(done) || done % validateEvery == 0 || endsStage(done);
  }

  boolean endsStage(int done) {
    return stages.stream().anyMatch(stage -> stage.to() == done);
  }

  boolean endsTrial(int done) {
    return done > 0 && done <= trialIterations && done % startIterations == 0;
  }

  boolean triesAnotherStart(int done, double shareOfTime) {
    return done < trialIterations && shareOfTime < TIME_FOR_STARTS;
  }
}
