package org.clustergym.internal.placement;

import java.util.List;
import org.clustergym.internal.sim.Work;

/** Draws the episodes of one split, and names the rules that they are played by. For one thread. */
public interface Sampler {
  int machines();

  /** Fills and seals the workload. The seed alone decides the result. */
  void draw(long seed, Workload into);

  /** Adds what a log says of a task, which is numbered as {@link Workload#add} gave it. */
  default Work label(int origin, Work work) {
    return work;
  }

  /** One {@link Scheduler}, one {@link Score}, and any further parts. Called once. */
  default List<Part> parts(Simulator simulator) {
    return PowerOn.AT_ONCE.parts(simulator);
  }
}
