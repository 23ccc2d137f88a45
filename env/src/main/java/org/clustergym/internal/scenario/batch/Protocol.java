package org.clustergym.internal.scenario.batch;

/** The order of events and picks in a batch episode. */
interface Protocol {
  /** Goes to the first pick, once the state is reset. */
  void begin();

  /** Whether a waiting job may be picked. At a decision at least one may. */
  boolean offers(int job);

  /** Whether it would start at once. */
  boolean starts(int job);

  /** Goes to the next pick, or the end. */
  void pick(int job);

  /** Lets the next event come first. If there is none, the oldest job is picked. */
  void defer();

  /** The moment that submit times are counted from. */
  long originMicros();

  /** How many jobs have a reservation now. */
  int reservations();

  /** When the first of those begins. */
  long shadowMicros();
}
