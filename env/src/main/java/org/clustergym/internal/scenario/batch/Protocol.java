package org.clustergym.internal.scenario.batch;

import java.util.function.IntToDoubleFunction;

/** The order of events and picks in a batch episode. */
interface Protocol {
  int NO_JOB = -1;

  /** Goes to the first pick, once the state is reset. */
  void begin();

  /** Whether a waiting job may be picked. At a decision at least one may. */
  boolean offers(int job);

  /** Whether it would start at once. */
  boolean starts(int job);

  /** Goes to the next pick, or the end. */
  void pick(int job);

  /**
   * Makes a rule's picks up to one that would start a job, and returns that job. The least value
   * goes first. {@link #NO_JOB} if the episode is over, or if the caller has to find the rule's
   * pick.
   */
  default int followRule(IntToDoubleFunction rule) {
    return NO_JOB;
  }

  /** What the site's own priority gives a waiting job. The highest goes first. */
  default double sitePriority(int job) {
    return 1;
  }

  /** Lets the next event come first. If there is none, the oldest job is picked. */
  void defer();

  /** The moment that submit times are counted from. */
  long originMicros();

  /** How many jobs have a reservation now. */
  int reservations();

  /** When the first of those begins. */
  long shadowMicros();
}
