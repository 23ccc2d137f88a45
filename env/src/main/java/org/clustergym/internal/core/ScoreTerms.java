package org.clustergym.internal.core;

/** What kube-scheduler's scores read of a machine besides its amounts. It is all of the present. */
public interface ScoreTerms {
  /** For a scenario that knows only amounts. */
  ScoreTerms ONLY_AMOUNTS = new ScoreTerms() {};

  /** What the machine's own daemons ask for. It is no part of the machine's capacity. */
  default long reserved(int machine, int resource) {
    return 0;
  }

  /** What stands in for requests that are left out, by its tasks and by the task on offer. */
  default long assumed(int machine, int resource) {
    return 0;
  }

  /** How many points the preferences of the task on offer put it behind the best legal machine. */
  default long shortfall(int machine) {
    return 0;
  }
}
