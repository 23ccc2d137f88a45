package org.clustergym.scenario;

import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.clustergym.env.Observation;
import org.clustergym.env.Step;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.core.Machines;
import org.clustergym.internal.core.Outcome;

/**
 * A scenario's episodes as {@code Env} drives them, from one decision to the next. The order of
 * events is the scenario's own. For one thread.
 */
public interface Dynamics {
  /** Declares the observation's parts, and returns what fills them in. Called once. */
  Columns.Writer declare(Columns layout);

  /** Loads the episode that this seed names. */
  void draw(long seed);

  /** The same, for a scenario that has a fixed list: {@code position} is in the seed's list. */
  default void draw(long seed, long position) {
    draw(seed);
  }

  /** Goes to the first decision of the loaded episode. */
  void start();

  /** How many machines the cluster has, which may be more than a decision has rows. */
  int machines();

  Machines choices();

  /**
   * Takes a legal row, and one of its devices or {@link Machines#ANY_DEVICE}. Goes to the next
   * decision.
   */
  void choose(int row, int device);

  /** Takes no row, and goes to the next decision. */
  void defer();

  /** What has been added to the return since the last call, or since the start. */
  double collectReward();

  boolean done();

  long nowMicros();

  /** The measures of the episode up to now. */
  Outcome outcome();

  /** An object that leads to all that changes in an episode. A {@link StateCopy} copies it. */
  Object state();

  /** Tells of what has happened since it was last asked. */
  interface Watch {
    Step take(Observation after, int action);
  }

  /**
   * Starts to keep what a reward of the user's own is told, which costs too much to keep unasked.
   */
  Watch watch();

  /** Keeps pictures of an episode for the leaderboard's viewer, while it is played. */
  Film film(Runnable episode);

  /** Each task or job that has had to wait its turn, in order of arrival. */
  void forEachWork(Consumer<JobRecord> each);

  /** Figures of the loaded episode, for {@code describe}. */
  default Map<String, Double> statistics() {
    return Map.of();
  }

  /**
   * A line to compare scores with that is no policy, for the loaded episode; empty if it has no
   * such line.
   */
  default Optional<Outcome> reference(String name) {
    return Optional.empty();
  }
}
