package org.clustergym.internal.placement.loop;

/** Offers the first waiting task that fits somewhere, and runs it for its duration. */
public record QueueOrder(Simulator simulator) implements Scheduler {
  @Override
  public void arrive(int task) {
    simulator.ask(task);
  }

  @Override
  public int nextOffer(long[] fits) {
    return simulator.firstThatFits();
  }

  @Override
  public void place(int task, int machine) {
    simulator.launchForItsDuration(task, machine);
  }
}
