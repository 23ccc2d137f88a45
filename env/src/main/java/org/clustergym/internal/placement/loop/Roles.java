package org.clustergym.internal.placement.loop;

import java.util.ArrayList;
import java.util.List;

/** A simulator's parts, sorted once by the roles that they play. Exactly one is the scheduler. */
public final class Roles {
  public final Scheduler scheduler;
  private final List<SimulatorPlugin> parts;
  private SimulatorPlugin.Events[] events = {};
  private SimulatorPlugin.Filter[] filters = {};
  private SimulatorPlugin.Holder[] holders = {};
  private SimulatorPlugin.Timer[] timers = {};

  Roles(List<SimulatorPlugin> given) {
    parts = new ArrayList<>();
    given.forEach(this::add);
    scheduler = only(Scheduler.class);
  }

  /** Call before an episode starts. */
  public void add(SimulatorPlugin part) {
    parts.add(part);
    events = playing(SimulatorPlugin.Events.class).toArray(SimulatorPlugin.Events[]::new);
    filters = playing(SimulatorPlugin.Filter.class).toArray(SimulatorPlugin.Filter[]::new);
    holders = playing(SimulatorPlugin.Holder.class).toArray(SimulatorPlugin.Holder[]::new);
    timers = playing(SimulatorPlugin.Timer.class).toArray(SimulatorPlugin.Timer[]::new);
  }

  public <T extends SimulatorPlugin> List<T> playing(Class<T> role) {
    return parts.stream().filter(role::isInstance).map(role::cast).toList();
  }

  public <T extends SimulatorPlugin> T only(Class<T> role) {
    if (playing(role).size() != 1) {
      throw new IllegalArgumentException("a scenario needs exactly one " + role.getSimpleName());
    }
    return playing(role).get(0);
  }

  void reset() {
    for (int i = 0; i < parts.size(); i++) {
      parts.get(i).reset();
    }
  }

  long nextEventMicros() {
    long first = Long.MAX_VALUE;
    for (SimulatorPlugin.Events part : events) {
      first = Math.min(first, part.nextEventMicros());
    }
    return first;
  }

  void applyEvents() {
    for (SimulatorPlugin.Events part : events) {
      part.applyEvents();
    }
  }

  boolean narrow(int task, long[] fits) {
    for (SimulatorPlugin.Filter part : filters) {
      if (!part.narrow(task, fits)) {
        return false;
      }
    }
    return true;
  }

  void hold(int task, int machine, int sign) {
    for (SimulatorPlugin.Holder part : holders) {
      part.hold(task, machine, sign);
    }
  }

  /**
   * The usual three get a call each. One call for them all would meet too many classes to inline.
   */
  void pass(long micros) {
    int next = 0;
    if (timers.length >= 3) {
      timers[next++].pass(micros);
      timers[next++].pass(micros);
      timers[next++].pass(micros);
    }
    while (next < timers.length) {
      timers[next++].pass(micros);
    }
  }
}
