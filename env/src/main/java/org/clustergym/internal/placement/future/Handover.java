package org.clustergym.internal.placement.future;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.future.Past.Task;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;
import org.jspecify.annotations.Nullable;

/** Makes a forecast into an episode that begins as the real one stands, with one choice made. */
final class Handover implements WorkloadSampler {
  private static final int NONE = -1;

  private final Simulator real;
  private final Forecast forecast;
  private final Function<Simulator, TwinRules> rulesOf;

  /** The tasks that the drawn episode begins with, and the number that each has in it. */
  private final List<Task> present = new ArrayList<>();

  private int[] numbers = {};

  /** For each machine, the one task that stands for all that only take room there throughout. */
  private final int[] lasting;

  private @Nullable TwinRules rules;
  private int chosenMachine;

  Handover(Simulator real, Forecast forecast, Function<Simulator, TwinRules> rulesOf) {
    this.real = real;
    this.forecast = forecast;
    this.rulesOf = rulesOf;
    lasting = new int[real.workload().machines()];
  }

  /** The task on offer is to go here. */
  void choose(int machine) {
    chosenMachine = machine;
  }

  @Override
  public int machines() {
    return lasting.length;
  }

  @Override
  public List<SimulatorPlugin> parts(Simulator twin) {
    rules = rulesOf.apply(twin);
    return Stream.concat(rules.parts().stream(), Stream.of(new FirstInstant(twin, rules))).toList();
  }

  @Override
  public void draw(long seed, Workload into) {
    // Policies see times as shares of the horizon, so it stays, and a pause ends the future.
    into.clear(real.workload().horizonMicros());
    for (int machine = 0; machine < machines(); machine++) {
      for (int resource = 0; resource < into.resources(); resource++) {
        into.setCapacity(machine, resource, real.cluster().capacity(machine, resource));
      }
    }
    requireNonNull(rules).clear(seed);
    present.clear();
    Arrays.fill(lasting, NONE);
    forecast.draw(
        seed,
        (task, durationMicros) -> addPresent(into, task, durationMicros),
        // Each is of a new job, whatever job it is like.
        (like, atMicros, durationMicros) ->
            add(into, like, atMicros, durationMicros, ~like.job(), Workload.QUEUED));
    into.seal();
    numbers = numbers.length < into.tasks() ? new int[2 * into.tasks()] : numbers;
    for (int task = 0; task < into.tasks(); task++) {
      numbers[into.origin(task)] = task;
    }
  }

  /** Most tasks run through a whole future. Joining those of a machine makes it quick to start. */
  private void addPresent(Workload into, Task task, long durationMicros) {
    if (task.machine() != Workload.QUEUED
        && durationMicros - task.ranMicros() > forecast.spanMicros()
        && requireNonNull(rules).onlyTakesRoom(task.priority(), task.traits())) {
      int joined = lasting[task.machine()];
      if (joined != NONE) {
        for (int resource = 0; resource < into.resources(); resource++) {
          into.setRequest(
              joined, resource, into.request(joined, resource) + task.requests()[resource]);
        }
        return;
      }
      lasting[task.machine()] = into.tasks();
    }
    present.add(task);
    add(into, task, 0, durationMicros, task.job(), task.machine());
  }

  private void add(
      Workload into, Task like, long atMicros, long durationMicros, long job, int machine) {
    int task = into.add(atMicros, durationMicros, like.priority(), job, into.tasks(), machine);
    into.setWeight(task, like.weight());
    into.setRequests(task, like.requests());
    requireNonNull(rules).add(like.traits());
  }

  /** Tells the twin what a workload cannot: how long tasks have run or rested, and the choice. */
  private final class FirstInstant implements SimulatorPlugin.Events {
    private final Simulator twin;
    private final TwinRules twinRules;
    private boolean pending;

    FirstInstant(Simulator twin, TwinRules twinRules) {
      this.twin = twin;
      this.twinRules = twinRules;
    }

    @Override
    public void reset() {
      pending = true;
      twin.pauseAt(forecast.spanMicros());
      for (int at = 0; at < present.size(); at++) {
        twin.tasks().setProgress(numbers[at], present.get(at).ranMicros());
      }
    }

    @Override
    public long nextEventMicros() {
      return Long.MAX_VALUE;
    }

    @Override
    public void applyEvents() {
      if (!pending) {
        return;
      }
      pending = false;
      int offered = 0;
      for (int at = 0; at < present.size(); at++) {
        Task task = present.get(at);
        // One that is evicted from here on starts over.
        twin.tasks().setProgress(numbers[at], 0);
        if (task.offered()) {
          offered = numbers[at];
        } else if (task.evictedForMicros() >= 0) {
          twinRules.evicted(numbers[at], task.evictedForMicros());
        }
      }
      twinRules.place(offered, chosenMachine);
    }
  }
}
