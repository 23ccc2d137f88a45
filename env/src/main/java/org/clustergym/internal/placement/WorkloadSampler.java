package org.clustergym.internal.placement;

import java.util.List;
import org.clustergym.InputException;
import org.clustergym.env.Futures;
import org.clustergym.internal.placement.energy.PowerOn;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Score;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.Settings;

/** Draws the episodes of one split, and names the rules that they are played by. For one thread. */
public interface WorkloadSampler {
  int machines();

  /** Fills and seals the workload. The seed alone decides the result. */
  void draw(long seed, Workload into);

  /** Adds what a log says of a task, which is numbered as {@link Workload#add} gave it. */
  default JobRecord label(int origin, JobRecord work) {
    return work;
  }

  /** Whatever else than its request decides where a task of the last draw may go, as one number. */
  default long traits(int origin) {
    return 0;
  }

  /** Futures for the simulator that plays its episodes. */
  default Futures futures(PlacementSource source, Settings config, Simulator simulator) {
    throw new InputException("these episodes have no sampled futures. Choose another policy");
  }

  /** One {@link Scheduler}, one {@link Score}, and any further parts. Called once. */
  default List<SimulatorPlugin> parts(Simulator simulator) {
    return PowerOn.AT_ONCE.parts(simulator);
  }
}
