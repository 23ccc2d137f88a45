package org.clustergym.internal.core;

import org.clustergym.scenario.Dynamics;

/** What a policy can ask where the rows are machines. Amounts are exact. */
public interface Machines extends Dynamics.View {
  /** How many kinds the larger waiting tasks are sorted into. */
  int BACKLOG_KINDS = 8;

  /** 64 rows to a word: a bit for each machine that the task on offer may take. */
  long legal(int word);

  long request(int resource);

  long capacity(int row, int resource);

  long free(int row, int resource);

  /** The amount that an observation shows as 1. */
  long unit(int resource);

  /**
   * The larger waiting tasks, the one on offer included. For each kind it has their number, and
   * then their mean request of each resource as the observation would show it.
   */
  float[] backlog();

  /** The sum of the rows' capacities, as the observation shows them. */
  float shownCapacity(int resource);

  /** How much more a row's machine would draw with the task on offer. */
  double addedWatts(int row);

  ScoreTerms scoreTerms();

  /** The most devices that a row has. */
  int devices();

  /** What a device has free, in thousandths of it. */
  int deviceFree(int row, int device);

  /** From {@code at} on, sets 1 for each device of a legal row that may be named. */
  void maskDevices(int row, byte[] mask, int at);

  /** The dynamics of machines whose devices an action may name. */
  interface NamingDevices {
    /** As {@link Dynamics#act}, on this device. */
    void act(int row, int device);
  }
}
