package org.clustergym.internal.core;

import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.WaitRelaxation;

/**
 * What has happened in an episode. {@link Books} keeps this for any scenario. The placement engine
 * answers from its own arrays, which already hold it all. It knows the future, so it is never for a
 * policy.
 */
public interface Accounts {
  /** How many machines the cluster has, which may be more than a decision has rows. */
  int machines();

  /** What has been added to the return since the last call, or since the start. */
  double collectReward();

  long nowMicros();

  /** The measures of the episode up to now. */
  Outcome outcome();

  /** Tells of what has happened since its log was last cleared. */
  interface StepRecorder {
    StepLog take();
  }

  /** Starts to keep what a user's reward is told, which costs too much to keep unasked. */
  StepRecorder recordSteps();

  /** Keeps pictures of an episode for the leaderboard's viewer, while it is played. */
  Film film(Runnable episode);

  /** Each task or job that has had to wait its turn, in order of arrival. */
  void forEachWork(Consumer<JobRecord> each);

  /** Figures of the loaded episode, for {@code describe}. */
  Map<String, Double> statistics();

  /** A line to compare scores with that is no policy; empty if this episode has no such line. */
  Optional<Outcome> reference(String name);

  /** A score that no policy can beat, if the episode is played to its end. */
  double bound();

  /** The episode for the exact solver; empty if it has rules that the solver lacks. */
  Optional<WaitRelaxation> exactProblem();
}
