package org.clustergym.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;

/** A small episode written out in plain objects. Times are seconds. */
public record Case(long horizon, List<List<Long>> capacity, List<Task> tasks) {
  /** An arrival of -1 was running before the start; {@code startsOn} of -1 is queued. */
  public record Task(long arrival, long duration, int priority, int startsOn, List<Long> request) {
    public static Task of(long arrival, long duration, Long... request) {
      return new Task(arrival, duration, 0, Workload.QUEUED, List.of(request));
    }
  }

  /** A crowded episode with many ties, zero requests, and tasks that never end or never fit. */
  public static Case random(long seed) {
    Random random = new Random(seed);
    int resources = 1 + random.nextInt(3);
    int machines = random.nextInt(4) == 0 ? 60 + random.nextInt(80) : 1 + random.nextInt(6);
    long scale = random.nextBoolean() ? 8 : 1_000_000;
    long horizon = 1 + random.nextLong(60);
    List<List<Long>> capacity =
        Stream.generate(() -> random.longs(resources, scale / 4, scale + 1).boxed().toList())
            .limit(machines)
            .toList();
    List<Task> tasks = new ArrayList<>();
    for (int i = random.nextInt(40 + 6 * machines); i > 0; i--) {
      boolean carried = random.nextInt(3) == 0;
      long largest = random.nextInt(5) == 0 ? scale + 2 : scale / 2;
      tasks.add(
          new Task(
              carried ? -1 : random.nextLong(horizon),
              random.nextInt(10) == 0 ? Table.NEVER : random.nextInt(20),
              random.nextInt(3),
              carried && random.nextInt(4) == 0 ? random.nextInt(machines) : Workload.QUEUED,
              random.longs(resources, 0, largest).boxed().toList()));
    }
    return new Case(horizon, capacity, tasks);
  }

  public int resources() {
    return capacity.get(0).size();
  }

  public Workload fill(Workload into) {
    into.clear(micros(horizon));
    for (int resource = 0; resource < resources(); resource++) {
      for (int machine = 0; machine < capacity.size(); machine++) {
        into.setCapacity(machine, resource, capacity.get(machine).get(resource));
      }
    }
    for (Task task : tasks) {
      int number =
          into.add(
              task.arrival() < 0 ? Workload.CARRIED_OVER : micros(task.arrival()),
              micros(task.duration()),
              task.priority(),
              0,
              into.tasks(),
              task.startsOn());
      for (int resource = 0; resource < resources(); resource++) {
        into.setRequest(number, resource, task.request().get(resource));
      }
    }
    into.seal();
    return into;
  }

  public static long micros(long seconds) {
    return seconds == Table.NEVER ? seconds : seconds * Table.MICROS_PER_SECOND;
  }

  /** A scenario whose every episode is this one. */
  public Scenario scenario(Map<String, ?> settings) {
    return new Scenario(
        "BorgSynth-v0", Catalog.defaults("BorgSynth-v0").with(settings), new Repeated(this));
  }

  /** Already reset. */
  public Env newEnv(Map<String, ?> settings) {
    Env env = scenario(settings).newEnv("train");
    env.reset(0);
    return env;
  }

  private record Repeated(Case episode) implements PlacementSource, WorkloadSampler {
    @Override
    public Power power() {
      return Power.of(Catalog.defaults("BorgSynth-v0"));
    }

    @Override
    public List<Resource> resources() {
      return IntStream.range(0, episode.resources())
          .mapToObj(i -> new Resource("r" + i, 10))
          .toList();
    }

    @Override
    public int maxPriority() {
      return 2;
    }

    @Override
    public String fingerprint() {
      return "case";
    }

    @Override
    public WorkloadSampler sampler(String split) {
      return this;
    }

    @Override
    public int machines() {
      return episode.capacity().size();
    }

    @Override
    public void draw(long seed, Workload into) {
      episode.fill(into);
    }
  }
}
