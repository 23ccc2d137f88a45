package org.clustergym.internal.scenario.yarn;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.clustergym.env.InputSet;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.features.ContextFeatures;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.LogSource;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.store.History;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.hadoop.Host;
import org.clustergym.internal.trace.hadoop.Unmodelled;
import org.clustergym.internal.trace.hadoop.YarnJob;
import org.clustergym.internal.util.LongRows;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Measured;
import org.clustergym.scenario.Settings;

/** YARN episodes, from an imported trace or a synthetic-load spec. */
final class YarnSource implements PlacementSource, LogSource {

  private final Settings config;
  private final YarnSetup setup;
  private final Fault.Schedule faults;
  private final int[] rackOf;
  private final Map<String, Integer> nodeByName = new HashMap<>();
  private final Map<String, Integer> rackByName = new HashMap<>();
  private final List<List<String>> pathsByRack = new ArrayList<>();
  private final List<String> paths;
  private final boolean dropsUnplaceable;

  private final int calmIntervals;

  YarnSource(Settings config) {
    this(config, Heartbeats.CALM_INTERVALS);
  }

  /**
   * {@code calmIntervals} is how many must pass with nothing to start before heartbeats are
   * skipped.
   */
  YarnSource(Settings config, int calmIntervals) {
    this.calmIntervals = calmIntervals;
    this.config = config;
    setup = new YarnSetup(config);
    faults = Fault.Schedule.of(config, setup.hosts.size());
    paths = setup.hosts.stream().map(Host::path).toList();
    rackOf = new int[paths.size()];
    for (int node = 0; node < rackOf.length; node++) {
      Host host = setup.hosts.get(node);
      nodeByName.put(host.name(), node);
      if (rackByName.putIfAbsent(host.rack(), rackByName.size()) == null) {
        pathsByRack.add(new ArrayList<>());
      }
      rackOf[node] = requireNonNull(rackByName.get(host.rack()));
      pathsByRack.get(rackOf[node]).add(paths.get(node));
    }
    dropsUnplaceable = Unplaceable.isDropped(config);
    YarnGrants grants = new YarnGrants(setup);
    if (!Unmodelled.coversAll(setup.ignored)) {
      grants.requireResources(setup.jobs());
    }
    if (!dropsUnplaceable) {
      requirePlaceable(
          setup.jobs(), setup.trace.isPresent() ? "applications" : "job classes", grants);
    }
  }

  private void requirePlaceable(List<YarnJob> jobs, String things, YarnGrants grants) {
    List<YarnJob> stuck = jobs.stream().filter(job -> grants.obstacle(job).isPresent()).toList();
    if (!stuck.isEmpty()) {
      YarnJob first = stuck.get(0);
      String submitted = setup.trace.isEmpty() ? "" : " at " + first.submitMicros() / 1000 + " ms";
      throw Unplaceable.refusal(
          stuck.size(),
          jobs.size(),
          things,
          "the first, sent by %s to %s%s, %s"
              .formatted(
                  first.user(), first.queue(), submitted, grants.obstacle(first).orElseThrow()));
    }
  }

  @Override
  public Power power() {
    return Power.of(config);
  }

  @Override
  public List<Resource> resources() {
    return IntStream.range(0, setup.types.size())
        .mapToObj(
            i ->
                new Resource(
                    setup.types.names().get(i),
                    Arrays.stream(setup.capacity).mapToLong(node -> node[i]).reduce(1, Math::max)))
        .toList();
  }

  @Override
  public Measured score() {
    return Ledger.MEAN_COMPLETION;
  }

  /** A node's state and rack are codes, which are no amounts for a network to weigh. */
  @Override
  public InputSet inputs() {
    return ContextFeatures.over("application", List.of("state", "rack"));
  }

  @Override
  public String fingerprint() {
    return setup.fingerprint();
  }

  /**
   * Also takes the fingerprint of the files' very text, which older runs, results and snapshots
   * hold.
   */
  @Override
  public boolean matches(String storedFingerprint) {
    return fingerprint().equals(storedFingerprint)
        || setup.textFingerprint().equals(storedFingerprint);
  }

  @Override
  public boolean playsWhole() {
    return setup.trace.isPresent();
  }

  @Override
  public Optional<TimeSplit> range(String split) {
    return setup.trace.map(trace -> TimeSplit.of(config, split, trace.jobs().size()));
  }

  @Override
  public WorkloadSampler sampler(String split) {
    if (setup.trace.isEmpty()) {
      double scale = setup.scale(rackOf.length);
      return new Episodes(
          (seed, rng) -> {
            setup.spec.requireToFit(seed, scale, this::replicas);
            return setup.spec.generate(rng, scale, this::replicas);
          });
    }
    List<YarnJob> jobs = setup.trace.orElseThrow().jobs();
    TimeSplit range = range(split).orElseThrow();
    return new Episodes((seed, rng) -> range.draw(rng, jobs));
  }

  /** As HDFS does: one copy anywhere, and two on one other rack. */
  private List<String> replicas(Rng rng) {
    int first = rng.nextInt(rackOf.length);
    int racks = pathsByRack.size();
    List<String> rack =
        pathsByRack.get((rackOf[first] + 1 + rng.nextInt(Math.max(1, racks - 1))) % racks);
    int second = rng.nextInt(rack.size());
    return List.of(
        paths.get(first),
        rack.get(second),
        rack.get((second + 1 + rng.nextInt(Math.max(1, rack.size() - 1))) % rack.size()));
  }

  private record Place(int node, int rack) {}

  /** Draws an episode's applications from a generator that was just made from the seed. */
  private interface Jobs {
    List<YarnJob> draw(long seed, Rng rng);
  }

  private final class Episodes implements WorkloadSampler {
    private final Jobs jobs;
    private final YarnPlan plan = new YarnPlan(setup.rules, rackOf);
    private final Map<String, Place> places = new HashMap<>();
    private final Map<String, Integer> users = new HashMap<>();
    private final YarnGrants grants = new YarnGrants(setup);

    Episodes(Jobs jobs) {
      this.jobs = jobs;
    }

    @Override
    public int machines() {
      return rackOf.length;
    }

    @Override
    public List<SimulatorPlugin> parts(Simulator simulator) {
      List<SimulatorPlugin> parts =
          new ArrayList<>(new Yarn(simulator, plan, calmIntervals).withScore());
      parts.add(YarnBound.of(simulator.workload(), plan, faults));
      return parts;
    }

    @Override
    public void draw(long seed, Workload into) {

      Rng rng = new Rng(seed);
      List<YarnJob> drawn = jobs.draw(seed, rng);
      users.clear();
      if (setup.trace.isEmpty() && !dropsUnplaceable) {
        // A size with a deviation has no bound that could have been checked before.
        requirePlaceable(drawn, "applications of an episode", grants);
      }
      long origin = drawn.get(0).submitMicros();
      long fixedMicros = config.micros("episode.horizon_s", 0, Table.MAX_SECONDS);
      long arrivals = drawn.get(drawn.size() - 1).submitMicros() - origin;
      into.clear(0);
      into.setCapacities(setup.capacity);
      plan.applications.clear();
      plan.hosts.truncate(0);
      drawn.stream()
          .filter(job -> fixedMicros == 0 || job.submitMicros() - origin < fixedMicros)
          .forEach(job -> add(job, job.submitMicros() - origin, into));
      into.seal();
      into.endAfterWork(arrivals, fixedMicros, History.HOUR_MICROS);
      into.bePatient(
          Collections.max(setup.rules.slowdown()),
          (double) setup.rules.heartbeatMicros()
              + (double) setup.rules.expiryMicros()
              + faults.longestMicros());
      plan.faults = faults.draw(rng, into.horizonMicros());
    }

    private void add(YarnJob job, long submitMicros, Workload into) {
      if (dropsUnplaceable && grants.obstacle(job).isPresent()) {
        into.leaveOut();
        return;
      }
      List<YarnPlan.Group> groups = new ArrayList<>();
      for (YarnJob.Group group : job.groups()) {
        long[] request = grants.granted(group.request());
        groups.add(new YarnPlan.Group(group.stage(), into.tasks(), group.containers().size()));
        for (YarnJob.Container container : group.containers()) {
          into.setRequests(
              into.add(
                  submitMicros,
                  container.durationMicros(),
                  0,
                  plan.applications.size(),
                  into.tasks(),
                  Workload.QUEUED),
              request);
          addInputs(container.hosts(), plan.hosts);
        }
      }

      into.setUser(
          plan.applications.size(), users.computeIfAbsent(job.user(), name -> users.size()));
      plan.applications.add(
          new YarnPlan.Application(
              job.user(), setup.leafOf(job), grants.nodes(job.label()), submitMicros, groups));
    }

    private void addInputs(List<String> hosts, LongRows rows) {
      int row = rows.add();
      for (int column = 0; column < 2 * YarnPlan.HOSTS; column++) {
        rows.set(row, column, YarnPlan.NOWHERE);
      }
      for (int i = 0; i < Math.min(YarnPlan.HOSTS, hosts.size()); i++) {
        Place place = places.get(hosts.get(i));
        if (place == null) {
          place = place(hosts.get(i));
          places.put(hosts.get(i), place);
        }
        addOnce(rows, row, 0, place.node);
        addOnce(rows, row, YarnPlan.HOSTS, place.rack);
      }
    }

    private void addOnce(LongRows rows, int row, int column, int value) {
      while (rows.get(row, column) != YarnPlan.NOWHERE && rows.get(row, column) != value) {
        column++;
      }
      rows.set(row, column, value);
    }

    /** A host that the cluster lacks may still name one of its racks. */
    private Place place(String path) {
      Host host = Host.at(path);
      Integer node = nodeByName.get(host.name());
      return node == null
          ? new Place(YarnPlan.NOWHERE, rackByName.getOrDefault(host.rack(), YarnPlan.NOWHERE))
          : new Place(node, rackOf[node]);
    }
  }
}
