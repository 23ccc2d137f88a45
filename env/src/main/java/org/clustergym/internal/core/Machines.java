package org.clustergym.internal.core;

import org.clustergym.InputException;

/** The decision in hand: a choice among rows, which may be machines, waiting jobs or stages. */
public interface Machines {
  /** In place of a device: leaves the choice to the scenario's rule. */
  int ANY_DEVICE = -1;

  /** How many kinds the larger waiting tasks are sorted into. */
  int BACKLOG_KINDS = 8;

  /** 64 rows to a word: a bit for each that may be chosen. */
  long legal(int word);

  /** How many more rows could be chosen, but for a limit on those that are shown. */
  default int hiddenRows() {
    return 0;
  }

  /** Exact amounts of a resource: what the task on offer asks for, and what a row's machine has. */
  default long request(int resource) {
    throw noMachines();
  }

  default long capacity(int row, int resource) {
    throw noMachines();
  }

  default long free(int row, int resource) {
    throw noMachines();
  }

  /** The exact amount that an observation shows as 1. */
  default long unit(int resource) {
    throw noMachines();
  }

  private static InputException noMachines() {
    return new InputException(
        "the rows of this scenario are not machines, so they have no amounts. Read the observation's columns");
  }

  /** In place of a row: take none. */
  int NO_ROW = -1;

  /** The row that a heuristic of the scenario's own would take, or {@link #NO_ROW}. */
  default int advice(String rule) {
    throw new InputException("this scenario has no heuristic " + rule);
  }

  /** A word of {@link #legal} where the first so many rows are. */
  static long firstRows(int count, int word) {
    int bits = count - (word << 6);
    return bits <= 0 ? 0 : -1L >>> Math.max(0, Long.SIZE - bits);
  }

  /** The value of a row under a priority rule that the scenario has; the least goes first. */
  default double priority(String rule, int row) {
    throw new InputException("this scenario has no priority rule " + rule);
  }

  /** How many tasks of a kind are waiting, the one on offer included. */
  default int backlogTasks(int kind) {
    return 0;
  }

  /** Their mean request. */
  default double backlogRequest(int kind, int resource) {
    return 0;
  }

  /** How much more a row's machine would draw with the task on offer. */
  default double addedWatts(int row) {
    return 0;
  }

  default ScoreTerms scoreTerms() {
    return ScoreTerms.ONLY_AMOUNTS;
  }

  /** The most devices that a row has. */
  default int devices() {
    return 0;
  }

  /** What a device has free, in thousandths of it. */
  default int deviceFree(int row, int device) {
    return 0;
  }

  /** From {@code at} on, sets 1 for each device of a legal row that may be named. */
  default void maskDevices(int row, byte[] mask, int at) {}
}
