package org.clustergym.internal.run;

import org.clustergym.scenario.Settings;

/**
 * When a run validates, tries another start and lowers its learning rate.
 *
 * @param trialIterations the iterations that go to trying several starts; 0 with one start
 * @param warm whether the run starts from an imitation of a teacher
 */
record Schedule(
    int iterations,
    int startIterations,
    int trialIterations,
    int validateEvery,
    double finalRateScale,
    boolean warm) {
  /** The last share of a time limit, over which the learning rate runs down if it has not yet. */
  private static final double WIND_DOWN = 0.25;

  /** The share of a time limit after which no further start is tried. */
  private static final double TIME_FOR_STARTS = 0.45;

  static Schedule of(Settings config) {
    int iterations = config.integer("train.iterations", 1, Integer.MAX_VALUE);
    int startIterations = config.integer("train.start_iterations", 1, Integer.MAX_VALUE);
    int starts =
        Math.min(config.integer("train.starts", 1, 10_000), iterations / 2 / startIterations);
    boolean warm =
        !Init.isSet(config)
            && !config.text("bc.teacher").isEmpty()
            && !config.text(Recipe.LEARNER).equalsIgnoreCase("bc");
    return new Schedule(
        iterations,
        startIterations,
        starts > 1 && !warm && !Init.isSet(config) ? starts * startIterations : 0,
        config.integer("train.validate_every", 1, Integer.MAX_VALUE),
        config.number("train.final_rate_scale", 0, 1),
        warm);
  }

  /** What is left of the learning rate, after some iterations and a share of the time limit. */
  double rateScale(int done, double shareOfTime) {
    double spent =
        Math.max(
            (double) Math.max(0, done - trialIterations) / (iterations - trialIterations),
            Math.min(1, 1 - (1 - shareOfTime) / WIND_DOWN));
    return 1 - spent * (1 - finalRateScale);
  }

  boolean validatesAfter(int done) {
    return done == 1 || endsTrial(done) || done % validateEvery == 0 || done == iterations;
  }

  boolean endsTrial(int done) {
    return done > 0 && done <= trialIterations && done % startIterations == 0;
  }

  boolean triesAnotherStart(int done, double shareOfTime) {
    return done < trialIterations && shareOfTime < TIME_FOR_STARTS;
  }
}
