package org.clustergym.internal.scenario.log;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.core.WaitTally;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.trace.log.Attributes;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.StateCopy;

/** Runs of a log's tasks, with its constraints and the waits that it recorded. */
record LogSampler(LogTasks tasks, TimeSplit range, Room room, Optional<Attributes> attributes)
    implements WorkloadSampler, StateCopy.Fixed {
  @Override
  public int machines() {
    return room.capacity.length;
  }

  @Override
  public void draw(long seed, Workload into) {
    tasks.fill(range.draw(new Rng(seed)), range.episodeJobs(), seed, into);
  }

  @Override
  public JobRecord label(int origin, JobRecord work) {
    return tasks.label(origin, work);
  }

  @Override
  public List<SimulatorPlugin> parts(Simulator simulator) {
    List<SimulatorPlugin> parts = tasks.powerOn.parts(simulator);
    parts.add(new Recorded(this, simulator.workload()));
    attributes.ifPresent(named -> parts.add(new AttributeColumns(simulator, named, tasks, room)));
    PodLog pods = tasks.pods;
    if (pods != null) {
      PodRules rules = new PodRules(simulator, tasks, pods);
      parts.addAll(
          List.of(
              rules,
              new PodTimes(simulator, tasks, pods, rules),
              new NodeChanges(simulator, tasks, pods, rules)));
    } else if (room.isConstrained()) {
      parts.add(new Constraints(this, simulator.workload()));
    }
    return parts;
  }

  private record Constraints(LogSampler log, Workload workload) implements SimulatorPlugin.Filter {
    @Override
    public boolean narrow(int task, long[] fits) {
      long[] allowed = log.room.machines.allowed(log.tasks.group(workload.origin(task)));
      long any = 0;
      for (int word = 0; word < fits.length; word++) {
        fits[word] &= allowed == null ? -1 : allowed[word];
        any |= fits[word];
      }
      return any != 0;
    }
  }

  private record Recorded(LogSampler log, Workload workload) implements SimulatorPlugin.Reference {
    @Override
    public String name() {
      return "recorded";
    }

    @Override
    public Outcome outcome() {
      return outcomeIfKnown().orElseThrow();
    }

    /** Over the tasks whose start the log gives. */
    @Override
    public Optional<Outcome> outcomeIfKnown() {
      long[] waits =
          IntStream.range(0, workload.tasks())
              .mapToLong(origin -> log.tasks.detail(origin)[TaskDetail.RECORDED_WAIT])
              .toArray();
      double[] capacity = workload.totalCapacities();
      WaitTally tally = new WaitTally(waits.length);
      for (int task = 0; task < waits.length; task++) {
        if (waits[workload.origin(task)] != Table.BLANK) {
          tally.add(Table.seconds(waits[workload.origin(task)]), workload.size(task, capacity));
        }
      }
      return tally.count() == 0
          ? Optional.empty()
          : Optional.of(tally.outcome(tally.mean(), waits.length, tally.count()));
    }
  }
}
