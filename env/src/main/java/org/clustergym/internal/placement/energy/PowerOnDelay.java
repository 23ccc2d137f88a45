package org.clustergym.internal.placement.energy;

import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.MachineList;
import org.clustergym.internal.util.EventHeap;

/**
 * Trades waiting for energy: a task is offered a machine that is off only once it has waited so
 * long. Tasks from before the episode are exempt, since a cold start has no machine on.
 */
final class PowerOnDelay
    implements SimulatorPlugin.Filter, SimulatorPlugin.Events, SimulatorPlugin.Holder {
  private final Simulator simulator;
  private final long patienceMicros;
  private final EventHeap endsOfPatience = new EventHeap();

  /** Turned on in this instant, so that tasks which have had their turn may now fit them. */
  private final MachineList turnedOn;

  PowerOnDelay(Simulator simulator, long patienceMicros) {
    this.simulator = simulator;
    this.patienceMicros = patienceMicros;
    turnedOn = new MachineList(simulator.workload().machines());
  }

  @Override
  public void reset() {
    endsOfPatience.clear();
    turnedOn.clear();
  }

  @Override
  public boolean narrow(int task, long[] fits) {
    long leftMicros = patienceMicros - simulator.tasks().waitMicros(task, simulator.nowMicros());
    if (leftMicros <= 0 || simulator.workload().carriedOver(task)) {
      return true;
    }
    long any = 0;
    for (int word = 0; word < fits.length; word++) {
      for (long rest = fits[word]; rest != 0; rest &= rest - 1) {
        if (simulator.cluster().running((word << 6) + Long.numberOfTrailingZeros(rest)) == 0) {
          fits[word] ^= Long.lowestOneBit(rest);
        }
      }
      any |= fits[word];
    }
    endsOfPatience.add(simulator.nowMicros() + leftMicros, task);
    return any != 0;
  }

  @Override
  public void hold(int task, int machine, int sign) {
    if (sign > 0 && simulator.cluster().running(machine) == 1) {
      turnedOn.add(machine);
    }
  }

  @Override
  public long nextEventMicros() {
    return turnedOn.size() > 0 ? simulator.nowMicros() : endsOfPatience.firstMicros();
  }

  @Override
  public void applyEvents() {
    for (int i = 0; i < turnedOn.size(); i++) {
      simulator.queue().freed(turnedOn.get(i));
    }
    turnedOn.clear();
    while (endsOfPatience.firstMicros() == simulator.nowMicros()) {
      simulator.tryAgain(endsOfPatience.removeFirst());
    }
  }
}
