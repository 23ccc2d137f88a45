package org.clustergym.env;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.core.Accounts;
import org.clustergym.internal.core.Books;
import org.clustergym.internal.core.Machines;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;

/**
 * A step/reset environment. One step chooses one row of the observation: a machine for the task on
 * offer, or in the batch and DAG scenarios the work to go next. For one thread.
 *
 * <p>A seed names an endless list of episodes. The reward is minus the cost that arose during the
 * step, so an episode's return is minus its score. Where a higher score is better, the reward is
 * what the step adds to the score, which is then the return.
 */
public final class Env {
  private static final long POLICY_STREAM = -2;
  private static final int MAX_DRAWS = 100;

  private final Snapshot.Origin origin;
  private final EpisodeSource source;
  private final Dynamics dynamics;
  private final Books books;
  private final Accounts accounts;
  private final long splitStream;
  private final Observation observation;
  private final Spec spec;
  private final Rewards rewards;
  private final boolean strict;
  private final boolean skipsForced;
  private final long maxSteps;
  private final Counts counts = new Counts();
  private long seed;
  private long episode = -1;
  private long episodeSeed;
  private long drawnSeed;
  private boolean started;
  private long resets;

  /** The episode's actions so far, which is what a snapshot's file holds. */
  private int[] actions = new int[4096];

  private static final class Counts {
    int steps;
    int deferrals;
    long illegalActions;
    long skipped;
    long hiddenRows;
  }

  /**
   * {@code split} only names the episodes, and keeps their seeds apart from those of other splits.
   */
  @Internal
  public Env(Scenario scenario, EpisodeSource.Opener opener, String split) {
    Settings config = scenario.config();
    source = scenario.source();
    Columns columns = scenario.newColumns();
    books = new Books(source.score());
    dynamics = opener.open(columns, books);
    accounts = dynamics instanceof Accounts own ? own : books;
    if (config.flag("actions.defer") && !(dynamics instanceof Dynamics.Deferring)) {
      throw new InputException(
          scenario.id() + " has no action that defers. Set actions.defer=false");
    }
    origin = new Snapshot.Origin(scenario.id(), config.asText(), source.fingerprint(), split);
    splitStream = split.hashCode();
    strict = config.flag("actions.strict");
    skipsForced = config.flag(Catalog.SKIP_FORCED) && !config.flag("actions.defer");
    maxSteps = config.wholeNumber("episode.max_steps", 0, Long.MAX_VALUE);
    rewards = new Rewards(config, source, accounts);
    observation = new Observation(scenario, dynamics, columns);
    spec = observation.spec();
  }

  /** The shapes of its observations and actions, which are the same in every episode. */
  public Spec spec() {
    return spec;
  }

  /** Starts the first episode of a seed's list. */
  public Observation reset(long seed) {
    return reset(seed, 0);
  }

  /** Starts the next episode of the list; that of seed 0, if none was given yet. */
  public Observation reset() {
    return reset(seed, episode + 1);
  }

  /** Starts the episode at this position, from 0, in a seed's list. */
  public Observation reset(long seed, long episode) {
    boolean loaded = isIn(seed, episode);
    started = false;
    this.seed = seed;
    this.episode = episode;
    episodeSeed = Rng.derive(Rng.derive(seed, splitStream), episode);
    if (loaded) {
      start();
    } else {
      drawEpisode();
    }
    started = true;
    resets++;
    counts.steps = 0;
    counts.deferrals = 0;
    counts.illegalActions = 0;
    counts.skipped = 0;
    counts.hiddenRows = 0;
    observeNextChoice(true);
    rewards.reset(observation);
    return observation;
  }

  private boolean isIn(long seed, long episode) {
    return started && seed == this.seed && episode == this.episode;
  }

  /** Draws again while an episode has no decision in it; only tiny clusters have such episodes. */
  private void drawEpisode() {
    int draws = 0;
    do {
      drawnSeed = Rng.derive(episodeSeed, draws);
      start();
    } while (dynamics.done() && ++draws < MAX_DRAWS);
  }

  private void start() {
    books.clear();
    dynamics.reset(drawnSeed, episode);
  }

  /**
   * Takes an action, updates the observation and returns the reward. An illegal row gives way to
   * the first legal one, at a penalty. So does a device that {@link Spec#action} names, in whose
   * place the rule chooses.
   *
   * @throws InputException if the action is out of range, or is illegal under {@code
   *     actions.strict}
   * @throws IllegalStateException before the first reset, and once the episode is {@link #done}
   */
  public double step(int action) {
    check(action);
    int row = spec.machineOf(action);
    boolean legal = isLegal(action);
    counts.hiddenRows += observation.hiddenRows();
    if (row == spec.rows()) {
      counts.deferrals++;
      ((Dynamics.Deferring) dynamics).defer();
    } else if (legal && row == action) {
      dynamics.act(row);
    } else if (legal) {
      ((Machines.NamingDevices) dynamics).act(row, spec.deviceOf(action));
    } else {
      counts.illegalActions++;
      dynamics.act(isLegal(row) ? row : observation.nextLegal(0));
    }
    if (counts.steps == actions.length) {
      actions = Arrays.copyOf(actions, 2 * counts.steps);
    }
    actions[counts.steps++] = action;
    observeNextChoice(false);
    if (counts.steps == maxSteps) {
      makeUpForDeferrals();
    }
    return rewards.of(observation, action, accounts.collectReward(), legal);
  }

  /** Skips forced decisions, if asked to. Their cost goes into the next reward. */
  private void observeNextChoice(boolean jumped) {
    while (skipsForced && !done() && dynamics.onlyRow() >= 0) {
      counts.skipped++;
      dynamics.act(dynamics.onlyRow());
    }
    observation.update(jumped);
    long before = counts.skipped;
    while (skipsForced && observation.legalCount() == 1 && !done() && !hasDeviceChoice()) {
      counts.skipped++;
      counts.hiddenRows += observation.hiddenRows();
      dynamics.act(observation.nextLegal(0));
      observation.update(false);
    }
    if (counts.skipped > before) {
      // Readers copy only the rows that the last update wrote.
      observation.update(true);
    }
  }

  private boolean hasDeviceChoice() {
    int row = observation.nextLegal(0);
    int legal = 0;
    for (int device = 0; spec.namesDevices() && device < spec.devices(); device++) {
      legal += observation.actionMask()[spec.action(row, device)];
    }
    return legal > 1;
  }

  /**
   * An episode that is cut short covers the same number of placements under every policy. Otherwise
   * one that only defers would do none of the work, and so run up none of its cost.
   */
  private void makeUpForDeferrals() {
    for (int made = 0; made < counts.deferrals && !dynamics.done(); made++) {
      dynamics.act(observation.nextLegal(0));
      observation.update(false);
    }
    observation.update(true);
  }

  private boolean isLegal(int action) {
    return observation.actionMask()[action] != 0;
  }

  /** A first test for {@link #check} that reads nothing which steps on other cores have written. */
  boolean mayRefuse(int action) {
    return !started || strict || action < 0 || action >= spec.actions();
  }

  /** Throws what {@link #step} would, and changes nothing. */
  void check(int action) {
    if (!started || done()) {
      throw new IllegalStateException(
          started ? "the episode is over. Call reset" : "call reset before step");
    }
    if (action < 0 || action >= spec.actions()) {
      throw new InputException(
          "action " + action + " is outside the action space, 0 to " + (spec.actions() - 1));
    }
    if (strict && !isLegal(action)) {
      throw new InputException(
          "action %d, at step %d of episode %d, is illegal: the task does not fit there. Use the action mask"
              .formatted(action, counts.steps, episode));
    }
  }

  /**
   * The one object that every reset, step and restore updates. It means nothing before the first
   * reset.
   */
  public Observation observation() {
    return observation;
  }

  /** Whether the episode has reached its end. */
  public boolean terminated() {
    return started && dynamics.done();
  }

  /** Whether {@code episode.max_steps} has cut the episode short. */
  public boolean truncated() {
    return maxSteps > 0 && counts.steps + counts.skipped >= maxSteps && !terminated();
  }

  /**
   * Whether the episode is {@link #terminated} or {@link #truncated}, and so takes no more steps.
   */
  public boolean done() {
    return terminated() || truncated();
  }

  /** The clock, from the episode's start. */
  public long nowMicros() {
    return accounts.nowMicros();
  }

  /** The seed whose list of episodes it is playing. */
  public long seed() {
    return seed;
  }

  /** The position of this episode in that list, from 0. */
  public long episode() {
    return episode;
  }

  /** Makes {@link #lastStep} answer, which slows each step. Call it before the first reset. */
  public void keepSteps() {
    if (started) {
      throw new IllegalStateException("call keepSteps before the first reset");
    }
    rewards.keepSteps(accounts);
  }

  /** What happened in this episode's latest step, after {@link #keepSteps}. */
  public Optional<Step> lastStep() {
    return rewards.lastStep();
  }

  /** The return of an episode that ended at its reset, because it had no task to offer. */
  @Internal
  public double returnWithoutSteps() {
    return rewards.weigh(accounts.collectReward());
  }

  /** The illegal actions of this episode so far. */
  public long illegalActions() {
    return counts.illegalActions;
  }

  /**
   * How many times it has been reset, which tells one episode from the next even under one seed.
   */
  public long resets() {
    return resets;
  }

  /** The seed that {@link #prepare} gives the policy in this episode. */
  public long policySeed() {
    return Rng.derive(episodeSeed, POLICY_STREAM);
  }

  /** Makes a policy ready for this episode, as {@link #play} does. */
  public void prepare(Policy policy) {
    policy.reset(policySeed());
    if (policy instanceof Clairvoyant clairvoyant) {
      clairvoyant.attach(this);
    }
  }

  /**
   * What the scenario shows a {@link Clairvoyant} policy of the future.
   *
   * @throws InputException if it has no such foresight
   */
  public <T extends Dynamics.Foresight> T foresight(Class<T> type) {
    if (!type.isInterface() || !type.isInstance(dynamics)) {
      throw new InputException(
          "this scenario has no foresight " + type.getSimpleName() + ". Choose another policy");
    }
    return type.cast(dynamics);
  }

  /** Resets the policy, and lets it play the episode to its end. */
  public EpisodeResult play(Policy policy) {
    prepare(policy);
    while (!done()) {
      step(policy.act(observation));
    }
    return result();
  }

  /** This moment, for {@link #restore}. */
  public Snapshot snapshot() {
    if (!started) {
      throw new IllegalStateException("call reset before snapshot");
    }
    Snapshot snapshot =
        new Snapshot(origin, seed, episode, Arrays.copyOf(actions, counts.steps), spec);
    keepStateIn(snapshot);
    return snapshot;
  }

  private void keepStateIn(Snapshot snapshot) {
    StateCopy.of(List.of(dynamics, books, rewards, counts))
        .ifPresent(state -> snapshot.states.put(this, state));
  }

  /**
   * Goes to a moment of this environment, or of another with its scenario, settings and split. The
   * first time that it meets another's moment, it gets there by playing the actions again.
   */
  public Observation restore(Snapshot snapshot) {
    snapshot.requireFits(origin, source);
    StateCopy state = snapshot.states.get(this);
    if (state == null || !isIn(snapshot.seed, snapshot.episode)) {
      reset(snapshot.seed, snapshot.episode);
    }
    int[] taken = snapshot.actionsIn(spec);
    if (state == null) {
      for (int action : taken) {
        if (done()) {
          throw new InputException("the snapshot is damaged: it has more actions than its episode");
        }
        step(action);
      }
      keepStateIn(snapshot);
    } else {
      state.restore();
      System.arraycopy(taken, 0, actions, 0, taken.length);
    }
    observation.update(true);
    return observation;
  }

  /** The outcome of an episode that is {@link #done()}. */
  public EpisodeResult result() {
    if (!done()) {
      throw new IllegalStateException("the episode is not over");
    }
    Outcome outcome = accounts.outcome();
    rewards.report(outcome.details());
    if (!source.fixedShape().isEmpty()) {
      outcome.details().put(EpisodeResult.HIDDEN_ROWS, (double) counts.hiddenRows);
    }
    return new EpisodeResult(outcome, counts.steps, counts.illegalActions);
  }

  /** These know the whole episode, future included, so they are never for a policy. */
  @Internal
  public Accounts accounts() {
    return accounts;
  }
}
