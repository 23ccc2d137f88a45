package org.clustergym.staging;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.InputException;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.Placement;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.staging.Job;
import org.clustergym.internal.scenario.staging.Staging;
import org.clustergym.internal.scenario.staging.StagingPlan;
import org.clustergym.internal.scenario.staging.StagingSource;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.scenario.Columns;
import org.clustergym.simulation.SimulationException;

/**
 * Staging-v0's simulator for clients: they submit and cancel jobs, and nodes come and go, while a
 * policy places the jobs. It starts empty at time 0. Every method is safe from any thread.
 */
public final class StagingCluster {
  /** About 300 years. */
  private static final long HORIZON_MICROS = 10_000_000_000_000_000L;

  private final Observation seen;
  private final Simulator simulator;
  private final Staging staging;
  private final Policy policy;
  private final StagingTrace trace =
      new StagingTrace(List.of(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  private final Register sources = new Register("source");
  private final Register files = new Register("file");
  private final Register jobs = new Register("job");
  private final String[] nodes;

  /** The node that each job was last given, which may have left since. */
  private final List<String> nodeOfJob = new ArrayList<>();

  /**
   * A cluster with no nodes, sources or jobs.
   *
   * @param scenario Staging-v0. Its {@code cluster.machines} is the most nodes at one time.
   * @param seed decides which segments fail, and seeds the policy
   */
  public StagingCluster(Scenario scenario, Function<Spec, Policy> policy, long seed) {
    if (!(scenario.source() instanceof StagingSource source)) {
      throw new InputException(scenario.id() + " stages no files. Use Staging-v0");
    }
    StagingPlan plan = source.newPlan();
    nodes = new String[source.sampler("all").machines()];

    Columns columns = scenario.newColumns();
    Placement placement =
        new Placement(
            source,
            new WorkloadSampler() {
              @Override
              public int machines() {
                return nodes.length;
              }

              @Override
              public List<SimulatorPlugin> parts(Simulator simulator) {
                return new Staging(simulator, plan).withScore();
              }

              @Override
              public void draw(long unused, Workload into) {}
            },
            columns);
    simulator = placement.simulator();
    staging = simulator.parts(Staging.class).get(0);
    seen = new Observation(scenario, placement, columns);
    this.policy = policy.apply(seen.spec());
    this.policy.reset(seed);
    plan.set(trace, 0, seed);
    simulator.workload().clear(HORIZON_MICROS);
    simulator.workload().setOpenEnded(HORIZON_MICROS, Workload.TIME_SCALE_MICROS);
    simulator.pauseAt(0);
    simulator.start();
    seen.update(true);
  }

  /**
   * Adds a place that files come from and outputs go to. Its bandwidth is shared by all nodes, and
   * is from 1 to 10^15.
   *
   * @throws SimulationException.Duplicate if the name is taken
   */
  public synchronized void addSource(String name, long bytesPerSecond) {
    StagingTrace.Source source =
        new StagingTrace.Source(within("bytesPerSecond", bytesPerSecond, 1));
    sources.add(name);
    trace.sources().add(source);
    staging.takeInPlan();
  }

  /**
   * Adds a file of 0 to 10^15 bytes, at a source that has been added.
   *
   * @throws SimulationException.Duplicate if the name is taken
   */
  public synchronized void addFile(String name, long bytes, String source) {
    StagingTrace.DataFile file =
        new StagingTrace.DataFile(within("bytes", bytes, 0), sources.find(source));
    files.add(name);
    trace.files().add(file);
    staging.takeInPlan();
  }

  /** Adds a node with an empty cache. */
  public synchronized void join(
      String node, long cpuMilli, long memoryBytes, long cacheBytes, long bytesPerSecond) {
    StagingTrace.Node size =
        new StagingTrace.Node(
            within("cpuMilli", cpuMilli, 0),
            within("memoryBytes", memoryBytes, 0),
            within("cacheBytes", cacheBytes, 0),
            within("bytesPerSecond", bytesPerSecond, 1));
    if (ArrayUtils.contains(nodes, requireNonNull(node))) {
      throw new SimulationException.Duplicate("the node " + node + " has joined already");
    }
    int machine = ArrayUtils.indexOf(nodes, null);
    if (machine < 0) {
      throw new SimulationException.WrongState(
          "the cluster has its " + nodes.length + " nodes. Raise cluster.machines");
    }
    nodes[machine] = node;
    change(() -> staging.join(machine, size));
  }

  /** Removes a node. Its jobs queue again and start over. */
  @SuppressWarnings("NullAway") // A free place among the nodes is null.
  public synchronized void leave(String node) {
    int machine = ArrayUtils.indexOf(nodes, requireNonNull(node));
    if (machine < 0) {
      throw new SimulationException.UnknownMachine("the cluster has no node " + node);
    }
    nodes[machine] = null;
    change(() -> staging.leave(machine));
  }

  /**
   * Queues a job now. One that fits no node waits for a larger one to join, and blocks no other.
   */
  public synchronized void submit(JobRequest request) {
    StagingTrace.Job job =
        new StagingTrace.Job(
            simulator.nowMicros(),
            within("durationMicros", request.durationMicros(), 0),
            within("cpuMilli", request.cpuMilli(), 0),
            within("memoryBytes", request.memoryBytes(), 0),
            request.inputs().stream().map(files::find).distinct().toList(),
            within("outputBytes", request.outputBytes(), 0),
            request.outputBytes() == 0 ? 0 : sources.find(request.outputTo()),
            request.dueMicros() == JobRequest.NO_DUE_TIME
                ? Table.NEVER
                : within("dueMicros", request.dueMicros(), 0));
    jobs.add(request.id());
    trace.jobs().add(job);
    staging.takeInPlan();
    nodeOfJob.add("");
    Workload workload = simulator.workload();
    change(
        () ->
            workload.setRequests(
                workload.append(job.submitMicros(), job.durationMicros()),
                new long[] {job.cpuMilli(), job.memoryBytes()}));
  }

  /**
   * Ends a job now, and stops the transfers that no other job waits for.
   *
   * @throws SimulationException.WrongState if it is done or cancelled already
   */
  public synchronized void cancel(String id) {
    JobStatus.State state = status(id).state();
    if (state == JobStatus.State.DONE || state == JobStatus.State.CANCELLED) {
      throw new SimulationException.WrongState(
          "the job " + id + " has ended already: it is " + state);
    }
    change(() -> staging.cancel(jobs.find(id)));
  }

  /**
   * A job as it is now, also after its end.
   *
   * @throws SimulationException.UnknownInstance if none of this id was submitted
   */
  public synchronized JobStatus status(String id) {
    int task = jobs.find(id);
    Job job = staging.job(task);
    JobStatus.State state = JobStatus.State.valueOf(job.state().name());
    long until =
        state == JobStatus.State.DONE
            ? job.doneMicros()
            : state == JobStatus.State.CANCELLED ? 0 : simulator.nowMicros();
    return new JobStatus(
        id,
        state,
        job.machine() < 0 ? "" : nodeOfJob.get(task),
        staging.transfers(task).stream()
            .map(
                each ->
                    new JobStatus.Transfer(
                        each.file() == Staging.Transfer.OUTPUT ? "" : files.names.get(each.file()),
                        each.bytes(),
                        each.movedBytes(),
                        each.failures()))
            .toList(),
        job.doneMicros(),
        Math.max(0, until - trace.jobs().get(task).dueMicros()));
  }

  /** In order of submission. */
  public synchronized List<String> jobIds() {
    return List.copyOf(jobs.names);
  }

  /** The simulated clock, from 0. Only {@link #advanceTo} moves it. */
  public synchronized long nowMicros() {
    return simulator.nowMicros();
  }

  /** Runs every event up to and including this time. */
  public synchronized void advanceTo(long micros) {
    if (micros < simulator.nowMicros() || micros >= HORIZON_MICROS) {
      throw new SimulationException.WrongState(
          "the time must be from now, " + simulator.nowMicros() + ", to below " + HORIZON_MICROS);
    }
    simulator.pauseAt(micros);
    simulator.advance();
    placeAll();
  }

  private void change(Runnable change) {
    simulator.beginInstant(change);
    placeAll();
  }

  /**
   * An illegal choice is an error. The job goes to the first node that fits, so that none is lost.
   */
  private void placeAll() {

    List<String> misplaced = new ArrayList<>();
    while (!simulator.done()) {
      seen.update(false);
      int action = policy.act(seen);
      if (action == nodes.length && seen.spec().defers()) {
        simulator.defer();
      } else {
        int machine =
            action >= 0 && action < nodes.length && seen.actionMask()[action] != 0
                ? action
                : seen.nextLegal(0);
        if (machine != action) {
          misplaced.add(jobs.names.get(simulator.offered()));
        }
        nodeOfJob.set(simulator.offered(), nodes[machine]);
        simulator.place(machine);
      }
    }
    if (!misplaced.isEmpty()) {
      throw new InputException(
          "the policy chose a node that does not fit the job "
              + misplaced.get(0)
              + ". Use the action mask");
    }
  }

  private static long within(String name, long value, long least) {
    if (value < least || value > StagingTrace.MAX_AMOUNT) {
      throw new InputException(
          name + " must be from " + least + " to " + StagingTrace.MAX_AMOUNT + ", not " + value);
    }
    return value;
  }

  /** Names, numbered in the order of adding. */
  private static final class Register {
    final List<String> names = new ArrayList<>();
    private final Map<String, Integer> numbers = new HashMap<>();
    private final String kind;

    Register(String kind) {
      this.kind = kind;
    }

    void add(String name) {
      if (numbers.putIfAbsent(requireNonNull(name), names.size()) != null) {
        throw new SimulationException.Duplicate("there is a " + kind + " " + name + " already");
      }
      names.add(name);
    }

    int find(String name) {
      Integer number = numbers.get(name);
      if (number == null) {
        String message = "there is no " + kind + " '" + name + "'. Add it first";
        throw kind.equals("job")
            ? new SimulationException.UnknownInstance(message)
            : new InputException(message);
      }
      return number;
    }
  }
}
