package org.clustergym.internal.placement.plugin;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.placement.loop.QueueOrder;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;

/**
 * A reference line: the episode with all its machines merged into one, so that nothing fragments.
 */
public record Pooled(Workload separate) implements SimulatorPlugin.Reference {
  @Override
  public String name() {
    return "pooled";
  }

  @Override
  public Outcome outcome() {
    Simulator simulator =
        new Simulator(merged(), pool -> List.of(new QueueOrder(pool), WaitingTime.ofTasks(pool)));
    simulator.roles().add(new LoadSamples(simulator));
    simulator.start();
    while (!simulator.done()) {
      simulator.place(0);
    }
    return simulator.outcome();
  }

  private Workload merged() {
    Workload into = new Workload(separate.resourceNames(), 1);
    into.clear(separate.horizonMicros());
    into.setOpenEnded(separate.sampledMicros(), separate.scaleMicros());
    for (int task = 0; task < separate.tasks(); task++) {
      int copy =
          into.add(
              separate.carriedOver(task) ? Workload.CARRIED_OVER : separate.queuedAtMicros(task),
              separate.durationMicros(task),
              separate.priority(task),
              separate.job(task),
              task,
              separate.startsOn(task) == Workload.QUEUED ? Workload.QUEUED : 0);
      for (int resource = 0; resource < into.resources(); resource++) {
        into.setRequest(copy, resource, separate.request(task, resource));
      }
    }
    if (Arrays.stream(separate.totalCapacities()).anyMatch(total -> total > Long.MAX_VALUE / 4.0)) {
      throw new InputException(
          "the machines are too large to pool: together they pass 2^61 of a resource. Lower the overcommit");
    }
    IntStream.range(0, into.resources())
        .forEach(
            resource ->
                into.setCapacity(
                    0,
                    resource,
                    IntStream.range(0, separate.machines())
                        .mapToLong(machine -> separate.capacity(machine, resource))
                        .sum()));
    IntStream.range(0, separate.leftOut()).forEach(task -> into.leaveOut());
    into.seal();
    return into;
  }
}
