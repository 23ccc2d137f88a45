package org.clustergym.internal.scenario.batch;

/** The reservations of one pass on pooled processors, and what may start without delaying them. */
interface Plan {
  /** Forgets all reservations. */
  void clear();

  /** Whether a job may start now. */
  boolean admits(int job);

  /** Is told of a job that it has just admitted, before that starts. */
  void start(int job);

  /** For a job that it does not admit. */
  void reserve(int job);

  /** When the first reservation begins. Only asked while there is one. */
  long shadowMicros();
}
