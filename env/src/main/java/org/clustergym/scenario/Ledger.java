package org.clustergym.scenario;

import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Is told what becomes of an episode's work. The score, the reward, the waits, the sheet of tasks
 * and the viewer's film all follow from that. It is empty at each reset.
 *
 * <p>The first methods declare, and are called once, in {@link EpisodeSource#open}. The others tell
 * of events, at the ledger's present time.
 */
public interface Ledger {
  /** A score that the ledger works out: the mean time from arrival to start. */
  Measured MEAN_WAIT = new Measured.Cost("mean_wait_s", "s");

  /** A score that the ledger works out: the mean time from arrival to end. */
  Measured MEAN_COMPLETION = new Measured.Cost("mean_completion_s", "s");

  /** The work that was left out because the cluster could never run it. It is 0 unless declared. */
  Measured UNPLACEABLE = new Measured.Cost("unplaceable", "");

  /**
   * Describes the cluster.
   *
   * @param lanes its servers, processors or executors. Each does one thing at a time, unless it
   *     tells its {@link #levels}
   * @param capacity the size of work that counts as the whole cluster
   */
  void cluster(int lanes, double capacity);

  /** Adds a measure to each result. For the score, it replaces the ledger's own value. */
  void measure(Measured measure, DoubleSupplier value);

  /** Adds a figure of an episode just after its reset, which {@code describe} prints. */
  void statistic(String name, DoubleSupplier value);

  /**
   * Adds a line to compare scores with, such as "recorded". {@code episode} tells an empty ledger
   * what happened on that line, in any order of time. If it tells of no work, there is no line.
   */
  void reference(String name, Consumer<Ledger> episode);

  /**
   * Gives the reference line "bound": a score that no policy can beat in the episode that was last
   * reset. {@link WaitRelaxation} and {@link CompletionRelaxation} work one out. Under settings for
   * which it does not hold, throw an {@code InputException} that names them. Without this call, the
   * bound of {@link #MEAN_WAIT} or {@link #MEAN_COMPLETION} is 0, and any other score has none.
   */
  void bound(DoubleSupplier score);

  /**
   * Offers the episode that was last reset to the exact solver. A policy that may defer must be
   * able to play any schedule of this problem, whose work is all running or rigid.
   */
  void exactProblem(Supplier<WaitRelaxation> problem);

  /** Adds what a log says of each piece of work, such as its id, to the sheet of tasks. */
  void labels(Labels labels);

  /** Completes the rows of the sheet of tasks, in order of arrival. */
  @FunctionalInterface
  interface Labels {
    /** {@code plain} is what the ledger knows of the work with this number. Null leaves it out. */
    @Nullable JobRecord of(int work, JobRecord plain);
  }

  /** Says how many pieces of work the episode has, which means are taken over. Call it first. */
  void expect(int count);

  /**
   * Moves the clock, which counts from the episode's start. Lanes that do not affect each other may
   * tell of a step's events one lane after another, so within a step the clock may go back.
   */
  void advanceTo(long micros);

  /** Returns the work's number. Those count from 0, in order of arrival. */
  int arrived(double size, int user);

  /** Work that waited starts, and holds any so many lanes until it ends. That may be 0. */
  void started(int work, int lanes);

  /** Running work takes this lane, which is free. */
  void occupied(int lane, int work);

  /** The work that {@link #occupied} this lane has left it. */
  void freed(int lane);

  /** Running work has finished. */
  void ended(int work);

  /** Running work is stopped, and waits again. */
  void thrownOut(int work);

  /** For a score of your own, which is the sum of these amounts over the {@link #expect}ed work. */
  void addToScore(double amount);

  /** Whether the episode is being played for the viewer, which alone needs {@link #levels}. */
  boolean isFilmed();

  /**
   * For a lane that does many things at once: how full it is from now on, which the viewer shows in
   * place of bars. There is a value for each of {@link Columns#resources}. It is a percentage, or a
   * count where the resource's name ends in "_count".
   */
  void levels(int lane, double... values);
}
