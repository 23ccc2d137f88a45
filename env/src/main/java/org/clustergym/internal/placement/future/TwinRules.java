package org.clustergym.internal.placement.future;

import java.util.List;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.loop.SimulatorPlugin;

/** A scenario's rules, for the simulator of one {@link Twin}. */
public interface TwinRules {
  /** As {@link WorkloadSampler#parts}. */
  List<SimulatorPlugin> parts();

  /** Starts a task that waits. */
  void place(int task, int machine);

  /** Whether a running task of this kind bears on others only by the room that it takes. */
  default boolean onlyTakesRoom(long priority, long traits) {
    return true;
  }

  /** A future is about to be drawn. */
  default void clear(long seed) {}

  /** Its next task has these {@link WorkloadSampler#traits}. */
  default void add(long traits) {}

  /** A task that waits at its start was evicted so long before. */
  default void evicted(int task, long agoMicros) {}
}
