package org.clustergym.internal.placement.loop;

import java.util.Optional;

/** Decides which waiting task is offered next, and what placing it means. */
public interface Scheduler extends SimulatorPlugin {
  /** A task's arrival time has come. It waits only once {@link Simulator#ask} is called. */
  void arrive(int task);

  /**
   * The next task of this instant, with a bit set for each row that it may take; or {@code
   * TaskQueue.NONE}.
   */
  int nextOffer(long[] fits);

  /** The task on offer has been given this row. Calls {@link Simulator#launch}. */
  void place(int task, int row);

  /** The task on offer is left waiting until the next event. */
  default void defer(int task) {}

  /**
   * Where only some machines are offered at a time: the machine in each row, or {@link #EMPTY}, in
   * an array that {@link #nextOffer} fills. Otherwise each machine has the row of its own number.
   */
  default Optional<int[]> candidates() {
    return Optional.empty();
  }

  int EMPTY = -1;
}
